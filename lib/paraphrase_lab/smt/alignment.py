"""EM training in GIZA++'s order, each model handing its tables to the next."""

import warnings
from collections.abc import Sequence, Sized
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain, pairwise, product
from operator import iadd

import numpy as np
import pandas as pd

from paraphrase_lab.compiled import in_threads, without_collecting
from paraphrase_lab.errors import InputError, InputWarning, TooSmall
from paraphrase_lab.progress import progress
from paraphrase_lab.smt import alignment_kernels as kernels
from paraphrase_lab.smt.alignment_kernels import (
    BEST_ONLY,
    FLOOR,
    HMM,
    MAX_FERTILITY,
    MAX_WORDS,
    MODEL_1,
    MODEL_3,
    MODEL_4,
    TINY,
    Bitext,
    Tables,
)
from paraphrase_lab.smt.schedule import SCHEDULE, STAGES, parse_schedule

Sentences = Sequence[Sequence[str]]
Links = set[tuple[int, int]]
NULL = ""  # Word 0. No real word is empty.
_CHUNKS = 4  # Fixed, so that sums do not depend on the number of threads.
_FERTILITY_PRIOR = 64
_ALSO_LEARNED = {  # Besides translation, and fertility
    MODEL_1: (),
    HMM: ("jump", "first", "last"),
    MODEL_3: ("null", "distortion"),
    MODEL_4: ("null", "head", "tail"),
}
# Each (i, j), made once and shared by all the link sets
_LINK = np.fromiter(product(range(MAX_WORDS), repeat=2), object).reshape(MAX_WORDS, MAX_WORDS)


@dataclass(frozen=True)
class TranslationModel:
    """The tables that EM learned, with the course of training and the pairs' best alignments."""

    words: list[str]
    given: np.ndarray  # The two words of each entry of `tables.translation`
    generated: np.ndarray
    tables: Tables
    counts: np.ndarray  # The expected count of each entry in the last iteration
    history: pd.DataFrame  # stage, iteration, perplexity
    alignments: dict[str, np.ndarray]  # After each stage, the position that each generated word came from
    starts: np.ndarray  # Where each pair begins in those; a skipped pair has no words

    def links(self, pair: int, stage: str | None = None) -> Links:
        """Return a training pair's (given, generated) links, from 0, after `stage` or else the last."""
        positions = self.alignments[stage or next(reversed(self.alignments))]
        sources = positions[self.starts[pair] : self.starts[pair + 1]].tolist()
        return {(i - 1, j) for j, i in enumerate(sources) if i}

    @without_collecting()
    def all_links(self) -> list[Links]:
        """Return every pair's `links`."""
        positions = next(reversed(self.alignments.values()))
        linked = np.flatnonzero(positions)
        j = linked - np.repeat(self.starts[:-1], np.diff(self.starts))[linked]
        links = _LINK[positions[linked] - 1, j].tolist()
        return [set(links[a:b]) for a, b in pairwise(np.searchsorted(linked, self.starts).tolist())]

    def translations(self, word: str) -> pd.Series:
        """Return t(· | word), likeliest first."""
        entries = np.flatnonzero(self.given == self.words.index(word))
        table = pd.Series(self.tables.translation[entries], [self.words[k] for k in self.generated[entries]])
        return table.sort_values(ascending=False, kind="stable")

    def log_probability(
        self, given: Sequence[str], generated: Sequence[str], sources: Sequence[int]
    ) -> float:
        """Return Model 4's log P(generated, alignment | given). `sources` count from 1; 0 is NULL."""
        words = np.array([self.words.index(word) for word in (NULL, *given)], np.uint32)
        others = [self.words.index(word) for word in generated]
        t = np.array([[self._translation.get((e, f), FLOOR) for e in words.tolist()] for f in others])
        a = np.array(sources, np.uint8)
        fertility = np.bincount(a, minlength=len(words))
        none = np.zeros(0)  # In place of what only the HMM and the search for alignments need
        jumps = np.zeros((2, len(a)), np.uint32)
        first, latest, total = np.zeros((3, len(words)), np.int64)
        pair = kernels.Pair(words, t, none, none, none, a, fertility, none, first, latest, total, jumps)
        return kernels.log_probability(pair, self.tables, MODEL_4)

    @cached_property
    def _translation(self) -> dict[tuple[int, int], float]:
        pairs = zip(self.given.tolist(), self.generated.tolist(), strict=True)
        return dict(zip(pairs, self.tables.translation.tolist(), strict=True))

    def fertilities(self, word: str) -> np.ndarray:
        """Return n(0 | word) to n(9 | word)."""
        return self.tables.fertility[self.words.index(word)]


