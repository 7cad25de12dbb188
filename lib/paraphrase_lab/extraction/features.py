"""What `measure="combined"` sees of a sentence pair: its words, its rivals, and the order around it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from paraphrase_lab.errors import InputError
from paraphrase_lab.extraction.order import link_log_odds
from paraphrase_lab.extraction.similarity import Vectors, bleu, count, tfidf, words

GROUPS = {
    "words": ["tfidf", "bleu"],
    "rare pieces": ["pieces"],
    "margins": ["better_margin", "worse_margin"],
    "voice": ["same_voice"],
    "overlap": ["overlap"],
    "neighbours": ["neighbours"],
    "paths": ["full_path", "full_path_odds", "skipping_path", "skipping_path_odds"],
}
FEATURES = [name for names in GROUPS.values() for name in names]
ORDER_FEATURES = [*GROUPS["overlap"], *GROUPS["neighbours"], *GROUPS["paths"]]
MAX_DOCUMENT_SENTENCES = 2000  # Every feature is a matrix over two whole documents.
_PERSONAL = {"i", "me", "my", "we", "you", "your"}


@dataclass(frozen=True)
class Documents:
    """Whole documents, encoded. Every field has an entry per sentence."""

    vectors: tuple[Vectors, ...]  # TF-IDF, BLEU, rare pieces
    document: np.ndarray
    lengths: np.ndarray
    personal: np.ndarray

    def __getitem__(self, rows: slice) -> "Documents":
        vectors = tuple(each[rows] for each in self.vectors)
        return Documents(vectors, self.document[rows], self.lengths[rows], self.personal[rows])

    def spans(self) -> list[slice]:
        edges = np.flatnonzero(np.diff(self.document, prepend=-1, append=-1))
        return [slice(start, stop) for start, stop in pairwise(edges)]


def encode_documents(sentences: pd.DataFrame) -> Documents:
    """`sentences` has each document's rows together and in order."""
    document, names = pd.factorize(sentences.document)
    if len(document) and (sizes := np.bincount(document)).max() > MAX_DOCUMENT_SENTENCES:
        raise InputError(
            f"{names[sizes.argmax()]} has more than MAX_DOCUMENT_SENTENCES ({MAX_DOCUMENT_SENTENCES:,}); "
            'divide it into chapters, or use another measure than "combined".'
        )
    tokens = [words(text) for text in sentences.text]
    vectors = tfidf(tokens), bleu(tokens), _rare_pieces(tokens, document)
    lengths = np.array([len(sentence) + 1 for sentence in tokens])  # The 1 stands for the full stop.
    return Documents(vectors, document, lengths, np.array([bool(_PERSONAL & set(s)) for s in tokens]))


def document_pairs(a: Documents, b: Documents) -> Iterator[tuple[slice, slice, np.ndarray]]:
    """For each document of `a` with each of `b`: their rows, and an array (a's, b's, FEATURES)."""
    similarities = [mine.against(theirs) for mine, theirs in zip(a.vectors, b.vectors, strict=True)]
    for rows, columns in product(a.spans(), b.spans()):
        cosine, ngrams, pieces = (matrix[rows, columns] for matrix in similarities)
        pieces = np.sqrt(pieces)
        standard = (pieces - pieces.mean()) / (pieces.std() + 0.05)
        full = link_log_odds(2 * (standard - 1), merge=1.0, skips=False)
        skipping = link_log_odds(standard - 0.5, merge=0.3, skips=True)
        by_row, by_column, around = margins(cosine), margins(cosine.T).T, np.pad(pieces, 1)
        features = {
            "tfidf": cosine,
            "bleu": ngrams,
            "pieces": pieces,
            "better_margin": np.maximum(by_row, by_column),
            "worse_margin": np.minimum(by_row, by_column),
            "same_voice": a.personal[rows, None] == b.personal[columns],
            "overlap": overlap(a.lengths[rows], b.lengths[columns]),
            "neighbours": around[:-2, :-2] + around[2:, 2:],
            "full_path": expit(full),
            "full_path_odds": full,
            "skipping_path": expit(skipping),
            "skipping_path_odds": skipping,
        }
        yield rows, columns, np.stack([features[name] for name in FEATURES], axis=-1)


def pair_features(sentences: pd.DataFrame, a: np.ndarray, b: np.ndarray) -> pd.DataFrame:
    """The features of row a[k] with row b[k]. Only the document pairs that these come from are worked out."""
    encoded, found = encode_documents(sentences), np.zeros((len(a), len(FEATURES)))
    spans = encoded.spans()
    pairs = pd.DataFrame({"a": encoded.document[a], "b": encoded.document[b]})
    documents = {number: encoded[spans[number]] for number in np.unique(pairs)}
    for (first, second), chosen in pairs.groupby(["a", "b"]).indices.items():
        [(_, _, features)] = document_pairs(documents[first], documents[second])
        found[chosen] = features[a[chosen] - spans[first].start, b[chosen] - spans[second].start]
    return pd.DataFrame(found, columns=FEATURES)


def margins(scores: np.ndarray) -> np.ndarray:
    """Each score less the best other score of its row."""
    second, best = np.sort(np.pad(scores, ((0, 0), (1, 0))), axis=1)[:, -2:].T[:, :, None]
    return scores - np.where(scores == best, second, best)


def overlap(lengths_a: np.ndarray, lengths_b: np.ndarray) -> np.ndarray:
    """Stretch both documents' words over 0 to 1: how far two sentences then overlap, or minus their gap."""
    a, b = (np.r_[0, np.cumsum(lengths)] / np.sum(lengths) for lengths in (lengths_a, lengths_b))
    return np.minimum.outer(a[1:], b[1:]) - np.maximum.outer(a[:-1], b[:-1])


def _rare_pieces(sentences: list[list[str]], document: np.ndarray) -> Vectors:
    """Σ IDF of the runs of 3 and 4 letters that two sentences share, each over √(its sentences in a × in b).

    "Fox" is rare in a book of fables, yet tells little between two tellings of a fable about a fox.
    """
    counts, vocabulary = count(sentences)
    spelling, _ = count(
        [[f" {w} "[i : i + n] for n in (3, 4) for i in range(len(w) + 3 - n)] for w in vocabulary]
    )
    row, piece = (counts @ spelling).sorted_indices().nonzero()
    idf = 1 + np.log((1 + len(sentences)) / (1 + np.bincount(piece)))
    at_home = pd.Series(row).groupby([document[row], piece]).transform("size").to_numpy()
    weighted = sparse.csr_array((np.sqrt(idf[piece] / at_home), (row, piece)), (len(sentences), len(idf)))
    return Vectors(weighted, weighted)
