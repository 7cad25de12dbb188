"""From two one-way alignments to phrase pairs (Koehn, Och and Marcu 2003)."""

from collections.abc import Iterator

from paraphrase_lab.smt.alignment import Links, Sentences, train_translation
from paraphrase_lab.smt.schedule import SCHEDULE

_AROUND = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


def symmetric_alignment(
    left: Sentences, right: Sentences, *, schedule: str = SCHEDULE, copy_prior: float = 0.0
) -> list[Links]:
    """Align in both directions and merge the two. Links are (left, right)."""
    forward = train_translation(left, right, schedule=schedule, copy_prior=copy_prior).all_links()
    backward = train_translation(right, left, schedule=schedule, copy_prior=copy_prior).all_links()
    return [symmetrise(one, {(i, j) for j, i in other}) for one, other in zip(forward, backward, strict=True)]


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
    of_left, of_right = [0] * left_length, [0] * (right_length + 1)  # Each word's partners, as bits
    for i, j in links:
        of_left[i] |= 1 << j
        of_right[j] |= 1 << i
    of_right[-1] = -1  # A wall at both ends
    for i1 in range(left_length):
        reached = back = 0
        for i2 in range(i1 + 1, min(i1 + longest, left_length) + 1):
            reached |= of_left[i2 - 1]
            if not reached:
                continue
            low, high = (reached & -reached).bit_length() - 1, reached.bit_length()
            for partners in of_right[low:high]:
                back |= partners
            if high - low > longest or back >> i1 << i1 != back:
                break
            for j1 in range(low, -1, -1) if back >> i2 == 0 else ():
                j2 = high
                while j2 - j1 <= longest:  # Unaligned words at either edge may join the phrase.
                    yield i1, i2, j1, j2
                    if of_right[j2]:
                        break
                    j2 += 1
                if of_right[j1 - 1]:
                    break
