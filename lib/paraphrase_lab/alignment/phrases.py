"""From two one-way alignments to phrase pairs (Koehn, Och and Marcu 2003)."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

from paraphrase_lab.alignment.schedule import SCHEDULE
from paraphrase_lab.alignment.training import Links, Sentences, train_translation

_AROUND = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


def symmetric_alignment(
    left: Sentences, right: Sentences, *, schedule: str = SCHEDULE, copy_prior: float = 0.0
) -> list[Links]:
    """Align in both directions and merge the two. Links are (left, right)."""
    forward = train_translation(left, right, schedule=schedule, copy_prior=copy_prior)
    backward = train_translation(right, left, schedule=schedule, copy_prior=copy_prior)
    return [symmetrise(forward.links(n), {(i, j) for j, i in backward.links(n)}) for n in range(len(left))]


def symmetrise(forward: Links, backward: Links) -> Links:
    """Grow-diag-final-and: the links that both have, then their neighbours, then links of two free words."""
    links = forward & backward
    left, right = {i for i, _ in links}, {j for _, j in links}
    spare, size = sorted(forward ^ backward), -1

    def add(i: int, j: int) -> None:
        links.add((i, j))
        left.add(i)
        right.add(j)

    while size != len(links):
        size = len(links)
        for i, j in spare:
            if (i not in left or j not in right) and any((i + di, j + dj) in links for di, dj in _AROUND):
                add(i, j)
    for i, j in spare:
        if i not in left and j not in right:
            add(i, j)
    return links


def phrase_spans(
    links: Links, left_length: int, right_length: int, longest: int
) -> Iterator[tuple[int, int, int, int]]:
    """Each pair of half-open spans (i1, i2, j1, j2) that holds a link and that no link leaves."""
    of_left, of_right = [0] * left_length, [0] * right_length  # Each word's partners, as bits
    for i, j in links:
        of_left[i] |= 1 << j
        of_right[j] |= 1 << i
    for i1 in range(left_length):
        reached = 0
        for i2 in range(i1 + 1, min(i1 + longest, left_length) + 1):
            reached |= of_left[i2 - 1]
            if not reached:
                continue
            low, high = (reached & -reached).bit_length() - 1, reached.bit_length()
            if high - low > longest:
                break
            if reduce(or_, of_right[low:high]) & ~((1 << i2) - (1 << i1)):
                continue
            for j1 in range(low, -1, -1):  # Unaligned words at either edge may join the phrase.
                if j1 < low and of_right[j1]:
                    break
                for j2 in range(high, min(j1 + longest, right_length) + 1):
                    if j2 > high and of_right[j2 - 1]:
                        break
                    yield i1, i2, j1, j2
