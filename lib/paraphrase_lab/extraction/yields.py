"""Precision against yield: how many of a ranking's best pairs are matches, down to the paper's share."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from paraphrase_lab import wang
from paraphrase_lab.estimates import Bootstrap, Estimate, estimate
from paraphrase_lab.text.digest import pair_digest

PAPER_SHARE = wang.PAPER_EXTRACTED / wang.PAPER_CANDIDATES
SHARES = (0.0001, 0.001, 0.005, PAPER_SHARE)  # of all candidates. Each ends one band of a ranking.
SHARES_IF_ALL_LABELLED = (0.005, PAPER_SHARE, 0.02, 0.05, 0.1)
PER_BAND = 40
LEAST_JUDGED = 0.9  # The pairs that a judge skips may be the hard ones.


def pairs_at(share: float, candidates: int) -> int:
    """Return how many pairs that share of the candidates is, and at least one."""
    return max(1, round(share * candidates))


def random_pairs(pairs: pd.DataFrame, count: int) -> pd.DataFrame:
    """Return `count` of the pairs, drawn by their digests. So a small change to the table keeps the draw."""

    def digests(documents: pd.Series, texts: pd.Series) -> np.ndarray:
        by_sentence = texts.groupby([documents, texts])
        sentences = by_sentence.size().index
        odd = [int(pair_digest(document, text)[1:], 16) * 16 + 1 for document, text in sentences]
        return np.array(odd, np.uint64)[by_sentence.ngroup()]

    if pairs.empty:
        return pairs
    # The high bits of a product of two odd digests are as good as random.
    lots = digests(pairs.document_a, pairs.text_a) * digests(pairs.document_b, pairs.text_b)
    return pairs.iloc[np.argsort(lots, kind="stable")[:count]]


def draw_bands(
    ranking: pd.DataFrame, candidates: int, *, shares: Sequence[float] = SHARES, per_band: int = PER_BAND
) -> pd.DataFrame:
    """Return random pairs from each band of a ranking, with the `share` and the rank at which it `ends`.

    `band_size` is the number of pairs that they were drawn from. In a small corpus, bands merge.
    """
    share_ending_at = {pairs_at(share, candidates): share for share in shares}
    share_ending_at[pairs_at(PAPER_SHARE, candidates)] = PAPER_SHARE  # It names a band that it shares.
    bands, start = [], 0
    for end, share in share_ending_at.items():
        band = ranking.iloc[start:end]
        bands.append(random_pairs(band, per_band).assign(share=share, ends=end, band_size=len(band)))
        start = end
    return pd.concat(bands, ignore_index=True)


def precision_by_yield(
    drawn: pd.DataFrame, resamples: Bootstrap
) -> tuple[dict[str, list[dict]], dict[str, Estimate]]:
    """Return each system's precision down to each band, and what DS gains at the paper's share.

    `drawn` has the rows of `draw_bands`, their `system`, and their `label`, which may be missing. A system
    with DS has "_ds" after the name of the one without. Each judged pair is weighted by the pairs that it
    stands for. A precision is given only where nearly all the drawn pairs down to there are judged.
    """
    is_match = wang.is_match(drawn)
    judged = drawn.label.notna()
    in_band = judged.groupby([drawn.system, drawn.share])
    weights = (drawn.band_size / in_band.transform("sum")).where(judged, 0)
    enough = in_band.transform("mean") >= LEAST_JUDGED

    curves: dict[str, list[dict]] = {}
    at_paper_share = {}
    for system, share, ends in drawn[["system", "share", "ends"]].drop_duplicates().itertuples(index=False):
        above = (drawn.system == system) & (drawn.share <= share)
        if not enough[above].all():
            continue
        resampled = resamples.ratio(weights.where(above & is_match, 0), weights.where(above, 0))
        precision = estimate(resampled)
        if precision.value in (0, 1):
            precision = resamples.share(is_match, above & judged)
        curves.setdefault(system, []).append({"share": share, "pairs": ends, "precision": precision})
        if share == PAPER_SHARE:
            at_paper_share[system] = resampled

    gains = {}
    for system, alone in at_paper_share.items():
        if f"{system}_ds" in at_paper_share:
            gains[system] = estimate(at_paper_share[f"{system}_ds"] - alone)
    return curves, gains
