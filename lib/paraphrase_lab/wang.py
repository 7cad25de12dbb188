"""Wang, Miwa, Tsuruoka and Chikayama: paraphrase extraction with a document structure (DS) model.

This is the paper's method, in its order, and it is the code that runs. Two sentences are likelier to be
paraphrases if they stand at like positions in their documents. So learn how far apart known paraphrases
stand (§2), multiply a semantic similarity (§3.2) by that density, test the product on a gold standard
(§3.3, §3.4), and extract the pairs that score high enough (§4).

Two tables recur. `documents` has a row for each sentence: its `document`, its number `sentence` from 1, and
its `text`. `pairs` has a row for each labelled pair: `document_a`, `sentence_a` and `text_a`, the same for b,
its `topic`, `label`, relative `distance` and `fold`, and a column for each similarity, such as `tfidf`.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from paraphrase_lab.errors import TooSmall
from paraphrase_lab.estimates import Bootstrap
from paraphrase_lab.text.broken_words import join_broken_words
from paraphrase_lab.text.digest import sentence_digest
from paraphrase_lab.text.vectors import (
    Vectors,
    best_of_rows,
    both_directions,
    count_terms,
    shares,
    unit_length,
)
from paraphrase_lab.text.wordnet import word_similarities
from paraphrase_lab.text.words import tokenize

# A variant replaces one or more of these functions. Copy one into a file, change it, and give it to
# notebook 08 as `variants`.
STEPS = ("normalized_positions", "fit_density", "overall_similarity")


# §2 The document structure model ----------------------------------------------------------------------------

BANDWIDTH = 0.1
Density = Callable[[np.ndarray], np.ndarray]


def normalized_positions(sentences: list[str]) -> np.ndarray:
    """Return the normalized position, in (0, 1], of each of one document's sentences.

    NP(s) = index of s / number of sentences in the document.
    """
    indices = np.arange(1, len(sentences) + 1)
    return indices / len(sentences)


def sentence_positions(
    documents: pd.DataFrame, *, normalized_positions: Callable = normalized_positions
) -> np.ndarray:
    """Return the normalized position of each row of `documents`."""
    numbers = documents["sentence"].to_numpy(int)
    texts = documents["text"].to_numpy(object)
    positions = np.zeros(len(documents))
    for rows in documents.groupby("document").indices.values():
        indices = numbers[rows] - 1
        sentences = np.full(indices.max() + 1, "", object)  # A number that is skipped keeps its place.
        sentences[indices] = texts[rows]
        positions[rows] = np.take(normalized_positions(sentences.tolist()), indices)
    return positions


def relative_distance(position_a: ArrayLike, position_b: ArrayLike) -> np.ndarray:
    """Return RD = abs(np1 − np2), the relative distance between two normalized positions."""
    return np.abs(np.subtract(position_a, position_b))


def pair_distances(
    pairs: pd.DataFrame, documents: pd.DataFrame, *, normalized_positions: Callable = normalized_positions
) -> np.ndarray:
    """Return the relative distance of each row of `pairs`."""
    positions = sentence_positions(documents, normalized_positions=normalized_positions)
    sentences = documents[["document", "sentence"]].assign(position=positions)
    position_a = pairs[["document_a", "sentence_a"]].merge(sentences.add_suffix("_a"), how="left").position_a
    position_b = pairs[["document_b", "sentence_b"]].merge(sentences.add_suffix("_b"), how="left").position_b
    return relative_distance(position_a.to_numpy(), position_b.to_numpy())


def fit_density(distances: np.ndarray, bandwidth: float) -> "Density":
    """Return ψ, the curve of Figure 1: a function from an array of relative distances to their weights.

    It is Parzen's kernel density estimate, ψ(x) = Σ K((Xᵢ − x) / h) / (n h). The Xᵢ are the n `distances`
    of known matches, h is the bandwidth, and K(u) = exp(−u² / 2) / √(2π) is the Gaussian kernel.
    """
    # Documents have few lengths, so distances repeat. Each distinct one is worked out once.
    centres, counts = np.unique(distances, return_counts=True)
    scale = len(distances) * bandwidth * np.sqrt(2 * np.pi)

    def psi(x: np.ndarray) -> np.ndarray:
        points, point_of_x = np.unique(x, return_inverse=True)
        batches = 1 + len(points) * len(centres) // 30_000  # Small batches save memory.
        sums = []
        for batch in np.array_split(points, batches):
            gaps = centres - batch[:, None]  # Xᵢ − x, with a row for each x
            kernels = np.exp(-0.5 / bandwidth**2 * gaps**2)
            sums.append((counts * kernels).sum(axis=1))
        heights = np.concatenate(sums) / scale
        return heights[point_of_x]

    return psi


def overall_similarity(similarity: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Return Equation 2's score for each pair: its weight ψ(RD) times its semantic similarity."""
    return weight * similarity


