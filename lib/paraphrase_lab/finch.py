"""Finch, Watanabe and Sumita's method: shorten sentences by translating from long ones into short ones.

Read it from top to bottom, with the paper beside it. Given training groups and test sources::

    trees = build_trees(groups)                    # §4: cluster each seed's paraphrases
    pairs = pair_up(trees, auto_threshold(trees))  # §4: pair each with its cluster's shortest
    smt = train_smt(pairs, groups)                 # §5: train the translator on the pairs
    shorten_by(0.27, smt, sources)                 # §6: translate
    shorten_by(0.36, train_baseline(groups), sources, weights=BASELINE_WEIGHTS)  # §7

The paper reports those two compressions as results; we set them. What it takes from GIZA++ and its in-house
decoder is in the package `smt`. A variant of the method replaces a function that `STEPS` names.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from paraphrase_lab.estimates import estimate
from paraphrase_lab.progress import progress
from paraphrase_lab.smt import alignment, language_model
from paraphrase_lab.smt.calibration import Calibration, calibrate
from paraphrase_lab.smt.channel import COPY_PRIOR, Channel, build_channel
from paraphrase_lab.smt.decoder import Options, Weights, build_options
from paraphrase_lab.smt.schedule import SCHEDULE
from paraphrase_lab.smt.searcher import Model, Searcher
from paraphrase_lab.text.words import Word, count_words, tokenizer

STEPS = ("edit_distances", "pair_cluster")

# §2 Paraphrase corpus
#
# A group is a seed sentence with its paraphrases. A corpus is a table with the columns `group` and `text`.


def members(groups: pd.DataFrame) -> dict[str, list[str]]:
    """Return each group's distinct sentences, sorted so that the order of the rows never matters."""
    texts_of = defaultdict(set)
    for group, text in zip(groups["group"].tolist(), groups["text"].tolist(), strict=True):
        texts_of[group].add(text)
    names = sorted(texts_of, key=lambda group: (min(texts_of[group]), group))
    return {group: sorted(texts_of[group]) for group in names}


# §4 Data generation: edit distance


def edit_distances(sentences: list[list[str]]) -> np.ndarray:
    """Return the square matrix of edit distances between a group's sentences, each a list of words.

    The edit distance is the number of insertions, deletions and word-for-word substitutions that turn one
    sentence into the other.
    """
    # rapidfuzz is fastest on strings, so spell each word as one character.
    vocabulary = dict.fromkeys(chain.from_iterable(sentences))
    character = {word: chr(number) for number, word in enumerate(vocabulary)}
    spelled = ["".join([character[word] for word in words]) for words in sentences]
    return cdist(spelled, spelled, scorer=Levenshtein.distance, dtype=np.int16)


# §4 Data generation: the dendrogram


@dataclass(frozen=True)
class Tree:
    """One group's dendrogram.

    With n sentences, nodes 0 to n − 1 are the leaves. Node n + k is made by the kth merge, so the last node
    is the root.
    """

    sentences: list[str]  # shortest first
    words: list[tuple[str, ...]]  # of each sentence
    children: list[tuple[int, ...]]  # of each node: two, or none for a leaf
    height: list[float]  # of each node: distance(C1, C2) between the two clusters that it merged
    spread: list[float]  # of each node: the average intra-cluster edit distance

    def leaves(self, node: int) -> list[int]:
        """Return the numbers of the sentences under a node, the shortest first."""
        found = []
        waiting = [node]  # A tree can be thousands of merges deep, which is too deep for recursion.
        while waiting:
            node = waiting.pop()
            if self.children[node]:
                waiting.extend(self.children[node])
            else:
                found.append(node)
        return sorted(found)


