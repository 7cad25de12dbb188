"""Which sentence pairs fit into an alignment that keeps the order of both documents."""

import numpy as np

from paraphrase_lab.compiled import kernel


def link_log_odds(evidence: np.ndarray, *, merge: float, skips: bool) -> np.ndarray:
    """Each cell's log-odds of being on a path of links that never turns back: the forward-backward sums.

    A path weighs exp(Σ evidence of its links), times `merge` for each link that shares a sentence with the
    one before. Without `skips` it runs from corner to corner and leaves no sentence out.
    """
    before, total = _forward(np.ascontiguousarray(evidence, float), np.log(merge), skips)
    after, _ = _forward(np.ascontiguousarray(evidence[::-1, ::-1], float), np.log(merge), skips)
    # Both sums count the link itself. The clip keeps one sure link from outvoting all else.
    chance = np.clip(np.exp(before + after[::-1, ::-1] - evidence - total), 1e-4, 1 - 1e-4)
    return np.log(chance / (1 - chance))


@kernel
def _forward(evidence: np.ndarray, log_merge: float, skips: bool) -> tuple[np.ndarray, float]:
    """In logs: the weight of the paths that end in each link, and of all paths."""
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
            this_row = np.logaddexp(this_row, ending[i + 1, j + 1])
            within[i + 1, j + 1] = np.logaddexp(within[i, j + 1], this_row)
    return ending[1:, 1:], float(within[rows, columns] if skips else ending[rows, columns])
