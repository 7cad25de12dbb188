"""The noisy channel of Finch §5: what Model 4 lets a short sentence do to have produced a long one.

An option is one short word and its tablet, the set of long words that it generates. A tablet of one
different word is a substitution, a larger one deletes, and an empty one inserts. NULL's words are deleted.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from paraphrase_lab.smt.alignment import TranslationModel
from paraphrase_lab.smt.alignment_kernels import FLOOR, MAX_FERTILITY, MAX_WORDS, UNIFORM_SHARE
from paraphrase_lab.smt.decoder import Options, build_options
from paraphrase_lab.smt.language_model import LanguageModel
from paraphrase_lab.text.words import Word

COPY_PRIOR = 2.0
WINDOW = 3  # How many words ahead of the first uncovered one a tablet may begin
_NULL = 0  # NULL's number among the words
_CANDIDATES = 5  # Short words tried for each long word, besides itself
_INSERTIONS = 5
_PER_TABLET = 4
_RARE = 1e-4  # A lower t counts as no translation.

# The shapes of tablet that are tried, as bits from their first word: any subset of four words in a row,
# or a longer unbroken run.
_SPAN = 4
_SHAPES = np.array([*range(1, 2**_SPAN, 2), *(2**size - 1 for size in range(_SPAN + 1, MAX_FERTILITY + 1))])
_MEMBERS = (_SHAPES[:, None] >> np.arange(MAX_FERTILITY)) & 1  # [shape, offset]
_SIZES = _MEMBERS.sum(axis=1)
_CENTRES = np.ceil(_MEMBERS @ np.arange(MAX_FERTILITY) / _SIZES).astype(np.int64)
_STEPS = np.array([np.bincount(np.diff(np.flatnonzero(row)), minlength=_SPAN) for row in _MEMBERS])


class ChannelTables(NamedTuple):
    """What decoding needs of Model 4. The last word stands for any unknown one."""

    keys: np.ndarray  # short word × number of words + long word, sorted
    log_translation: np.ndarray  # log t for each key
    log_fertility: np.ndarray
    candidates: np.ndarray  # For each long word, itself and its likeliest sources; NULL fills spare places
    insertions: np.ndarray  # The short words that most often generate nothing
    null: np.ndarray
    head: np.ndarray
    tail: np.ndarray


class _Choices(NamedTuple):
    """Options of one kind. The last three fields are their log-probabilities."""

    outputs: list[tuple[str, ...]]
    start: np.ndarray
    covers: np.ndarray
    centre: np.ndarray
    translation: np.ndarray
    fertility: np.ndarray
    distortion: np.ndarray


@dataclass(frozen=True, eq=False)
class Channel:
    """P(long | short) and P(short), ready for decoding."""

    words: list[str]
    tables: ChannelTables
    language_model: LanguageModel

    @cached_property
    def number(self) -> dict[str, int]:
        return {word: k for k, word in enumerate(self.words)}

    def options(self, source: Sequence[Word], fixed: Sequence[bool]) -> Options:
        """Return every way in which one short word, or NULL, could have generated some of these words.

        A fixed or unknown word can only be copied, though others may join its tablet. A fixed last word,
        such as the final mark, stays last.
        """
        surfaces = [word.surface for word in source]
        unknown = len(self.words)
        long = np.array([self.number.get(surface, unknown) for surface in surfaces])
        must_copy = np.array(fixed) | (long == unknown)

        kinds = [self._tablets(surfaces, long, must_copy), self._deletions(long, must_copy), self._insertions]
        outputs = [output for kind in kinds for output in kind.outputs]
        every = {
            name: np.concatenate([getattr(kind, name) for kind in kinds]) for name in _Choices._fields[1:]
        }
        last_offset = len(source) - 1 - every["start"]
        covers_last = every["covers"] >> last_offset == 1
        return build_options(
            surfaces,
            every["start"],
            every["covers"],
            outputs,
            {name: every[name] for name in ("translation", "fertility", "distortion")},
            self.language_model,
            centre=every["centre"],
            closes=covers_last & fixed[-1],
            head=_log_smoothed(self.tables.head[: 2 * MAX_WORDS + 1], 2 * len(source) - 1),
            null=self._log_null(len(source)),
            window=WINDOW,
        )

    def _tablets(self, surfaces: list[str], long: np.ndarray, must_copy: np.ndarray) -> _Choices:
        """Return the likeliest few short words for each shape of tablet at each position."""
        m = len(long)
        positions = np.arange(m)[:, None] + np.arange(MAX_FERTILITY)  # [start, offset]
        inside = positions < m
        positions = positions.clip(max=m - 1)
        short = self._candidates(long[positions[:, :_SPAN]])  # [start, candidate]

        # Which long words can each candidate generate? These are [start, candidate, offset].
        log_t = self._log_t(short[:, :, None], long[positions][:, None, :])
        copies = short[:, :, None] == long[positions][:, None, :]
        translates = (log_t >= np.log(_RARE)) & ~must_copy[positions][:, None, :]
        generates = (copies | translates) & inside[:, None, :] & (short != _NULL)[:, :, None]

        # A tablet needs all of its words, and can copy only one. These are [start, shape, candidate].
        possible = _sum_over_tablets(np.where(generates, 0.0, 1.0)) == 0
        too_many_copies = np.where(must_copy[positions], 1, 0) @ _MEMBERS.T > 1
        possible[too_many_copies] = False
        translation = _sum_over_tablets(log_t)
        fertility = self.tables.log_fertility[short[:, None, :], _SIZES[None, :, None]]
        log_probability = np.where(possible, translation + fertility, -np.inf)

        ranked = np.argsort(-log_probability, kind="stable")
        # A word's plain copy is always on offer, however unlikely. Shape 0 is the tablet of one word.
        ranked[:, 0] = np.lexsort((-log_probability[:, 0], ~copies[:, :, 0]))
        ranked = ranked[:, :, :_PER_TABLET]
        start, shape, rank = np.nonzero(np.take_along_axis(possible, ranked, axis=2))
        chosen = ranked[start, shape, rank]

        tablets = zip(short[start, chosen].tolist(), start.tolist(), shape.tolist(), strict=True)
        log_steps = _log_smoothed(self.tables.tail[:_SPAN], max(m - 1, 1))
        return _Choices(
            outputs=[(self._spelling(word, surfaces, first, kind),) for word, first, kind in tablets],
            start=start,
            covers=_SHAPES[shape],
            centre=start + 1 + _CENTRES[shape],
            translation=translation[start, shape, chosen],
            fertility=fertility[start, shape, chosen],
            distortion=(_STEPS * log_steps).sum(axis=1)[shape],
        )

    def _deletions(self, long: np.ndarray, must_copy: np.ndarray) -> _Choices:
        """Return the options that give one long word to NULL."""
        start = np.flatnonzero(~must_copy)
        zeros = np.zeros_like(start)
        return _Choices(
            outputs=[()] * len(start),
            start=start,
            covers=np.ones_like(start),
            centre=zeros,
            translation=self._log_t(np.full_like(start, _NULL), long[start]),
            fertility=zeros,
            distortion=zeros,
        )

    @cached_property
    def _insertions(self) -> _Choices:
        """The options that write a short word of fertility 0."""
        words = self.tables.insertions
        zeros = np.zeros_like(words)
        return _Choices(
            outputs=[(self.words[word],) for word in words],
            start=zeros,
            covers=zeros,
            centre=zeros,
            translation=zeros,
            fertility=self.tables.log_fertility[words, 0],
            distortion=zeros,
        )

    def _candidates(self, long: np.ndarray) -> np.ndarray:
        """Return, for each row of long words, the short words that may generate one. Repeats are NULL."""
        short = np.sort(self.tables.candidates[long].reshape(len(long), -1))
        repeated = short[:, 1:] == short[:, :-1]
        short[:, 1:][repeated] = _NULL
        return short

    def _log_t(self, short: np.ndarray, long: np.ndarray) -> np.ndarray:
        """Return log t(long | short)."""
        keys = short * (len(self.words) + 1) + long
        place = np.searchsorted(self.tables.keys, keys)
        return np.where(self.tables.keys[place] == keys, self.tables.log_translation[place], np.log(FLOOR))

    def _log_null(self, m: int) -> np.ndarray:
        """Return log of C(m − φ, φ) · p0^(m − 2φ) · p1^φ, for each number φ of NULL words."""
        nulls = np.arange(m // 2 + 1)
        log_p0, log_p1 = np.log(self.tables.null)
        ways = gammaln(m - nulls + 1) - gammaln(nulls + 1) - gammaln(m - 2 * nulls + 1)
        possible = ways + (m - 2 * nulls) * log_p0 + nulls * log_p1
        return np.append(possible, -np.inf)  # More than half of the words has probability 0.

    def _spelling(self, word: int, surfaces: list[str], start: int, shape: int) -> str:
        """Return a short word as text. The unknown word is spelled as the one in its tablet."""
        if word < len(self.words):
            return self.words[word]
        tablet = [surfaces[start + offset] for offset in np.flatnonzero(_MEMBERS[shape])]
        return next(surface for surface in tablet if surface not in self.number)


def build_channel(
    model: TranslationModel, language_model: LanguageModel, copy_prior: float = COPY_PRIOR
) -> Channel:
    """Return the noisy channel of these two models, keeping only what decoding needs."""
    learned = model.tables
    size = len(model.words) + 1  # With the unknown word
    short, long = model.given.astype(np.int64), model.generated.astype(np.int64)
    uses = np.bincount(short, model.counts, size)

    # t(word | itself). A word that was never on the short side generates itself and nothing else.
    copying = short == long
    seen_short = np.bincount(short, minlength=size) > 0
    itself = np.where(seen_short, copy_prior / (uses + copy_prior + FLOOR), 1.0)
    itself[short[copying]] = learned.translation[copying]

    kept = ~copying & ((learned.translation >= _RARE) | (short == _NULL))
    keys = np.append(short[kept] * size + long[kept], np.arange(size) * size + np.arange(size))
    translation = np.append(learned.translation[kept], itself.clip(FLOOR))
    order = np.argsort(keys)

    fertility = np.vstack([learned.fertility, np.median(learned.fertility, axis=0)])
    times_silent = (uses * fertility[:, 0])[1:-1]  # Neither NULL nor the unknown word can be inserted.
    insertable = min(_INSERTIONS, np.count_nonzero(times_silent))

    sources = kept & (short != _NULL)
    tables = ChannelTables(
        keys=keys[order],
        log_translation=np.log(translation)[order],
        log_fertility=np.log(fertility),
        candidates=_likeliest_sources(short[sources], long[sources], model.counts[sources], size),
        insertions=1 + np.argsort(-times_silent, kind="stable")[:insertable],
        null=learned.null,
        head=learned.head,
        tail=learned.tail,
    )
    return Channel(model.words, tables, language_model)


def _likeliest_sources(short: np.ndarray, long: np.ndarray, counts: np.ndarray, size: int) -> np.ndarray:
    """Return a row for each long word: the short words that most often generated it, and then itself."""
    order = np.lexsort((-counts, long))
    short, long = short[order], long[order]
    rank = np.arange(len(long)) - np.searchsorted(long, long)
    top = rank < _CANDIDATES
    candidates = np.full((size, _CANDIDATES + 1), _NULL, np.int64)
    candidates[long[top], rank[top]] = short[top]
    candidates[:, -1] = np.arange(size)
    return candidates


def _sum_over_tablets(values: np.ndarray) -> np.ndarray:
    """Return [start, shape, candidate]: the sum of [start, candidate, offset] over each shape's offsets."""
    return np.einsum("jko,po->jpk", values, _MEMBERS)


def _log_smoothed(distortion: np.ndarray, choices: int) -> np.ndarray:
    """Return the log of a distortion table, mixed with the uniform distribution as in training."""
    return np.log((1 - UNIFORM_SHARE) * distortion + UNIFORM_SHARE / choices)