# §3.2 Three semantic similarities ---------------------------------------------------------------------------
# Each takes sentences as lists of words, and returns them as vectors whose dot product is the similarity.
# So one matrix product scores all pairs: `vectors.against(vectors)`.

SYSTEMS = ("tfidf", "bleu", "matrix_jcn")  # The three baselines of Figure 2
MEASURES = (*SYSTEMS, "matched_jcn")
LONGEST_NGRAM = 4


def words(text: str, *, language: str = "en") -> list[str]:
    """Return the words that the similarities see: in lower case, and without punctuation."""
    whole = join_broken_words(text, language=language)
    spaced = " ".join(tokenize(whole, language=language))
    tokens = spaced.lower().replace("’", "'").split()
    return [token for token in tokens if token[0].isalnum()]


def tfidf(sentences: Sequence[list[str]], background: Sequence[list[str]] | None = None) -> Vectors:
    """Return vectors for the first system: the cosine of word counts weighted by IDF (Jones, 1972).

    IDF is counted in `background`, or else in the sentences themselves.
    """
    if background is None:
        counts, _ = count_terms(sentences)
        return weigh_by_idf(counts, counts)
    counts, _ = count_terms([*sentences, *background])
    return weigh_by_idf(counts[: len(sentences)], counts[len(sentences) :])


def weigh_by_idf(counts: sparse.csr_array, corpus: sparse.csr_array) -> Vectors:
    """Return unit vectors of counts × IDF, with IDF = 1 + ln((1 + sentences) / (1 + those with the term))."""
    sentences = corpus.shape[0]
    with_the_term = (corpus > 0).sum(axis=0)
    idf = 1 + np.log((1 + sentences) / (1 + with_the_term))
    unit = unit_length(counts @ sparse.diags_array(idf))
    return Vectors(unit, unit)


def bleu(sentences: Sequence[list[str]]) -> Vectors:
    """Return vectors for the second system: "the average 1-to-4-gram overlap" (Papineni et al., 2002).

    The overlap is the share of one sentence's n-grams that the other has. Neither sentence is the original,
    so we average both directions. A sentence of three words has only three orders of n-gram to average.
    """
    has, share = [], []
    for n in range(1, LONGEST_NGRAM + 1):
        counts, _ = count_terms([ngrams(sentence, n) for sentence in sentences])
        has.append(counts)
        share.append(shares(counts))
    orders = np.clip([len(sentence) for sentence in sentences], 1, LONGEST_NGRAM)
    return both_directions(sparse.hstack(share), sparse.hstack(has), orders=orders)


def ngrams(sentence: list[str], n: int) -> list[str]:
    """Return the runs of n words. A repeat is numbered, so a second "the" matches only a second "the"."""
    shifted = [sentence[start:] for start in range(n)]
    runs = list(map(" ".join, zip(*shifted, strict=False)))
    if len(set(runs)) == len(runs):
        return runs
    numbered = []
    for run, times in Counter(runs).items():
        numbered.append(run)
        numbered.extend(f"{run} #{repeat}" for repeat in range(1, times))
    return numbered


def matrix_jcn(sentences: Sequence[list[str]]) -> Vectors:
    """Return vectors for the third system, Fernando and Stevenson's (2008): a W bᵀ / (‖a‖ ‖b‖).

    a and b mark the words that each sentence has. W holds the Jiang-Conrath (Jcn) similarity of each two
    words in WordNet, or 0 if that is below 0.8. A word can match several others, so a score can pass 1.
    """
    counts, vocabulary = count_terms(sentences)
    unit = unit_length(counts.sign())
    return Vectors(unit @ word_similarities(vocabulary), unit)


def matched_jcn(sentences: Sequence[list[str]]) -> Vectors:
    """Return vectors for the third system as Wang et al. word it, "the maximum matched score of the matrix".

    Each distinct word takes its best match in the other sentence. We average the words and both directions.
    """
    counts, vocabulary = count_terms(sentences)
    has = counts.sign()
    best_match = best_of_rows(has, word_similarities(vocabulary))
    return both_directions(shares(has), best_match)


