"""The phrase-based shortener's options: every rule that fits a sentence and keeps what must be kept."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import log

import numpy as np
import pandas as pd

from paraphrase_lab.compiled import without_collecting
from paraphrase_lab.shortening.guards import courtesy_negations, essentials, strands_particle
from paraphrase_lab.shortening.rules import (
    Pattern,
    Rule,
    Slot,
    learn_rules,
    matches,
    prefixes,
    shared_ends,
    tagged,
)
from paraphrase_lab.shortening.splits import shuffled
from paraphrase_lab.smt.channel import COPY_PRIOR
from paraphrase_lab.smt.decoder import Options, Path, Weights, build_options, edits_by_gain, with_copies
from paraphrase_lab.smt.language_model import LanguageModel, train_language_model
from paraphrase_lab.smt.phrases import symmetric_alignment
from paraphrase_lab.smt.search import START, UNKNOWN
from paraphrase_lab.text.inflection import Tagged
from paraphrase_lab.text.words import Word, analyse

PER_GROUP = 40  # A group's further sentences repeat its edits.
RARE_JOIN = 1 / 15_000  # Two tags that meet in fewer sentences than this are often the tagger's mistake.
BEGINNING_TAG = tagged([])[0].tag
FEATURES = ("direct", "inverse", "support", "edits", "lost", "added", "courtesy")


@dataclass(frozen=True, eq=False)
class PhraseModel:
    rules: list[Rule]
    language_model: LanguageModel  # Over tags, so that it can judge the grammar of words that it never saw
    tags: bool = True
    guarded: bool = True
    rare_joins: frozenset[tuple[str, str]] = frozenset()  # Treated as never seen

    @cached_property
    def _by_pattern(self) -> dict[Pattern, list[Rule]]:
        found = defaultdict(list)
        for rule in self.rules:
            found[rule.long].append(rule)
        return dict(found)

    @cached_property
    def _beginnings(self) -> set[Pattern]:
        return prefixes(self._by_pattern)

    @cached_property
    def _joins(self) -> set[tuple[str, str]]:
        words, ngrams = list(self.language_model.words), self.language_model.ngrams
        words[START] = BEGINNING_TAG
        follow = zip(words, pairwise(ngrams.children), strict=False)
        seen = {(word, words[k]) for word, (begin, end) in follow for k in ngrams.word[begin:end]}
        return seen - self.rare_joins

    def token(self, word: Tagged) -> str:
        return word.tag if self.tags else word.literal

    def applications(self, sentence: list[Tagged]) -> Iterator[tuple[int, int, list[Tagged], Rule]]:
        """Each rule that fits, with the span that it changes and the new words. Context is left free."""
        for start, pattern in matches(sentence, self._beginnings):
            before = sentence[start : start + len(pattern)]
            for rule in self._by_pattern.get(pattern, ()):
                filled = [_fill(part, before) if isinstance(part, Slot) else part for part in rule.short]
                after = [word for word in filled if word]
                if len(after) == len(filled):
                    left, right = shared_ends(before, after)
                    begin, end = start + left - 1, start + len(before) - right - 1
                    yield begin, end, after[left : len(after) - right], rule

    def options(self, source: Sequence[Word], fixed: Sequence[bool]) -> Options:
        sentence = tagged(source)
        best: dict[tuple[int, int, tuple[Tagged, ...]], tuple[float, ...]]
        best = {(k, k + 1, (word,)): () for k, word in enumerate(sentence[1:])}
        for begin, end, words, rule in self.applications(sentence):  # An edit counts with its best context.
            direct, inverse = log(rule.groups / (rule.chances + 2)), log(rule.groups / rule.sources)
            edit = begin, end, tuple(words)
            best[edit] = max((direct, inverse, -1 / rule.groups, 1.0), best.get(edit, ()))
        rows, must_keep, courtesies = [], essentials(source), courtesy_negations(source)
        for (begin, end, new), evidence in best.items():
            before, after = source[begin:end], [word.word for word in new]
            if list(before) == after:
                rows.append((begin, end, new, (0.0,) * len(FEATURES)))
                continue
            pinned = [word.surface for word, stays in zip(before, fixed[begin:end], strict=True) if stays]
            if pinned != [word.surface for word in after if word.surface in pinned]:
                continue
            if self.guarded and not new and strands_particle(before, source[end:]):
                continue
            edited = [*source[:begin], *after, *source[end:]]
            joined = [word.tag for word in (sentence[begin], *new, *sentence[end + 1 : end + 2])]
            if not self.guarded or (self._unseen_joins(joined) == set() and essentials(edited) == must_keep):
                dropped = courtesies - courtesy_negations(edited) if courtesies else 0
                rows.append(
                    (begin, end, new, (*evidence, _missing(before, after), _missing(after, before), dropped))
                )
        return build_options(
            [word.surface for word in source],
            np.array([begin for begin, *_ in rows]),
            np.array([2 ** (end - begin) - 1 for begin, end, *_ in rows]),
            [tuple(word.word.surface for word in new) for _, _, new, _ in rows],
            dict(zip(FEATURES, np.array([values for *_, values in rows]).T, strict=True)),
            self.language_model,
            tokens=[tuple(map(self.token, new)) for _, _, new, _ in rows],
        )

    def accepts(self, source: Sequence[Word], planned: Sequence[str], output: Sequence[Word]) -> bool:
        """Is the output sound, both as the search tagged it and as the tagger reads it afresh?

        It must keep the essentials, and join two tags only where the corpus or its own source does.
        """
        if not self.guarded:
            return True
        had, has = ([word.tag for word in tagged(words)] for words in (source, output))
        unseen = self._unseen_joins(has) | self._unseen_joins([BEGINNING_TAG, *planned])
        known = [
            tag if tag in self.language_model.number else self.language_model.words[UNKNOWN]
            for tag in had[1:]
        ]
        allowed = {*pairwise(had), *pairwise([BEGINNING_TAG, *known])}
        return unseen <= allowed and essentials(source) == essentials(output)

    def fallback(
        self, options: Options, path: Path, weights: Weights, acceptable: Callable[[Path], bool]
    ) -> Path:
        """Return as many of a refused path's edits as are acceptable together; empty if none is."""
        edits: Path = []
        for edit in edits_by_gain(options, path, weights):  # Singly, since sound edits can clash.
            if acceptable(with_copies(options, [*edits, edit])):
                edits.append(edit)
        return with_copies(options, edits) if edits else []

    def _unseen_joins(self, tags: Sequence[str]) -> set[tuple[str, str]]:
        return set(pairwise(tags)) - self._joins if self.tags else set()