def build_tree(
    texts: Iterable[str], language: str = "ja", *, edit_distances: Callable = edit_distances
) -> Tree:
    """Return the dendrogram of one group's sentences.

    The paper starts with a cluster for each sentence, and merges the two closest until one is left. The
    distance between two clusters is the average edit distance between their members. SciPy knows this
    algorithm as average linkage. Ours: each seed has a tree of its own, a repeated sentence counts once,
    and of equally short sentences the first in Unicode order is the shortest.
    """
    from scipy.cluster.hierarchy import linkage  # Slow to import, and a trained model does not need it.
    from scipy.spatial.distance import squareform

    tokenize = tokenizer(language)
    sentences = sorted(set(texts), key=lambda text: (len(tokenize(text)), text))
    words = [tokenize(text) for text in sentences]
    merges = []
    if len(sentences) > 1:
        distances = edit_distances([list(sentence) for sentence in words])
        merges = linkage(squareform(distances, checks=False), "average").tolist()

    children: list[tuple[int, ...]] = [()] * len(sentences)
    height = [0.0] * len(sentences)
    spread = [0.0] * len(sentences)
    size = [1] * len(sentences)
    total = [0.0] * len(sentences)  # the sum of the distances between every two sentences under a node
    for first, second, distance, _ in merges:
        left, right = int(first), int(second)
        # An average times its number of pairs is their sum. Rounding removes the float error.
        across = round(distance * size[left] * size[right], 6)
        children.append((left, right))
        height.append(distance)
        size.append(size[left] + size[right])
        total.append(total[left] + total[right] + across)  # within each child, and between the two
        spread.append(total[-1] / math.comb(size[-1], 2))
    return Tree(sentences, words, children, height, spread)


def build_trees(
    groups: pd.DataFrame, language: str = "ja", *, edit_distances: Callable = edit_distances
) -> dict[str, Tree]:
    """Return the dendrogram of each group that has two sentences or more."""
    several = {group: texts for group, texts in members(groups).items() if len(texts) > 1}
    jobs = (
        delayed(build_tree)(texts, language, edit_distances=edit_distances)
        for texts in progress(several.values(), "Clustering")
    )
    return dict(zip(several, Parallel()(jobs), strict=True))


# §4 Data generation: the cut


def cut(tree: Tree, threshold: float) -> list[int]:
    """Return the nodes whose sentences make the clusters.

    Traverse the tree depth first. Take a node whose average intra-cluster edit distance is less than the
    threshold, and leave its subtree out of the traversal. A leaf that is reached is a cluster of one.
    """
    taken = []
    waiting = [len(tree.children) - 1]
    while waiting:
        node = waiting.pop()
        if tree.spread[node] < threshold or not tree.children[node]:
            taken.append(node)
        else:
            waiting.extend(reversed(tree.children[node]))
    return taken


def clusters(tree: Tree, threshold: float) -> list[list[int]]:
    """Return the numbers of each cluster's sentences, the shortest first."""
    return [tree.leaves(node) for node in cut(tree, threshold)]


# §4 Data generation: the pairs


def pair_cluster(sentences: list[list[str]]) -> list[tuple[int, int]]:
    """Return a list of (long, short) indices into a cluster's sentences, each a list of words.

    The paper pairs all sentences in the cluster, except the shortest, with the shortest.
    """
    lengths = [len(words) for words in sentences]
    shortest = lengths.index(min(lengths))
    return [(index, shortest) for index in range(len(sentences)) if index != shortest]


def pair_up(
    trees: Mapping[str, Tree], threshold: float, *, pair_cluster: Callable = pair_cluster
) -> pd.DataFrame:
    """Return the training pairs: `group`, `long`, `short`, and their lengths `long_words`, `short_words`."""
    rows = []
    for group, tree in trees.items():
        for cluster in clusters(tree, threshold):
            if len(cluster) == 1:
                continue
            texts = [tree.sentences[leaf] for leaf in cluster]
            words = [list(tree.words[leaf]) for leaf in cluster]
            for long, short in pair_cluster(words):
                rows.append((group, texts[long], texts[short], len(words[long]), len(words[short])))
    return pd.DataFrame(rows, columns=["group", "long", "short", "long_words", "short_words"])


# §4 Data generation: the threshold
#
# The paper does not give its threshold. It says that about 650,000 sentences gave about 650,000 pairs, and
# that the pairs shortened by 32%, as its humans did. So clustering lost few pairs and little compression.

NEARLY_ALL = 0.95


class PairStatistics(NamedTuple):
    """How many pairs a threshold gives, and the share of their words that they drop."""

    pairs: int
    compression: float