def align(given: Sentences, generated: Sentences, *, schedule: str = SCHEDULE) -> list[Links]:
    """Return each pair's best alignment, as (given, generated) links from 0. A skipped pair has none."""
    return train_translation(given, generated, schedule=schedule).all_links()


def train_translation(
    given: Sentences, generated: Sentences, *, schedule: str = SCHEDULE, copy_prior: float = 0.0
) -> TranslationModel:
    """Return the model of P(generated | given) that EM learns from these pairs of word lists.

    `copy_prior` adds pseudo-counts for a word generating itself.
    """
    stages = parse_schedule(schedule)
    given, generated = list(given), list(generated)  # A pandas column is indexed by label, not by position.
    usable = _usable(given, generated)
    words, text, rows, columns = _index([given[n] for n in usable], [generated[n] for n in usable])
    tables = _uniform_tables(len(rows), len(words))
    prior = np.where(rows == columns, copy_prior, 0.0)
    spelling_lengths = np.array([len(word) for word in words])
    owners = rows.astype(np.intp)  # Or numpy would convert them twice in every M step.

    history, alignments = [], {}
    scorer = (
        HMM  # Models 3 and 4 have no tables in their first iteration, so the model before scores for them.
    )
    for stage, iterations in stages:
        for iteration in progress(range(iterations), STAGES[stage]):
            counts, log_likelihood, best = _expect(text, tables, stage, scorer)
            tables = _maximise(tables, counts, stage, owners, prior, spelling_lengths)
            scorer = max(stage, HMM)
            history.append((STAGES[stage], iteration + 1, np.exp(-log_likelihood / len(best))))
        # An E step aligns with the tables before it. That serves a stage on the way, but not the result.
        if stage in (HMM, stages[-1][0]) or iterations == 1:
            _, _, best = _expect(text, tables, MODEL_1 if stage == MODEL_1 else BEST_ONLY, scorer)
        alignments[STAGES[stage]] = best

    sizes = np.zeros(len(given), np.int64)
    sizes[usable] = np.diff(text.generated_start)
    curve = pd.DataFrame(history, columns=["stage", "iteration", "perplexity"])
    return TranslationModel(
        words, rows, columns, tables, counts.translation, curve, alignments, _starts(sizes)
    )


def _usable(given: Sentences, generated: Sentences) -> np.ndarray:
    """Return the numbers of the pairs that the models can hold, and warn of the others."""
    if len(given) != len(generated):
        raise InputError(
            f"given has {len(given)} sentences and generated {len(generated)}; pair them one to one."
        )
    for kind in set(map(type, chain(given, generated))):
        if issubclass(kind, str):
            raise InputError(
                "Alignment takes each sentence as a list of words, not a string; call tokenize first."
            )
        if not issubclass(kind, Sized):
            raise InputError("Alignment takes each sentence as a list of words; drop the empty cells.")
    l, m = _lengths(given), _lengths(generated)
    reasons = {
        "an empty side": np.minimum(l, m) == 0,
        f"more than {MAX_WORDS} words on a side": np.maximum(l, m) > MAX_WORDS,
        f"more than {MAX_FERTILITY} generated words per given word": m > MAX_FERTILITY * l,
    }
    usable = np.ones(len(l), bool)
    for reason, applies in reasons.items():
        if skipped := np.count_nonzero(usable & applies):
            warnings.warn(f"Alignment skipped {skipped:,} of {len(l):,} pairs for {reason}.", InputWarning, 3)
        usable &= ~applies
    if not usable.any():
        raise TooSmall(f"There is no pair to align; give pairs with 1 to {MAX_WORDS} words on each side.")
    return np.flatnonzero(usable)


def _lengths(sentences: Sentences) -> np.ndarray:
    return np.fromiter(map(len, sentences), np.int64)


def _starts(sizes: np.ndarray) -> np.ndarray:
    """Return where each of these runs begins when they are laid end to end, and where the last ends."""
    return np.append(0, sizes.cumsum())


