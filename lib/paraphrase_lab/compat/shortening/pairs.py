from collections.abc import Mapping

from paraphrase_lab.shortening.clustering import Tree


def count_pairs(trees: Mapping[str, Tree], threshold: float) -> int:
    return sum(len(tree.sentences) - len(tree.cut(threshold)) for tree in trees.values())
