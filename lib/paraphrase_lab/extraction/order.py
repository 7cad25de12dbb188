"""Which sentence pairs fit into an alignment that keeps the order of both documents."""

import numpy as np

from paraphrase_lab.compiled import kernel


def link_log_odds(
    evidence: np.ndarray, *, merge: float, skips: bool, edges: tuple[np.ndarray, np.ndarray] | None = None
) -> np.ndarray:
    """Return each cell's log-odds of being on a path of links that never turns back, by forward-backward.

    A path weighs exp(Σ evidence of its links), times `merge` for each link that shares a sentence with the
    one before. Without `skips` it runs from corner to corner and leaves no sentence out. `edges` cut the
    rows and the columns into documents, and each pair of those has its own paths.
    """
    rows, columns = edges or (np.array([0, size]) for size in evidence.shape)
    log_chance = _log_chances(np.ascontiguousarray(evidence, float), rows, columns, np.log(merge), skips)
    chance = np.clip(np.exp(log_chance), 1e-4, 1 - 1e-4)  # One sure link must not outvote all else.
    return np.log(chance / (1 - chance))


@kernel
def _log_chances(
    evidence: np.ndarray, rows: np.ndarray, columns: np.ndarray, log_merge: float, skips: bool
) -> np.ndarray:
    found = np.empty_like(evidence)
    for i in range(len(rows) - 1):
        for j in range(len(columns) - 1):
            cells = slice(rows[i], rows[i + 1]), slice(columns[j], columns[j + 1])
            before, total = _forward(evidence[cells], log_merge, skips)
            after, _ = _forward(evidence[cells][::-1, ::-1], log_merge, skips)
            found[cells] = before + after[::-1, ::-1] - evidence[cells] - total  # Both sums count the link.
    return found


@kernel
def _forward(evidence: np.ndarray, log_merge: float, skips: bool) -> tuple[np.ndarray, float]:
    """Return, in logs, the weight of the paths that end in each link, and of all paths."""
    rows, columns = evidence.shape
    ending = np.full((rows + 1, columns + 1), -np.inf)
    within = np.zeros((rows + 1, columns + 1))  # All paths inside [:i, :j], the empty one included.
    ending[0, 0] = 0.0
    for i in range(rows):
        this_row = -np.inf
        for j in range(columns):
            fresh = within[i, j] if skips else ending[i, j]
            merged = log_merge + np.logaddexp(ending[i, j + 1], ending[i + 1, j])
            ending[i + 1, j + 1] = evidence[i, j] + np.logaddexp(fresh, merged)
            if skips:
                this_row = np.logaddexp(this_row, ending[i + 1, j + 1])
                within[i + 1, j + 1] = np.logaddexp(within[i, j + 1], this_row)
    return ending[1:, 1:], float(within[rows, columns] if skips else ending[rows, columns])


@kernel
def one_to_one_chances(weights: np.ndarray) -> np.ndarray:
    """Return each cell's probability of being on a one-to-one path, which weighs Π weights of its links."""
    before, after = _log_within(weights), _log_within(weights[::-1, ::-1])[::-1, ::-1]
    return weights * np.exp(before[:-1, :-1] + after[1:, 1:] - before[-1, -1])


@kernel
def _log_within(weights: np.ndarray) -> np.ndarray:
    """Return `_forward`'s `within` without merges, by ratios of neighbours, which cannot overflow."""
    rows, columns = weights.shape
    within = np.zeros((rows + 1, columns + 1))
    left_share = np.ones(columns)  # The paths inside [:i, :j] over those inside [:i, :j + 1].
    for i in range(rows):
        gain = 0.0  # The paths that end in this row so far, over those that end above it.
        for j in range(columns):
            last, gain = gain, (gain + weights[i, j]) * left_share[j]
            left_share[j] *= (1 + last) / (1 + gain)
            within[i + 1, j + 1] = within[i, j + 1] + np.log(1 + gain)
    return within