def _index(given: Sentences, generated: Sentences) -> tuple[list[str], Bitext, np.ndarray, np.ndarray]:
    """Return the vocabulary, the pairs as numbers, and the two words of each translation entry."""
    vocabulary = {NULL, *chain.from_iterable(given), *chain.from_iterable(generated)}
    if not all(isinstance(word, str) for word in vocabulary):
        raise InputError("Alignment takes each word as text; convert numbers with str.")
    words = sorted(vocabulary)
    number = {word: k for k, word in enumerate(words)}.__getitem__

    l, m = _lengths(given), _lengths(generated)
    e = np.fromiter(map(number, chain.from_iterable(given)), np.int32)
    e = np.insert(e, _starts(l)[:-1], number(NULL)).astype(np.uint32)
    f = np.fromiter(map(number, chain.from_iterable(generated)), np.int32)
    cell_start = _starts((l + 1) * m)
    text = Bitext(e, _starts(l + 1), _starts(m), np.empty(cell_start[-1], np.uint32), cell_start)

    pair_of = np.repeat(np.arange(len(l), dtype=np.int32), l + 1)
    order = np.argsort(e.astype(np.min_scalar_type(len(words))), kind="stable")  # Small types sort faster.
    by_word = np.full((2, len(words)), -1, np.int32)
    found = np.empty((2, len(text.cells)), np.int32)
    entries = kernels.index_cells(text, f, order, pair_of, by_word, found)
    rows, columns = found[:, :entries].copy()
    return words, text, rows, columns


def _uniform_tables(entries: int, words: int) -> Tables:
    size = MAX_WORDS + 1
    by_length = np.ones((size, size)) / np.arange(size).clip(1)[:, None]
    return Tables(
        translation=np.full(entries, 1 / words),
        jump=np.ones(2 * size),
        first=by_length,
        last=by_length,
        fertility=np.full((words, MAX_FERTILITY + 1), 1 / (MAX_FERTILITY + 1)),
        null=np.array([0.9, 0.1]),
        distortion=np.repeat(by_length[:, None, :], size, axis=1),
        head=np.full(2 * size, 1 / (2 * size)),
        tail=np.full(size, 1 / size),
    )


def _expect(text: Bitext, tables: Tables, stage: int, scorer: int) -> tuple[Tables, float, np.ndarray]:
    """Return the E step's expected counts, the log-likelihood, and each word's best link."""
    best = np.zeros(text.generated_start[-1], np.uint8)
    longest = int(max(np.diff(text.given_start).max(), np.diff(text.generated_start).max()))
    # Model 3's table is by far the largest, so count only the part of it that can be used.
    lengths_used = longest + 1 if stage == MODEL_3 else 0
    used = tables._replace(distortion=tables.distortion[:lengths_used, : longest + 1])

    def count(chunk: tuple[int, int]) -> tuple[Tables, float]:
        counts = Tables(*(np.zeros(table.shape) for table in used))
        room = kernels.room_for(longest)
        log_likelihood = kernels.expect(text, *chunk, tables, counts, stage, scorer, best, room)
        return counts, log_likelihood

    edges = np.searchsorted(text.cell_start, np.linspace(0, len(text.cells), _CHUNKS + 1))
    counts, log_likelihoods = zip(*in_threads(count, pairwise(edges.tolist())), strict=True)
    total = Tables(*(reduce(iadd, parts) for parts in zip(*counts, strict=True)))
    return total, sum(log_likelihoods), best


def _normalised(counts: np.ndarray) -> np.ndarray:
    return np.maximum(counts / (counts.sum(axis=-1, keepdims=True) + FLOOR), FLOOR)


def _maximise(
    tables: Tables, counts: Tables, stage: int, rows: np.ndarray, prior: np.ndarray, lengths: np.ndarray
) -> Tables:
    """Return the M step's tables: relative frequencies of the expected counts, for those that `stage` has."""
    translation = counts.translation + prior
    translation /= np.bincount(rows, translation).clip(TINY).take(rows)
    new = {"translation": np.maximum(translation, FLOOR, out=translation)}
    for name in _ALSO_LEARNED[stage]:
        new[name] = _normalised(getattr(counts, name))
    if stage == MODEL_3:
        unused = np.subtract(tables.distortion.shape, counts.distortion.shape)
        new["distortion"] = np.pad(new["distortion"], [(0, size) for size in unused], constant_values=FLOOR)
    if stage in (MODEL_3, MODEL_4):
        # As in GIZA++, a rare word's fertility leans on that of the words with as many letters.
        by_length = np.tile(_normalised(counts.fertility.sum(axis=0)), (lengths.max() + 1, 1))
        np.add.at(by_length, lengths, counts.fertility)
        new["fertility"] = _normalised(counts.fertility + _FERTILITY_PRIOR * _normalised(by_length)[lengths])
    return tables._replace(**new)
