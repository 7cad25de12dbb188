"""What `measure="combined"` sees of a sentence pair: its words, its rivals, and the order around it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from paraphrase_lab.errors import InputError
from paraphrase_lab.extraction.minilm import embed_with_chunks
from paraphrase_lab.extraction.order import link_log_odds, one_to_one_chances
from paraphrase_lab.extraction.similarity import Encoded, centred, cosines, letter_runs
from paraphrase_lab.text.broken_words import join_broken_words
from paraphrase_lab.text.vectors import Vectors
from paraphrase_lab.wang import bleu, tfidf, words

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
# What "combined_minilm" sees besides.
MINILM_GROUPS = {
    "MiniLM": ["minilm", "centred"],
    "MiniLM's margins": ["better_centred", "worse_centred", "better_joint", "worse_joint"],
    "margins in order": ["better_in_order", "worse_in_order"],
    "chunks in order": ["chunk_links", "better_covered", "worse_covered"],
}
MINILM_FEATURES = [name for names in MINILM_GROUPS.values() for name in names]
ALL_ORDER_FEATURES = [*ORDER_FEATURES, *MINILM_GROUPS["margins in order"], *MINILM_GROUPS["chunks in order"]]
MAX_DOCUMENT_SENTENCES = 2000  # Every feature is a matrix over two whole documents.
_PERSONAL = {"i", "me", "my", "we", "you", "your"}


@dataclass(frozen=True)
class Documents:
    """Whole documents, encoded. Every field has an entry per sentence."""

    vectors: tuple[Encoded, ...]  # TF-IDF, BLEU, rare pieces, and if asked for, MiniLM plain and centred
    document: np.ndarray
    lengths: np.ndarray
    personal: np.ndarray
    chunks: list[np.ndarray]  # Empty without MiniLM.

    def __getitem__(self, rows: slice) -> "Documents":
        vectors = tuple(each[rows] for each in self.vectors)
        return Documents(
            vectors, self.document[rows], self.lengths[rows], self.personal[rows], self.chunks[rows]
        )

    @property
    def edges(self) -> np.ndarray:
        """Return the row at which each document starts, and then the number of rows."""
        return np.flatnonzero(np.diff(self.document, prepend=-1, append=-1))

    def spans(self) -> list[slice]:
        return [slice(start, stop) for start, stop in pairwise(self.edges)]


def encode_documents(sentences: pd.DataFrame, *, minilm: bool = False, language: str = "en") -> Documents:
    """Return the documents, encoded. `sentences` has each document's rows together and in order."""
    if minilm and language != "en":
        raise InputError(f"MiniLM reads only English, and language is {language!r}; use 'combined'.")
    document, names = pd.factorize(sentences.document)
    if len(document) and (sizes := np.bincount(document)).max() > MAX_DOCUMENT_SENTENCES:
        raise InputError(
            f"{names[sizes.argmax()]} has more than MAX_DOCUMENT_SENTENCES ({MAX_DOCUMENT_SENTENCES:,}); "
            'divide it into chapters, or use another measure than "combined".'
        )
    tokens = [words(text, language=language) for text in sentences.text]
    embedded = embed_with_chunks([join_broken_words(text) for text in sentences.text]) if minilm else []
    meaning = _meaning(np.array([whole for whole, _ in embedded]), document) if minilm else ()
    vectors = tfidf(tokens), bleu(tokens), _rare_pieces(tokens, document), *meaning
    lengths = np.array([len(sentence) + 1 for sentence in tokens])  # The 1 stands for the full stop.
    personal = np.array([bool(_PERSONAL & set(sentence)) for sentence in tokens])
    return Documents(vectors, document, lengths, personal, [chunks for _, chunks in embedded])