# §3.3 The gold standard -------------------------------------------------------------------------------------

EACH = 100  # pairs from each system's output, and from a random selection
SIZE = EACH * (len(SYSTEMS) + 1)
MAX_EACH = 366  # A larger sample, of up to about 1,200 pairs, goes further down the systems' rankings.
LABELS = ("paraphrase", "related", "unrelated")  # Categories 1, 2 and 3
TEST_SETS = {"T1": ("paraphrase", "related"), "T2": ("paraphrase",)}  # The labels that each accepts
DEVELOPMENT = -1  # The `fold` of a pair that is only ever learned from
FOLDS = 5


def sample_gold(rankings: Mapping[str, Iterable[Hashable]], each: int = EACH) -> pd.DataFrame:
    """Return the pairs to label, "without reduplication": each one's `key`, `origin` and `half`.

    `rankings` has the keys of each system's best pairs, best first, and of "random" pairs. A key must say
    nothing about its pair, since the lower keys of each hundred go to development and the rest to test.
    """
    # The systems take turns, so that none gets all the pairs that they share. A larger `each` adds turns.
    turns = list(SYSTEMS) * EACH + ["random"] * EACH + list(SYSTEMS) * (MAX_EACH - EACH)
    queues = {origin: iter(ranking) for origin, ranking in rankings.items()}
    taken: dict[Hashable, str] = {}
    for origin in turns:
        for key in queues[origin]:
            if key not in taken:
                taken[key] = origin
                break

    sample = pd.DataFrame(taken.items(), columns=["key", "origin"])
    rank = sample.groupby("origin").cumcount()
    hundreds = sample.groupby(["origin", rank // EACH])
    sample["half"] = np.where(hundreds.key.rank(pct=True) <= 0.5, "development", "test")
    wanted = (rank < each) | (sample.origin == "random")
    return sample[wanted].reset_index(drop=True)


def is_match(pairs: pd.DataFrame, test_set: str = "T1") -> np.ndarray:
    """Return whether the test set accepts each pair's label."""
    return pairs.label.isin(TEST_SETS[test_set]).to_numpy()


def match_distances(pairs: pd.DataFrame) -> np.ndarray:
    """Return the samples that ψ is estimated from: the relative distances of paraphrases and related pairs.

    The paper finds "78 samples out of 200". It has only 53 paraphrases in all, so related pairs must count.
    """
    distances = pairs.distance.to_numpy()[is_match(pairs, "T1")]
    if len(distances) == 0:
        raise TooSmall(
            "No development pair is a paraphrase or related, so there is no curve; label more pairs."
        )
    return distances


def assign_folds(pairs: pd.DataFrame) -> np.ndarray:
    """Return each pair's fold: DEVELOPMENT, or the number of the fold in which it is tested.

    The paper's sample has a development half and one test fold. Other labels may come with no halves.
    Over many topics they get five folds, each tested with what the other four taught. Else they are halved.
    """
    halves = pairs.get("half", pd.Series(dtype=str))
    if "test" in set(halves):
        return np.where(halves == "test", 0, DEVELOPMENT)
    if "development" in set(halves):
        return np.where(halves == "development", DEVELOPMENT, 0)
    if pairs.topic.nunique() >= FOLDS:
        return deal(pairs.topic, FOLDS)
    texts = pairs.text_a + pairs.text_b
    half = texts.groupby(pairs.label).transform(deal, 2)
    return np.where(half == 1, 0, DEVELOPMENT)


def deal(names: pd.Series, groups: int) -> np.ndarray:
    """Return a group number for each name, dealt like shuffled cards. Equal names stay together."""
    digests = names.astype(str).map(sentence_digest)
    order, _ = pd.factorize(digests, sort=True)
    return order % groups


def learnable(pairs: pd.DataFrame) -> pd.DataFrame:
    """Return the pairs that a final model may learn from: the development set or, with none, every pair."""
    development = pairs[pairs.fold == DEVELOPMENT]
    return development if len(development) else pairs


# §3.4 Results -----------------------------------------------------------------------------------------------

# A system scores all the pairs. It may read the labels only of those that are marked as known.
System = Callable[[pd.DataFrame, np.ndarray], np.ndarray]


def alone(measure: str) -> System:
    """Return a baseline system, whose score is the similarity in the column `measure`."""

    def system(pairs: pd.DataFrame, known: np.ndarray) -> np.ndarray:
        return pairs[measure].to_numpy()

    return system


def with_ds(
    measure: str,
    bandwidth: float = BANDWIDTH,
    *,
    fit_density: Callable = fit_density,
    overall_similarity: Callable = overall_similarity,
) -> System:
    """Return the same system with the DS model, a red column of Figure 2."""

    def system(pairs: pd.DataFrame, known: np.ndarray) -> np.ndarray:
        psi = fit_density(match_distances(pairs[known]), bandwidth)
        weight = psi(pairs.distance.to_numpy(copy=True))
        return overall_similarity(pairs[measure].to_numpy(copy=True), weight)

    return system


def f1(truth: ArrayLike, predicted: ArrayLike) -> float:
    """Return the harmonic mean of precision and recall: 2 × matches accepted / (matches + pairs accepted)."""
    correct = np.count_nonzero(np.logical_and(truth, predicted))
    if correct == 0:
        return 0.0
    return 2 * correct / (np.count_nonzero(truth) + np.count_nonzero(predicted))


def accuracy(truth: ArrayLike, predicted: ArrayLike) -> float:
    """Return the share of the pairs that are rightly accepted or rightly refused."""
    return float(np.mean(np.equal(truth, predicted)))


def best_threshold(scores: ArrayLike, truth: ArrayLike) -> float:
    """Return the threshold with the best F1, midway between the last score accepted and the next."""
    matches = np.count_nonzero(truth)
    if matches == 0:
        raise TooSmall(
            "No development pair has an accepted label, so no threshold is best; label more pairs."
        )

    # Go down the distinct scores, and count what a threshold at each would accept.
    negated, rank = np.unique(np.negative(scores), return_inverse=True)
    descending = -negated
    accepted = np.bincount(rank).cumsum()
    correct = np.bincount(rank, weights=np.asarray(truth)).cumsum()
    f1_at_each = 2 * correct / (matches + accepted)

    last_accepted = int(f1_at_each.argmax())
    first_refused = min(last_accepted + 1, len(descending) - 1)
    return float(descending[last_accepted] + descending[first_refused]) / 2


def evaluate(
    pairs: pd.DataFrame, system: System, test_set: str = "T1", *, best_threshold: Callable = best_threshold
) -> pd.DataFrame:
    """Return a row for each test pair: its `truth`, its `score`, and whether it is `predicted` to match.

    The curve and the `threshold` come from the pairs outside its fold, on which they had `development_f1`.
    """
    truth = is_match(pairs, test_set)
    folds = pairs.fold.to_numpy()
    tested = folds != DEVELOPMENT
    if not truth[tested].any():
        raise TooSmall(f"No test pair counts as a match in {test_set}, so there is no F1; label more pairs.")
    if truth[tested].all():
        raise TooSmall(
            f"Every test pair is a match in {test_set}, so none can be refused; label unrelated ones."
        )

    score, threshold, development_f1 = np.zeros((3, len(pairs)))
    for fold in np.unique(folds[tested]):
        held_out = folds == fold
        known = ~held_out
        scores = np.asarray(system(pairs, known))
        learned = best_threshold(scores[known], truth[known])
        score[held_out] = scores[held_out]
        threshold[held_out] = learned
        development_f1[held_out] = f1(truth[known], scores[known] >= learned)

    outcome = pd.DataFrame({"truth": truth, "score": score, "predicted": score >= threshold}, pairs.index)
    return outcome.assign(threshold=threshold, development_f1=development_f1)[tested]


def bootstrap(pairs: pd.DataFrame, seed: int = 0) -> Bootstrap:
    """Return resamples of the pairs, for the intervals that the paper does not give.

    Pairs that share a document rise and fall together, so the documents of both sides are resampled.
    Where there are five topics or more, whole topics are.
    """
    if "topic" in pairs and pairs.topic.nunique() >= FOLDS:
        return Bootstrap(pairs.topic, seed)
    return Bootstrap(pairs.document_a, seed, second_units=pairs.document_b)


# §4 Extraction ----------------------------------------------------------------------------------------------

PAPER_CANDIDATES = 4_593_855
PAPER_EXTRACTED = 51_680  # by matrixJcn with DS


def extract(
    similarity: np.ndarray, distance: np.ndarray, psi: Density, threshold: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of the candidate pairs that reach the threshold by Equation 2, and their scores.

    `similarity` and `distance` have an entry for each candidate. `Extractor` passes one block at a time.
    """
    scores = overall_similarity(similarity, psi(distance))
    extracted = np.flatnonzero(scores >= threshold)
    return extracted, scores[extracted]
