"""What can be counted about shortened sentences. None of it is adequacy, which only a reader can grade."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any
from unicodedata import category

import numpy as np
import pandas as pd
from sacrebleu.metrics import CHRF

from paraphrase_lab.errors import InputError
from paraphrase_lab.shortening.guards import negations
from paraphrase_lab.smt.rendering import is_mark, render
from paraphrase_lab.text.words import (
    LANGUAGES,
    analyse,
    check_language,
    count_words,
    normalise,
    tokenize,
    unspaced,
)

References = str | Sequence[str]


def changed(sources: Sequence[str], outputs: Sequence[str]) -> np.ndarray:
    """Return which outputs differ from their source in more than punctuation and spacing."""
    pairs = zip(sources, outputs, strict=True)
    return np.array([_wording(source) != _wording(output) for source, output in pairs], bool)


def _wording(text: str) -> list[str]:
    return [letter for letter in normalise(text) if category(letter)[0] not in "PZ"]


def references_of(tasks: pd.DataFrame) -> list[References]:
    """Return each test sentence's references: all of them if the corpus marks its sources, or else one."""
    return tasks["references" if "references" in tasks else "reference"].tolist()


def chrf(outputs: Sequence[str], references: Sequence[References]) -> float:
    """Return sacrebleu's corpus chrF with its defaults (character 1- to 6-grams, β = 2), from 0 to 100.

    `references` has a text, or several, for each output.
    """
    streams: list[Any] = list(zip_longest(*_one_list_each(outputs, references)))  # None fills a shorter list.
    return CHRF().corpus_score(list(outputs), streams).score


def sentence_chrf(outputs: Sequence[str], references: Sequence[References]) -> np.ndarray:
    """Return the chrF of each output alone, for comparing two systems sentence by sentence."""
    scorer = CHRF()
    pairs = zip(outputs, _one_list_each(outputs, references), strict=True)
    return np.array([scorer.sentence_score(output, texts).score for output, texts in pairs])


def _one_list_each(outputs: Sequence[str], references: Sequence[References]) -> list[list[str]]:
    if len(outputs) != len(references):  # sacrebleu would silently drop the rest.
        raise InputError(f"There are {len(outputs):,} outputs and {len(references):,} references; pair them.")
    return [[each] if isinstance(each, str) else list(each) for each in references]


def sentence_measures(source: str, output: str, language: str = "ja") -> dict[str, float]:
    """Return what can be counted about one output, such as the `recall` of its source's content words.

    A measure is NaN where the source gives it nothing to keep, or where it needs a tagger that we lack.
    """
    language = check_language(language)
    before, after = analyse(source, language=language), analyse(output, language=language)
    content, kept = ({word.lemma for word in words if word.is_content} for words in (before, after))
    negated, marked = negations(before) > 0, is_mark(before[-1].surface, language)
    return {
        "source_words": len(before),
        "output_words": len(after),
        "recall": len(content & {word.lemma for word in after}) / len(content) if content else np.nan,
        "negation": negations(after) > 0 if negated else np.nan,
        "punctuation": [word.surface for word in after[-1:]] == [before[-1].surface] if marked else np.nan,
        "changed": _wording(source) != _wording(output),
        "added": bool(kept - {word.lemma for word in before}) if language in LANGUAGES else np.nan,
    }


def measure_each(
    tasks: pd.DataFrame, outputs: Sequence[str], groups: Mapping[str, list[str]], language: str = "ja"
) -> pd.DataFrame:
    """Return `sentence_measures` for each task's output, with three more columns.

    `known` marks an output that is another sentence of the source's group. `shorter_member` marks one that is
    such a sentence, however it is spaced, and has fewer words. `group` is the reference, which names a group
    alike whatever its file calls it.
    """
    member_spelled = {name: {unspaced(text): text for text in groups[name]} for name in set(tasks["group"])}
    rows, known, shorter_member = [], [], []
    for group, source, output in zip(tasks["group"], tasks["source"], outputs, strict=True):
        rows.append(sentence_measures(source, output, language))
        known.append(output != source and output in groups[group])
        member = member_spelled[group].get(unspaced(output))
        if member is None or unspaced(output) == unspaced(source):
            shorter_member.append(False)
        else:
            shorter_member.append(count_words([member], language) < count_words([source], language))
    table = pd.DataFrame(rows, dtype=float)
    return table.assign(group=tasks["reference"].tolist(), known=known, shorter_member=shorter_member)


def measure(
    tasks: pd.DataFrame, outputs: Sequence[str], groups: Mapping[str, list[str]], language: str = "ja"
) -> dict[str, float]:
    """Return one system's compression, its chrF, and the means of `measure_each`."""
    each = measure_each(tasks, outputs, groups, language).mean(numeric_only=True)
    return {
        "compression": 1 - each["output_words"] / each["source_words"],
        "chrf": chrf(outputs, references_of(tasks)),
        **each[["recall", "known", "negation", "punctuation", "changed"]].to_dict(),
    }


def delete_at_random(sources: Sequence[str], share: float, language: str = "ja", seed: int = 0) -> list[str]:
    """Return the sources with `share` of all their words dropped blindly, sparing each sentence's last."""
    language = check_language(language)
    sentences = [tokenize(source, language=language) for source in sources]
    places = [(n, k) for n, words in enumerate(sentences) for k in range(len(words) - 1)]
    count = round(max(share, 0) * sum(map(len, sentences)))
    dropped = {places[k] for k in np.random.default_rng(seed).permutation(len(places))[:count]}
    outputs = []
    for n, words in enumerate(sentences):
        kept = [(word, k) for k, word in enumerate(words) if (n, k) not in dropped]
        outputs.append(render(sources[n], words, kept, language))
    return outputs
