"""Wang, Miwa, Tsuruoka and Chikayama's method: extract paraphrases with a document structure (DS) model.

Read it from top to bottom, with the paper beside it. The whole method is::

    distance = pair_distances(pairs, documents)                 # §2: how far apart two sentences stand
    psi = fit_density(match_distances(development), 0.1)        # §2: Figure 1, from the known matches
    similarity = vectors.against(vectors)                       # §3.2: vectors by tfidf, bleu or matrix_jcn
    scores = overall_similarity(similarity, psi(distance))      # §2: Equation 2
    threshold = best_threshold(development_scores, truth)       # §3.2: set on the gold standard of §3.3
    f1(test_truth, test_scores >= threshold)                    # §3.4: Figure 2
    extract(similarity, distance, psi, threshold)               # §4: the same on all candidates

`documents` has a row for each sentence: its `document`, its number `sentence` from 1, and its `text`.
`pairs` has a row for each labelled pair: `document_a`, `sentence_a`, `document_b`, `sentence_b`, its `label`,
its `distance`, and a column for each similarity. "Ours" marks a choice that the paper leaves open.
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
from paraphrase_lab.text.vectors import (
    Vectors,
    both_directions,
    count_terms,
    once_for_each_value,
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
    position_of = dict(zip(zip(documents.document, documents.sentence, strict=True), positions, strict=True))
    position_a = [position_of[a] for a in zip(pairs.document_a, pairs.sentence_a, strict=True)]
    position_b = [position_of[b] for b in zip(pairs.document_b, pairs.sentence_b, strict=True)]
    return relative_distance(position_a, position_b)


def fit_density(distances: np.ndarray, bandwidth: float) -> "Density":
    """Return ψ, the curve of Figure 1: a function from an array of relative distances to their weights.

    It is Parzen's kernel density estimate, ψ(x) = Σ K((Xᵢ − x) / h) / (n h). The Xᵢ are the n `distances`
    of known matches, h is the bandwidth, and K is the Gaussian kernel.
    """

    def psi(x: np.ndarray) -> np.ndarray:
        u = np.subtract.outer(x, distances) / bandwidth  # a row for each x, a column for each Xᵢ
        kernels = np.exp(-(u**2) / 2) / np.sqrt(2 * np.pi)
        return kernels.sum(axis=-1) / (len(distances) * bandwidth)

    return psi


def overall_similarity(similarity: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Return Equation 2's score for each pair: its weight ψ(RD) times its semantic similarity."""
    return weight * similarity


# §3.2 Three semantic similarities ---------------------------------------------------------------------------
# Each takes sentences as lists of words, and returns `Vectors(left, right)`: two matrices with a row for each
# sentence, such that similarity(i, j) = left[i] · right[j]. So one matrix product scores all the pairs.
# Each docstring gives the formula for one pair, and notebook 06 works it by hand.

SYSTEMS = ("tfidf", "bleu", "matrix_jcn")  # The three baselines of Figure 2
LONGEST_NGRAM = 4


def words(text: str, *, language: str = "en") -> list[str]:
    """Return the words that the similarities see. Ours: in lower case, and without punctuation."""
    whole = join_broken_words(text, language=language)
    spaced = " ".join(tokenize(whole, language=language))
    tokens = spaced.lower().replace("’", "'").split()
    return [token for token in tokens if token[0].isalnum()]


def tfidf(sentences: Sequence[list[str]], background: Sequence[list[str]] | None = None) -> Vectors:
    """Return vectors for the first system: "TF-IDF weighted word co-occurrence" (Jones, 1972).

    Ours: the similarity is the cosine of two sentences' word counts, each count times its word's IDF.
    IDF is counted in `background`, or else in the sentences themselves.
    """
    if background is None:
        counts, _ = count_terms(sentences)
        return weigh_by_idf(counts, counts)
    counts, _ = count_terms([*sentences, *background])
    return weigh_by_idf(counts[: len(sentences)], counts[len(sentences) :])


def weigh_by_idf(counts: sparse.csr_array, corpus: sparse.csr_array) -> Vectors:
    """Return unit vectors of counts × IDF. Ours: IDF is smoothed, as in scikit-learn."""
    sentences = corpus.shape[0]
    with_the_term = (corpus > 0).sum(axis=0)
    idf = 1 + np.log((1 + sentences) / (1 + with_the_term))
    unit = unit_length(counts @ sparse.diags_array(idf))
    return Vectors(unit, unit)