def _fill(slot: Slot, before: Sequence[Tagged]) -> Tagged | None:
    source = before[slot.position]
    if slot.form == source.form:
        return source
    surface = source.inflected(slot.form)
    if surface is None:
        return None
    return Tagged(
        source.word._replace(surface=surface), slot.form, slot.tag, f"{surface} {slot.form}", source.stem
    )


def _missing(words: Sequence[Word], others: Sequence[Word]) -> int:
    return len({word.lemma for word in words if word.is_content} - {word.lemma for word in others})


@without_collecting()
def train_phrase_model(
    groups: dict[str, list[str]],
    pairs: pd.DataFrame,
    language: str,
    seed: int,
    schedule: str,
    *,
    tags: bool = True,
) -> PhraseModel:
    pairs = pairs.drop_duplicates("long").set_index("long")
    pairs = (
        pairs.loc[shuffled(pairs.index.tolist(), seed, "phrases")]
        .groupby("group")
        .head(PER_GROUP)
        .reset_index()
    )
    sampled = [
        (group, text)
        for group, texts in groups.items()
        for text in shuffled(texts, seed, "phrases")[:PER_GROUP]
    ]
    texts = {*pairs["long"], *pairs["short"], *(text for _, text in sampled)}
    words = {text: tagged(analyse(text, language=language)) for text in texts}
    long, short = ([words[text] for text in pairs[side]] for side in ("long", "short"))
    lemmas = ([[word.word.lemma for word in sentence[1:]] for sentence in side] for side in (long, short))
    links = symmetric_alignment(*lemmas, schedule=schedule, copy_prior=COPY_PRIOR)
    rules = learn_rules(pairs["group"].tolist(), long, short, links, tags=tags)
    tokens = [[word.tag if tags else word.literal for word in words[text][1:]] for _, text in sampled]
    language_model = train_language_model(tokens, groups=[group for group, _ in sampled])
    joins = Counter(join for _, text in sampled for join in pairwise(word.tag for word in words[text]))
    rare = frozenset(join for join, times in joins.items() if times < RARE_JOIN * len(sampled))
    return PhraseModel(rules, language_model, tags, rare_joins=rare)