def pair_statistics(trees: Mapping[str, Tree], threshold: float) -> PairStatistics:
    """Return the number and the compression of the paper's pairs at a threshold, without listing them."""
    pairs = long_words = short_words = 0
    for tree in trees.values():
        for cluster in clusters(tree, threshold):
            shortest, *others = [len(tree.words[leaf]) for leaf in cluster]
            pairs += len(others)
            long_words += sum(others)
            short_words += shortest * len(others)
    return PairStatistics(pairs, 1 - short_words / long_words if long_words else 0.0)


def auto_threshold(trees: Mapping[str, Tree]) -> int:
    """Return the smallest whole number that keeps 95% of the unclustered pairs and of their compression."""
    unclustered = pair_statistics(trees, math.inf)  # Each whole group is one cluster.
    threshold = 1
    while True:
        kept = pair_statistics(trees, threshold)
        enough_pairs = kept.pairs >= NEARLY_ALL * unclustered.pairs
        enough_compression = kept.compression >= NEARLY_ALL * unclustered.compression
        if enough_pairs and enough_compression:
            return threshold
        threshold += 1


# §5 Machine translation
#
# The translator is a noisy channel (Brown et al., 1993). It treats a long sentence as a padded version of a
# short one, and seeks the likeliest original: P(short | long) ∝ P(long | short) P(short).


def train_translation(
    pairs: pd.DataFrame, language: str = "ja", *, schedule: str = SCHEDULE, copy_prior: float = COPY_PRIOR
) -> alignment.TranslationModel:
    """Return P(long | short). The paper names GIZA++ and no model, so we take its usual IBM Model 4.

    `schedule` lists the simpler models that are trained on the way, with their iterations. `copy_prior` is
    ours: each word counts as having been translated as itself that many more times.
    """
    tokenize = tokenizer(language)
    short = [tokenize(text) for text in pairs["short"].tolist()]
    long = [tokenize(text) for text in pairs["long"].tolist()]
    return alignment.train_translation(short, long, schedule=schedule, copy_prior=copy_prior)


def train_language_model(
    groups: pd.DataFrame, language: str = "ja", *, order: int = 3
) -> language_model.LanguageModel:
    """Return P(short). Our choice is a trigram model of all sentences, counting an n-gram once a group."""
    tokenize = tokenizer(language)
    sentences = [tokenize(text) for text in groups["text"].tolist()]
    return language_model.train_language_model(sentences, order=order, groups=groups["group"].tolist())


def train_smt(
    pairs: pd.DataFrame,
    groups: pd.DataFrame,
    language: str = "ja",
    *,
    schedule: str = SCHEDULE,
    copy_prior: float = COPY_PRIOR,
) -> Channel:
    """Return the paper's system: a translation model of `pairs`, and a language model of `groups`."""
    translation = train_translation(pairs, language, schedule=schedule, copy_prior=copy_prior)
    fluency = train_language_model(groups, language)
    return build_channel(translation, fluency, copy_prior)


# §6 Results
#
# The paper does not describe its decoder. Ours is a beam search with two weights, which are set by us: one
# on the language model, and a length weight, a bonus for each output word, that sets the compression.
#
#     score = log P(long | short) + language weight × log P(short) + length weight × words of short

SMT_WEIGHTS = {"language": 0.5}

# Quoted from the paper. The glosses are ours.
FIGURE_1 = pd.DataFrame(
    {
        "gloss": [
            "Couldn't you lend me a racket?",
            "What kind of food would you like?",
            "I would like a little of everything.",
        ],
        "source": [
            "ラケットを貸してくれないでしょうか。",
            "どのような種類の料理がご希望でしょうか。",
            "全部少しずつもらいたいのですけど。",
        ],
        "Human": [
            "ラケットを貸し出してください。",
            "どんな料理が好きでしょうか。",
            "全部少しずつもらいたいのです。",
        ],
        "Baseline": ["ラケットをないでしょうか。", "料理でしょうか。", "たいのです。"],
        "SMT": [
            "ラケットを貸してください。",
            "どんな料理がいいでしょうか。",
            "少しレモネードがほしいのです。",
        ],
    }
)
COMPRESSION_BY_LENGTH = {6: 0.22, 9: 0.305}  # The paper's, for sources of six and of nine words


def compression(sources: Sequence[str], outputs: Sequence[str], language: str = "ja") -> float:
    """Return the share of words dropped, 1 − output words / source words, over all the sentences."""
    return 1 - count_words(outputs, language) / count_words(sources, language)