def bleu(sentences: Sequence[list[str]]) -> Vectors:
    """Return vectors for the second system: "the average 1-to-4-gram overlap" (Papineni et al., 2002).

    overlap(a, b) = the mean, over n = 1 to 4, of (n-grams of a that b also has) / (n-grams of a).
    Ours: the similarity is (overlap(a, b) + overlap(b, a)) / 2, and n stops at the shorter one's length.
    """
    has, share = [], []
    for n in range(1, LONGEST_NGRAM + 1):
        counts, _ = count_terms([ngrams(sentence, n) for sentence in sentences])
        has.append(counts)  # 1 for each n-gram of a sentence
        share.append(shares(counts))  # the same, over their number: share[a] · has[b] is one fraction above
    orders = np.clip([len(sentence) for sentence in sentences], 1, LONGEST_NGRAM)  # what the mean divides by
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
    words in WordNet. A word can match several others, so a score can pass 1.
    Ours: we read "the same threshold setting" as theirs, which sets a word similarity below 0.8 to 0. The
    threshold on sentences is then learned like the others'. Wang et al.'s own words, "the maximum matched
    score", suggest best matches in place of this sum; notebooks 06 and 08 show that reading as matchedJcn.
    """
    counts, vocabulary = count_terms(sentences)
    unit = unit_length(counts.sign())
    return Vectors(unit @ word_similarities(vocabulary), unit)


# §3.3 The gold standard -------------------------------------------------------------------------------------

EACH = 100  # pairs from each system's output, and from a random selection
SIZE = EACH * (len(SYSTEMS) + 1)
LABELS = ("paraphrase", "related", "unrelated")  # Categories 1, 2 and 3
TEST_SETS = {"T1": ("paraphrase", "related"), "T2": ("paraphrase",)}  # The labels that each accepts
# The column `fold` is DEVELOPMENT or TEST. With no development set, we cross-validate on folds 0, 1, ...
DEVELOPMENT = -1
TEST = 0


def sample_gold(rankings: Mapping[str, Iterable[Hashable]], each: int = EACH) -> pd.DataFrame:
    """Return the pairs to label, "without reduplication": a table of `pair`, `origin` and `half`.

    `rankings` maps each system to its best pairs, best first, and "random" to pairs in random order.
    A pair is given by an arbitrary identifier, such as a hash, so sorting the pairs shuffles them.
    """
    # Ours: the systems take turns, each taking its best pair that is still free. The random ones come last.
    turns = list(SYSTEMS) * each + ["random"] * each
    queues = {origin: iter(ranking) for origin, ranking in rankings.items()}
    origin_of: dict[Hashable, str] = {}
    for origin in turns:
        for pair in queues[origin]:
            if pair not in origin_of:
                origin_of[pair] = origin
                break

    # Ours: a random half of each origin's pairs are for development, and the rest for test.
    sample = pd.DataFrame(origin_of.items(), columns=["pair", "origin"])
    in_first_half = sample.groupby("origin").pair.rank(pct=True) <= 0.5
    return sample.assign(half=np.where(in_first_half, "development", "test"))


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


def learnable(pairs: pd.DataFrame) -> pd.DataFrame:
    """Return the pairs that a final model may learn from: the development set or, with none, every pair."""
    development = pairs[pairs.fold == DEVELOPMENT]
    return development if len(development) else pairs


# §3.4 Results -----------------------------------------------------------------------------------------------

MANY_TOPICS = 5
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
        weight = once_for_each_value(psi, pairs.distance)  # The same as psi(distance), but faster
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
    """Return the threshold for these development pairs. Ours: it is the one with the best F1."""
    matches = np.count_nonzero(truth)
    if matches == 0:
        raise TooSmall(
            "No development pair has an accepted label, so no threshold is best; label more pairs."
        )

    # Go down the scores, and count what a threshold at each would accept.
    at_each_score = pd.Series(np.asarray(truth, int)).groupby(np.asarray(scores))
    accepted = at_each_score.size().sort_index(ascending=False).cumsum()
    correct = at_each_score.sum().sort_index(ascending=False).cumsum()
    f1_at_each = 2 * correct / (matches + accepted)

    # Set it midway between the last score accepted and the first refused.
    last_accepted = float(f1_at_each.idxmax())
    refused = f1_at_each.index[f1_at_each.index < last_accepted]
    return float(last_accepted + refused.max()) / 2 if len(refused) else last_accepted


def evaluate(
    pairs: pd.DataFrame, system: System, test_set: str = "T1", *, best_threshold: Callable = best_threshold
) -> pd.DataFrame:
    """Return a row for each test pair: its `truth`, its `score`, and whether it is `predicted` to match.

    The curve and the `threshold` are learned on all the other pairs, where they reach `development_f1`.
    With the paper's gold standard there is one test fold, so the loop runs once.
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

    score = np.zeros(len(pairs))
    threshold = np.zeros(len(pairs))
    development_f1 = np.zeros(len(pairs))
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
    """Return resamples of the pairs, for intervals. These are ours; the paper gives none.

    Pairs that share a document rise and fall together, so the documents of both sides are resampled.
    Where there are five topics or more, whole topics are.
    """
    if "topic" in pairs and pairs.topic.nunique() >= MANY_TOPICS:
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