def block_features(a: Documents, b: Documents) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each feature's name and its matrix of a's sentences × b's.

    Those of order come last, as they take longest. A cell depends on its own two documents only.
    """
    cosine, ngrams, pieces, *meaning = (x.against(y) for x, y in zip(a.vectors, b.vectors, strict=True))
    pieces = np.sqrt(pieces)
    yield from {"tfidf": cosine, "bleu": ngrams, "pieces": pieces}.items()
    yield from zip(GROUPS["margins"], _both_margins(cosine, a, b), strict=True)
    yield "same_voice", a.personal[:, None] == b.personal
    standard = _standardised(pieces, a, b)
    if meaning:
        yield from zip(MINILM_GROUPS["MiniLM"], meaning, strict=True)
        joint = standard + _standardised(meaning[1], a, b)
        rivals = *_both_margins(meaning[1], a, b), *_both_margins(joint, a, b)
        yield from zip(MINILM_GROUPS["MiniLM's margins"], rivals, strict=True)
    yield "overlap", _overlap(a, b)
    yield "neighbours", _neighbours(pieces, a, b)
    full = link_log_odds(2 * (standard - 1), merge=1.0, skips=False, edges=(a.edges, b.edges))
    skipping = link_log_odds(standard - 0.5, merge=0.3, skips=True, edges=(a.edges, b.edges))
    yield from zip(GROUPS["paths"], (expit(full), full, expit(skipping), skipping), strict=True)
    if meaning:
        in_order = _both_margins(joint + (full + skipping) / 2, a, b)
        yield from zip(MINILM_GROUPS["margins in order"], in_order, strict=True)
        links = _chunk_links(a, b)
        covered = links / _counts(a.chunks)[:, None], links / _counts(b.chunks)
        chunks = np.log(links + 0.01), np.maximum(*covered), np.minimum(*covered)
        yield from zip(MINILM_GROUPS["chunks in order"], chunks, strict=True)


def pair_features(
    sentences: pd.DataFrame, a: np.ndarray, b: np.ndarray, *, minilm: bool = False, language: str = "en"
) -> pd.DataFrame:
    """Return the features of each pair of rows a[k] and b[k], with a column for each feature."""
    encoded = encode_documents(sentences, minilm=minilm, language=language)
    found = {name: np.zeros(len(a)) for name in (FEATURES + MINILM_FEATURES if minilm else FEATURES)}
    spans = encoded.spans()
    pairs = pd.DataFrame({"a": encoded.document[a], "b": encoded.document[b]})
    documents = {number: encoded[spans[number]] for number in np.unique(pairs)}
    for (first, second), chosen in pairs.groupby(["a", "b"]).indices.items():
        for name, matrix in block_features(documents[first], documents[second]):
            found[name][chosen] = matrix[a[chosen] - spans[first].start, b[chosen] - spans[second].start]
    return pd.DataFrame(found)


def margins(scores: np.ndarray, edges: np.ndarray | None = None) -> np.ndarray:
    """Return each score minus the best other score of its row, or of its part between two `edges`."""
    edges = np.array([0, scores.shape[1]]) if edges is None else edges
    best = _per_document(np.maximum, scores, edges).clip(0)
    is_best = scores == best
    is_best &= _per_document(np.add, is_best, edges) == 1
    runner_up = _per_document(np.maximum, np.where(is_best, 0, scores), edges)
    return scores - np.where(is_best, runner_up, best)


def _overlap(a: Documents, b: Documents) -> np.ndarray:
    """Return two sentences' overlap, or minus their gap, when each document's words span 0 to 1."""

    def stretched(each: Documents) -> np.ndarray:
        cuts = [np.r_[0, np.cumsum(each.lengths[span])] / np.sum(each.lengths[span]) for span in each.spans()]
        return np.hstack([[shares[:-1], shares[1:]] for shares in cuts])

    (start_a, end_a), (start_b, end_b) = stretched(a), stretched(b)
    return np.minimum.outer(end_a, end_b) - np.maximum.outer(start_a, start_b)


def _per_document(operation: np.ufunc, values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Return, in each cell, the sum or the maximum over its document's part of the row."""
    return operation.reduceat(values, edges[:-1], axis=1).repeat(np.diff(edges), axis=1)


def _both_margins(scores: np.ndarray, a: Documents, b: Documents) -> tuple[np.ndarray, np.ndarray]:
    by_row, by_column = margins(scores, b.edges), margins(scores.T, a.edges).T
    return np.maximum(by_row, by_column), np.minimum(by_row, by_column)


def _standardised(scores: np.ndarray, a: Documents, b: Documents) -> np.ndarray:
    sizes = np.outer(*(np.diff(each.edges).repeat(np.diff(each.edges)) for each in (a, b)))

    def mean(values: np.ndarray) -> np.ndarray:
        return _per_document(np.add, _per_document(np.add, values, b.edges).T, a.edges).T / sizes

    centred = scores - mean(scores)
    return centred / (np.sqrt(mean(centred**2)) + 0.05)


def _neighbours(scores: np.ndarray, a: Documents, b: Documents) -> np.ndarray:
    """Return the score of the two sentences before, plus that of the two after."""
    goes_on = np.outer(np.diff(a.document) == 0, np.diff(b.document) == 0)
    before = np.where(goes_on, scores[:-1, :-1], 0)
    after = np.where(goes_on, scores[1:, 1:], 0)
    return np.pad(before, (1, 0)) + np.pad(after, (0, 1))


def _meaning(vectors: np.ndarray, document: np.ndarray) -> tuple[Encoded, Encoded]:
    """Return MiniLM's vectors, and the same minus their document's mean, which is its subject."""
    documents = np.split(vectors, np.flatnonzero(np.diff(document)) + 1)
    return cosines(vectors), cosines(np.vstack([centred(each, each) for each in documents]))


def _chunk_links(a: Documents, b: Documents) -> np.ndarray:
    """Return the expected number of links between two sentences' chunks, aligned one to one in order.

    Retellers put their full stops in different places. Chunks can match across a split or a merge.
    """
    rows, columns = ([_centred_chunks(each.chunks[span]) for span in each.spans()] for each in (a, b))

    def links(x: tuple[Encoded, np.ndarray], y: tuple[Encoded, np.ndarray]) -> np.ndarray:
        chances = one_to_one_chances(np.exp(8 * x[0].against(y[0]) - 1.5))
        return np.add.reduceat(np.add.reduceat(chances, x[1]), y[1], axis=1)

    return np.block([[links(x, y) for y in columns] for x in rows])


def _centred_chunks(chunks: list[np.ndarray]) -> tuple[Encoded, np.ndarray]:
    """Return one document's chunks minus their mean, and where each sentence's chunks start."""
    vectors, counts = np.vstack(chunks, dtype=float), _counts(chunks)
    return cosines(centred(vectors, vectors)), np.cumsum(counts) - counts


def _counts(chunks: list[np.ndarray]) -> np.ndarray:
    return np.array([len(sentence) for sentence in chunks])


def _rare_pieces(sentences: list[list[str]], document: np.ndarray) -> Vectors:
    """Return vectors whose product sums the IDF of the runs of 3 and 4 letters that two sentences share.

    Each IDF is divided by √(sentences of a with the run × sentences of b with it).
    "Fox" is rare in a book of fables, yet tells little between two tellings of a fable about a fox.
    """
    row, piece = letter_runs(sentences, (3, 4)).nonzero()
    idf = 1 + np.log((1 + len(sentences)) / (1 + np.bincount(piece)))
    at_home = pd.Series(row).groupby([document[row], piece]).transform("size").to_numpy()
    weighted = sparse.csr_array((np.sqrt(idf[piece] / at_home), (row, piece)), (len(sentences), len(idf)))
    return Vectors(weighted, weighted)
