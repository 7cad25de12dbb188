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
_CANDIDATES = 5  # Short words tried for each long word, besides itself
_INSERTIONS = 5
_PER_TABLET = 4
_RARE = 1e-4  # A lower t counts as no translation.
# Tablets as bits from their first word: any subset of four words in a row, or a longer unbroken run.
_TABLETS = np.array([*range(1, 16, 2), *(2**size - 1 for size in range(5, MAX_FERTILITY + 1))])
_MEMBERS = _TABLETS[:, None] >> np.arange(MAX_FERTILITY) & 1
_SIZES = _MEMBERS.sum(axis=1)
_CENTRES = np.ceil(_MEMBERS @ np.arange(MAX_FERTILITY) / _SIZES).astype(np.int64)
_GAPS = np.array([np.bincount(np.diff(np.flatnonzero(row)), minlength=4) for row in _MEMBERS])


class ChannelTables(NamedTuple):
    keys: np.ndarray  # short word × size + long word, sorted. The last word stands for any unknown one.
    log_translation: np.ndarray
    log_fertility: np.ndarray
    candidates: np.ndarray  # For each long word, itself and its likeliest sources; 0 pads
    insertions: np.ndarray
    null: np.ndarray
    head: np.ndarray
    tail: np.ndarray


@dataclass(frozen=True, eq=False)
class Channel:
    words: list[str]
    tables: ChannelTables
    language_model: LanguageModel

    @cached_property
    def number(self) -> dict[str, int]:
        return {word: k for k, word in enumerate(self.words)}

    def options(self, source: Sequence[Word], fixed: Sequence[bool]) -> Options:
        """A fixed or unknown word can only be copied, though others may join its tablet."""
        tables, m, unknown = self.tables, len(source), len(self.words)
        surfaces = [word.surface for word in source]
        long = np.array([self.number.get(surface, unknown) for surface in surfaces])
        fixed_here = np.array(fixed) | (long == unknown)
        ahead = np.arange(m)[:, None] + np.arange(MAX_FERTILITY)
        inside, ahead = ahead < m, ahead.clip(max=m - 1)

        short = np.sort(tables.candidates[long[ahead[:, :4]]].reshape(m, -1))  # [first position, candidate]
        short[:, 1:][short[:, 1:] == short[:, :-1]] = 0
        log_t = self._log_t(short[:, :, None], long[ahead][:, None, :])
        copied = short[:, :, None] == long[ahead][:, None, :]
        barred = ~inside[:, None, :] | (short == 0)[:, :, None]
        barred |= ~copied & (fixed_here[ahead][:, None, :] | (log_t < np.log(_RARE)))
        translation = np.einsum("jko,po->jpk", log_t - 1e6 * barred, _MEMBERS)  # [first, tablet, candidate]
        translation[np.einsum("jo,po->jp", fixed_here[ahead], _MEMBERS) > 1] = -1e6
        fertility = tables.log_fertility[short[:, None, :], _SIZES[None, :, None]]
        itself = copied[:, None, :, 0] & (_SIZES == 1)[None, :, None]
        ranked = np.argsort(-(translation + fertility + 1e3 * itself), kind="stable")[:, :, :_PER_TABLET]
        j, tablet, k = np.nonzero(np.take_along_axis(translation, ranked, 2) > -1e5)
        k = ranked[j, tablet, k]

        outputs: list[tuple[str, ...]] = [
            (self.words[word] if word < unknown else self._unknown_in(surfaces, start, bits),)
            for word, start, bits in zip(
                short[j, k].tolist(), j.tolist(), _TABLETS[tablet].tolist(), strict=True
            )
        ]
        free, inserted = np.flatnonzero(~fixed_here), tables.insertions
        outputs += [()] * len(free) + [(self.words[word],) for word in inserted]
        no_free, no_inserted = np.zeros_like(free), np.zeros_like(inserted)
        tail = np.log((1 - UNIFORM_SHARE) * tables.tail[:4] + UNIFORM_SHARE / max(m - 1, 1))
        features = {
            "translation": [translation[j, tablet, k], self._log_t(no_free, long[free]), no_inserted],
            "fertility": [fertility[j, tablet, k], no_free, tables.log_fertility[inserted, 0]],
            "distortion": [(_GAPS * tail).sum(axis=1)[tablet], no_free, no_inserted],
        }
        return build_options(
            surfaces,
            np.concatenate([j, free, no_inserted]),
            np.concatenate([_TABLETS[tablet], no_free + 1, no_inserted]),
            outputs,
            {name: np.concatenate(kinds) for name, kinds in features.items()},
            self.language_model,
            centre=np.concatenate([j + 1 + _CENTRES[tablet], no_free, no_inserted]),
            head=np.log((1 - UNIFORM_SHARE) * tables.head[: 2 * MAX_WORDS + 1] + UNIFORM_SHARE / (2 * m - 1)),
            null=self._log_null(m),
            window=WINDOW,
        )

    def _log_t(self, short: np.ndarray, long: np.ndarray) -> np.ndarray:
        keys = short * (len(self.words) + 1) + long
        place = np.searchsorted(self.tables.keys, keys)
        return np.where(self.tables.keys[place] == keys, self.tables.log_translation[place], np.log(FLOOR))

    def _log_null(self, m: int) -> np.ndarray:
        """log of C(m − φ, φ) · p0^(m − 2φ) · p1^φ, for each number φ of NULL words."""
        nulls, (log_p0, log_p1) = np.arange(m // 2 + 1), np.log(self.tables.null)
        ways = gammaln(m - nulls + 1) - gammaln(nulls + 1) - gammaln(m - 2 * nulls + 1)
        return np.append(ways + (m - 2 * nulls) * log_p0 + nulls * log_p1, -np.inf)

    def _unknown_in(self, surfaces: list[str], start: int, bits: int) -> str:
        covered = (
            word for offset, word in enumerate(surfaces[start : start + MAX_FERTILITY]) if bits >> offset & 1
        )
        return next(word for word in covered if word not in self.number)


def build_channel(
    model: TranslationModel, language_model: LanguageModel, copy_prior: float = COPY_PRIOR
) -> Channel:
    """Keep what decoding needs. A word never seen on the short side generates itself and nothing else."""
    size, learned = len(model.words) + 1, model.tables
    given, generated = model.given.astype(np.int64), model.generated.astype(np.int64)
    uses = np.bincount(given, model.counts, size)
    itself = np.where(np.bincount(given, minlength=size) > 0, copy_prior / (uses + copy_prior + FLOOR), 1.0)
    itself[given[given == generated]] = learned.translation[given == generated]
    keep = (given != generated) & ((learned.translation >= _RARE) | (given == 0))
    keys = np.append(given[keep] * size + generated[keep], np.arange(size) * (size + 1))
    order = np.argsort(keys)
    log_translation = np.log(np.append(learned.translation[keep], itself.clip(FLOOR)))[order]

    sources = np.flatnonzero(keep & (given > 0))
    sources = sources[np.lexsort((-model.counts[sources], generated[sources]))]
    rank = np.arange(len(sources)) - np.searchsorted(generated[sources], generated[sources])
    sources, rank = sources[rank < _CANDIDATES], rank[rank < _CANDIDATES]
    candidates = np.zeros((size, _CANDIDATES + 1), np.int64)
    candidates[:, -1] = np.arange(size)
    candidates[generated[sources], rank] = given[sources]

    fertility = np.vstack([learned.fertility, np.median(learned.fertility, axis=0)])
    silent = (uses * fertility[:, 0])[1:-1]
    insertions = 1 + np.argsort(-silent, kind="stable")[: min(_INSERTIONS, np.count_nonzero(silent))]
    whole = learned.null, learned.head, learned.tail
    tables = ChannelTables(keys[order], log_translation, np.log(fertility), candidates, insertions, *whole)
    return Channel(model.words, tables, language_model)
