"""Finch §4: average-linkage clustering on word edit distance, and the cut into clusters."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from paraphrase_lab.corpora.limits import MAX_GROUP_SENTENCES
from paraphrase_lab.errors import InputError
from paraphrase_lab.text.words import tokenizer


def edit_distances(sentences: Sequence[Sequence[str]]) -> np.ndarray:
    """The insertions, deletions and substitutions of words between each two sentences."""
    # With one character per word, rapidfuzz takes its fastest path.
    letter = {word: chr(k) for k, word in enumerate(dict.fromkeys(chain.from_iterable(sentences)))}
    spelled = ["".join(map(letter.__getitem__, words)) for words in sentences]
    return cdist(spelled, spelled, scorer=Levenshtein.distance, dtype=np.int16)


@dataclass(frozen=True)
class Tree:
    """One group's dendrogram. Nodes below `len(sentences)` are leaves; node n + k is the kth merge."""

    sentences: list[str]  # Fewest words first, then by text, so that ties never depend on the rows' order
    lengths: list[int]
    merges: np.ndarray  # SciPy's linkage matrix
    spread: np.ndarray  # Each node's mean edit distance between its sentences

    def children(self, node: int) -> list[int]:
        merge = node - len(self.sentences)
        return [] if merge < 0 else [int(self.merges.item(merge, 0)), int(self.merges.item(merge, 1))]

    def leaves(self, node: int) -> list[int]:
        below = [node]
        for each in below:  # No recursion: a tree can be thousands of merges deep.
            below += self.children(each)
        return sorted(each for each in below if each < len(self.sentences))

    def cut(self, threshold: float) -> list[int]:
        """Depth first, the nodes whose spread is less than the threshold, and the leaves left over."""
        taken, waiting = [], [len(self.spread) - 1]
        while waiting:
            node = waiting.pop()
            if node < len(self.sentences) or self.spread[node] < threshold:
                taken.append(node)
            else:
                waiting += reversed(self.children(node))
        return taken

    def clusters(self, threshold: float) -> list[list[int]]:
        """Each cluster's sentences by number, its shortest first."""
        return [self.leaves(node) for node in self.cut(threshold)]

    def joined_above(self) -> list[float]:
        """For each merge, the threshold above which it is inside a cluster, and so makes one more pair."""
        least, n = self.spread.tolist(), len(self.sentences)
        for node, (left, right) in reversed(list(enumerate(self.merges[:, :2].astype(int).tolist(), n))):
            least[left], least[right] = min(least[left], least[node]), min(least[right], least[node])
        return least[n:]


def build_tree(texts: Iterable[str], language: str = "ja") -> Tree:
    from scipy.cluster.hierarchy import linkage  # Slow to import, and a trained model needs neither.
    from scipy.spatial.distance import squareform

    split = tokenizer(language)
    words = {text: split(text) for text in texts}
    n = len(words)
    if n > MAX_GROUP_SENTENCES:
        raise InputError(
            f"A group has {n:,} sentences, over MAX_GROUP_SENTENCES ({MAX_GROUP_SENTENCES:,}); split it."
        )
    sentences = sorted(sorted(words), key=lambda text: len(words[text]))
    merges = np.empty((0, 4))
    if n > 1:
        merges = linkage(
            squareform(edit_distances([words[text] for text in sentences]), checks=False), "average"
        )
    # A merge's height is the mean over the pairs that it joins, which gives their sum too.
    size, total, spread = [1] * n, [0] * n, [0.0] * n
    for left, right, height, count in merges.tolist():
        a, b = int(left), int(right)
        size.append(int(count))
        total.append(total[a] + total[b] + round(height * size[a] * size[b]))
        spread.append(total[-1] / (count * (count - 1) / 2))
    return Tree(sentences, [len(words[text]) for text in sentences], merges, np.array(spread))
