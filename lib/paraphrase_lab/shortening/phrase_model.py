"""The phrase-based shortener's options: every rule that fits a sentence and keeps what must be kept."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from math import ceil, log
from typing import NamedTuple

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
from paraphrase_lab.smt.decoder import Options, Path, Weights, build_options, total_score, with_copies
from paraphrase_lab.smt.language_model import LanguageModel, train_language_model
from paraphrase_lab.smt.phrases import symmetric_alignment
from paraphrase_lab.smt.search import START, UNKNOWN
from paraphrase_lab.text.inflection import Tagged
from paraphrase_lab.text.words import Word, analyse

PER_GROUP = 40  # A group's further sentences repeat its edits.
RARE_JOIN = 1 / 15_000  # Two tags that meet in fewer sentences than this are often the tagger's mistake.
GUARD_WINDOW = 40  # Words on each side of an edit that its guards read, so that time grows linearly
MOST_TRIALS = 12
BEGINNING_TAG = tagged([])[0].tag
FEATURES = ("direct", "inverse", "support", "edits", "lost", "added", "courtesy")
# All the edits of a sentence are compared with the same words.
_essentials = lru_cache(maxsize=8)(essentials)
_courtesy_negations = lru_cache(maxsize=8)(courtesy_negations)


class Edit(NamedTuple):
    """New words for the source's words from `begin` up to `end`."""

    begin: int
    end: int
    words: tuple[Tagged, ...]


@dataclass(frozen=True, eq=False)
class PhraseModel:
    """Shortening rules learned from phrase pairs, with a language model of tags."""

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
        """The pairs of tags that the corpus has side by side."""
        ngrams = self.language_model.ngrams
        words = list(self.language_model.words)
        words[START] = BEGINNING_TAG
        follow = zip(words, pairwise(ngrams.children), strict=False)
        seen = {(word, words[k]) for word, (begin, end) in follow for k in ngrams.word[begin:end]}
        return seen - self.rare_joins

    def token(self, word: Tagged) -> str:
        """Return the word as the language model reads it."""
        return word.tag if self.tags else word.literal

    def applications(self, sentence: list[Tagged]) -> Iterator[tuple[Edit, Rule]]:
        """Yield each rule that fits, with its edit. The rule's unchanged context is no part of the edit."""
        for start, pattern in matches(sentence, self._beginnings):
            before = sentence[start : start + len(pattern)]
            for rule in self._by_pattern.get(pattern, ()):
                filled = [_fill(part, before) if isinstance(part, Slot) else part for part in rule.short]
                after = [word for word in filled if word]
                if len(after) == len(filled):
                    left, right = shared_ends(before, after)
                    first = start - 1  # `sentence` has the beginning as a word, and the source does not.
                    words = tuple(after[left : len(after) - right])
                    yield Edit(first + left, first + len(before) - right, words), rule

    def options(self, source: Sequence[Word], fixed: Sequence[bool]) -> Options:
        """Return the decoder's choices: copy any word, or make an edit that the guards allow."""
        sentence = tagged(source)
        features = {}
        for position, word in enumerate(sentence[1:]):
            features[Edit(position, position + 1, (word,))] = (0.0,) * len(FEATURES)
        for edit, evidence in self._evidence(sentence).items():
            before = source[edit.begin : edit.end]
            after = [word.word for word in edit.words]
            if not _keeps_fixed(before, fixed[edit.begin : edit.end], after):
                continue
            left = source[max(edit.begin - GUARD_WINDOW, 0) : edit.begin]
            right = source[edit.end : edit.end + GUARD_WINDOW]
            original, edited = (*left, *before, *right), (*left, *after, *right)
            if self.guarded:
                if not after and strands_particle(before, right):
                    continue
                joined = [sentence[edit.begin], *edit.words, *sentence[edit.end + 1 : edit.end + 2]]
                if self._unseen_joins([word.tag for word in joined]):
                    continue
                if essentials(edited) != _essentials(original):
                    continue
            courtesies = _courtesy_negations(original)
            dropped = courtesies - courtesy_negations(edited) if courtesies else 0
            features[edit] = (*evidence, _missing(before, after), _missing(after, before), dropped)
        return build_options(
            [word.surface for word in source],
            np.array([edit.begin for edit in features]),
            np.array([2 ** (edit.end - edit.begin) - 1 for edit in features]),
            [tuple(word.word.surface for word in edit.words) for edit in features],
            dict(zip(FEATURES, np.array(list(features.values())).T, strict=True)),
            self.language_model,
            tokens=[tuple(map(self.token, edit.words)) for edit in features],
        )

    def _evidence(self, sentence: list[Tagged]) -> dict[Edit, tuple[float, ...]]:
        """Return each edit's first four features, from the best attested of the rules that make it."""
        best: dict[Edit, tuple[float, ...]] = {}
        for edit, rule in self.applications(sentence):
            direct = log(rule.groups / (rule.chances + 2))
            inverse = log(rule.groups / rule.sources)
            evidence = direct, inverse, -1 / rule.groups, 1.0
            if edit not in best or evidence > best[edit]:
                best[edit] = evidence
        return best

    def accepts(self, source: Sequence[Word], planned: Sequence[str], output: Sequence[Word]) -> bool:
        """Return whether the output is sound, both as the search tagged it and as the tagger reads it.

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
        """Return as many of a refused path's edits as are acceptable together; empty if none is.

        Sound edits can clash, so they are added one by one, the best first. Each trial reads the whole text,
        so the many edits of a long text are tried in runs.
        """
        edits = [option for option in path if options.outputs[option] != options.covered(option)]
        size = max(1, ceil(len(edits) / MOST_TRIALS))
        runs = [edits[first : first + size] for first in range(0, len(edits), size)]
        runs.sort(key=lambda run: -total_score(options.parts(with_copies(options, run)), weights))
        kept: Path = []
        for run in runs:
            if acceptable(with_copies(options, kept + run)):
                kept += run
        return with_copies(options, kept) if kept else []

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


def _keeps_fixed(before: Sequence[Word], fixed: Sequence[bool], after: Sequence[Word]) -> bool:
    pinned = [word.surface for word, stays in zip(before, fixed, strict=True) if stays]
    return pinned == [word.surface for word in after if word.surface in pinned]


def _missing(words: Sequence[Word], others: Sequence[Word]) -> int:
    """Return how many content words of `words` are not among `others`."""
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
    """Return the model learned from a sample of each group's pairs and sentences."""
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
