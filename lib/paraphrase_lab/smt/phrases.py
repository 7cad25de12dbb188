"""From two one-way alignments to phrase pairs (Koehn, Och and Marcu 2003)."""

from collections.abc import Iterator

from paraphrase_lab.smt.alignment import Links, Sentences, train_translation
from paraphrase_lab.smt.schedule import SCHEDULE

_AROUND = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


def symmetric_alignment(
    left: Sentences, right: Sentences, *, schedule: str = SCHEDULE, copy_prior: float = 0.0
) -> list[Links]:
    """Return each pair's (left, right) links, from aligning in both directions and merging the two."""
    forward = train_translation(left, right, schedule=schedule, copy_prior=copy_prior).all_links()
    backward = train_translation(right, left, schedule=schedule, copy_prior=copy_prior).all_links()
    return [symmetrise(one, {(i, j) for j, i in other}) for one, other in zip(forward, backward, strict=True)]


def symmetrise(forward: Links, backward: Links) -> Links:
    """Return the links that both have, then their neighbours, then links of two unaligned words.

    This is the heuristic grow-diag-final-and.
    """
    links = forward & backward
    disputed = sorted(forward ^ backward)
    left = {i for i, _ in links}
    right = {j for _, j in links}

    def add(i: int, j: int) -> None:
        links.add((i, j))
        left.add(i)
        right.add(j)

    growing = True
    while growing:
        growing = False
        for i, j in disputed:
            if (i not in left or j not in right) and any((i + di, j + dj) in links for di, dj in _AROUND):
                add(i, j)
                growing = True
    for i, j in disputed:
        if i not in left and j not in right:
            add(i, j)
    return links


def phrase_spans(
    links: Links, left_length: int, right_length: int, longest: int
) -> Iterator[tuple[int, int, int, int]]:
    """Yield each pair of half-open spans (i1, i2, j1, j2) that holds a link and that no link leaves."""
    of_left: list[list[int]] = [[] for _ in range(left_length)]  # Each word's partners
    of_right: list[list[int]] = [[] for _ in range(right_length)]
    for i, j in links:
        of_left[i].append(j)
        of_right[j].append(i)

    for i1 in range(left_length):
        partners: list[int] = []
        for i2 in range(i1 + 1, min(i1 + longest, left_length) + 1):
            partners += of_left[i2 - 1]
            if not partners:
                continue
            low, high = min(partners), max(partners) + 1
            if high - low > longest:
                break
            if sum(map(len, of_right[low:high])) > len(partners):
                continue  # A word inside the right span is linked outside the left one.

            # Unaligned words at either edge may join the phrase.
            first, last = low, high
            while first > 0 and not of_right[first - 1]:
                first -= 1
            while last < right_length and not of_right[last]:
                last += 1
            for j1 in range(low, first - 1, -1):
                for j2 in range(high, min(last, j1 + longest) + 1):
                    yield i1, i2, j1, j2