def calibrate_length(
    model: Model,
    sources: Sequence[str],
    target: float,
    language: str = "ja",
    *,
    weights: Weights = SMT_WEIGHTS,
    whole_range: bool = True,
) -> Calibration:
    """Return the compression that each of several length weights gives on `sources`.

    Most of the weights tried are near the one that gives `target`. Without `whole_range`, all are.
    """
    outputs_at = Searcher(model, language).outputs(sources)  # A function from weights to outputs

    def compression_at(length_weight: float) -> float:
        outputs = outputs_at({**weights, "length": length_weight})
        return compression(sources, outputs, language)

    return calibrate(compression_at, target, whole_range=whole_range)


def shorten_by(
    target: float,
    model: Model,
    sources: Sequence[str],
    language: str = "ja",
    *,
    weights: Weights = SMT_WEIGHTS,
) -> list[str]:
    """Return the best translation of each source, at the length weight that drops `target` of their words."""
    calibration = calibrate_length(model, sources, target, language, weights=weights, whole_range=False)
    outputs_at = Searcher(model, language).outputs(sources)
    return outputs_at({**weights, "length": calibration.weight_for(target)})


# §7 Evaluation: the baseline

BASELINE_WEIGHTS = {"language": 1.0}


@dataclass(frozen=True, eq=False)
class Deleter:
    """The baseline, after Knight and Marcu (2000): delete words so as to maximise word-bigram probability."""

    language_model: language_model.LanguageModel

    def options(self, source: Sequence[Word], fixed: Sequence[bool]) -> Options:
        """Return the choices among which the decoder searches: keep or drop each word.

        Ours: digits and the final mark are `fixed`. So "Go now ." has five choices: keep "Go", keep "now",
        keep ".", drop "Go" and drop "now".
        """
        words = [word.surface for word in source]
        keep = [(position, (word,)) for position, word in enumerate(words)]
        drop = [(position, ()) for position in range(len(words)) if not fixed[position]]
        choices: list[tuple[int, tuple[str, ...]]] = [*keep, *drop]
        return build_options(
            source=words,
            start=np.array([position for position, _ in choices]),
            covers=np.ones(len(choices), int),  # Each choice is about one source word.
            outputs=[output for _, output in choices],
            features={},  # Only the language model and the length weight score a choice.
            language_model=self.language_model,
        )


def train_baseline(groups: pd.DataFrame, language: str = "ja") -> Deleter:
    """Return the baseline, with a bigram model of all the sentences of `groups`."""
    return Deleter(train_language_model(groups, language, order=2))


# §7 Evaluation: Table 1
#
# A judge graded the adequacy of 100 outputs of each system, from 1 (none of the meaning) to 5 (all of it).

TABLE_1 = pd.DataFrame(
    {"compression": [0.32, 0.27, 0.36], "mean": [4.35, 3.37, 1.96], "sd": [1.34, 1.29, 1.25]},
    index=["Human", "SMT", "Baseline"],
)


def target_compression(system: str, human: float) -> float:
    """Return the compression that we set for "SMT" or "Baseline": Table 1's proportion of the human one.

    Where people drop 32%, as in the paper, that is 27% and 36%. On other corpora it scales with them.
    """
    in_paper = TABLE_1["compression"].to_dict()
    return in_paper[system] / in_paper["Human"] * human


def t_statistic(first: Mapping[str, float], second: Mapping[str, float], count: int = 100) -> float:
    """Return the T-test's t for two rows of Table 1, each the `mean` and `sd` of `count` grades."""
    standard_error = math.sqrt((first["sd"] ** 2 + second["sd"] ** 2) / count)
    return (first["mean"] - second["mean"]) / standard_error


# §8 Conclusion


def gap_closed(human: np.ndarray, smt: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    """Return how far SMT's adequacy is along the way from the baseline's (0) to the human's (1).

    The paper says that it is "much closer to the human's". Each argument is an array from `Bootstrap.mean`:
    a mean grade, then its resampled values. The result is NaN unless the human clearly beats the baseline.
    """
    gap = human - baseline
    if not estimate(gap).low > 0:
        return np.full(len(gap), np.nan)
    return (smt - baseline) / gap
