"""Versions of one text, such as translations: telling them from essays, and pairing their sentences."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from paraphrase_lab import wang
from paraphrase_lab.errors import InputError
from paraphrase_lab.extraction.candidates import Candidates, Ranking
from paraphrase_lab.extraction.folds import deal
from paraphrase_lab.extraction.similarity import Encoded
from paraphrase_lab.progress import progress

# The overlap of two documents is the share of the shorter one's sentences that have a close partner.
# On average it is about 0.1 between two essays, 0.2 with the closest of many, 0.4 between retold fables
# and 0.9 between rewrites. Within these bounds the texts are in doubt.
DOUBT_AMONG_FEW = (0.2, 0.35)
DOUBT_AMONG_MORE = (0.3, 0.5)
VERSIONS = 0.4  # Two documents that overlap so much are paired, even if each has a closer one.
FEW_DOCUMENTS = 3
MANY_DOCUMENTS = 10
FEWEST_WORDS = 4  # Shorter sentences match by chance,
FEWEST_SENTENCES = 3  # and so do shorter documents.
DOCUMENTS_TESTED = 40
_SCORES_AT_ONCE = 2_000_000


def are_versions(candidates: Candidates, encoded: Encoded, floor: float, language: str) -> bool:
    """Return whether the documents are versions of each other. Where that is not clear, raise an error."""
    table = candidates.sentences
    telling = table.loc[[len(wang.words(text, language=language)) >= FEWEST_WORDS for text in table.text]]
    telling = telling[telling.groupby("document").document.transform("size") >= FEWEST_SENTENCES]
    comparisons = []
    if telling.document.nunique() >= table.document.nunique() / 2:
        comparisons = list(_comparisons(telling, DOCUMENTS_TESTED))
    if not comparisons and (table.topic.nunique() < 2 or len(candidates) == 0):
        return False  # Short answers to one question

    evidence, partners = [], []
    for rows, columns in comparisons:
        links = _mutual_partners(candidates, encoded, rows, columns)
        close = links[links.score >= floor]
        close = close[close.document.duplicated(keep=False)]  # Any two documents may share one sentence.
        overlaps = _overlaps(table, close, rows, columns)
        partners.append(len(overlaps))
        if len(overlaps) < MANY_DOCUMENTS:
            evidence.append(overlaps.max())
        else:
            # Among many essays one is always close. A version stands out, unless most are versions.
            evidence.append(max(overlaps.max() - overlaps.quantile(0.9), overlaps.median()))

    if evidence:
        low, high = DOUBT_AMONG_FEW if np.median(partners) <= FEW_DOCUMENTS else DOUBT_AMONG_MORE
        if np.mean(evidence) >= high:
            return True
        if np.mean(evidence) < low:
            return False
    raise InputError(
        "These documents may or may not be versions of one text; set parallel to True for rewrites, "
        "translations or drafts, or to False for texts that were written independently."
    )


def best_partners(candidates: Candidates, encoded: Encoded, floor: float) -> Ranking:
    """Return each sentence with its best partner in each other document, where the choice is mutual.

    Where no topics say which documents belong together, those that overlap little are not paired.
    """
    table = candidates.sentences
    found = [pd.DataFrame({"a": np.zeros(0, int), "b": np.zeros(0, int), "score": np.zeros(0)})]
    for rows, columns in progress(_comparisons(table), "Documents", table.document.nunique()):
        links = _mutual_partners(candidates, encoded, rows, columns)
        if table.topic[rows[0]] == "":
            overlaps = _overlaps(table, links[links.score >= floor], rows, columns)
            versions = overlaps.index[overlaps >= min(VERSIONS, overlaps.max() / 2)]
            links = links[links.document.isin(versions)]
        a, b = np.sort([links.row, links.column], axis=0)
        found.append(pd.DataFrame({"a": a, "b": b, "score": links.score}))
    pairs = pd.concat(found).drop_duplicates(["a", "b"])  # Each is found from both of its documents.
    pairs = pairs.sort_values(["score", "a", "b"], ascending=[False, True, True])
    return pairs.a.to_numpy(), pairs.b.to_numpy(), pairs.score.to_numpy()


def _comparisons(table: pd.DataFrame, most: int | None = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield each document's rows, and the rows that they are candidates with. `most` takes a random few."""
    documents = table.groupby("document").groups
    topics = table.groupby("topic").groups
    sides, _ = pd.factorize(table.side.where(table.side != "", table.document))
    side_of_row = pd.Series(sides, table.index)
    names = pd.Series(list(documents), dtype=str)
    yielded = 0
    for name in names.iloc[np.argsort(deal(names, max(1, len(names))), kind="stable")]:
        rows = documents[name].to_numpy()
        topic = topics[table.topic[rows[0]]].to_numpy()
        columns = topic[side_of_row[topic].to_numpy() != side_of_row[rows[0]]]
        if len(columns):
            yield rows, columns
            yielded += 1
        if yielded == most:
            return


def _mutual_partners(
    candidates: Candidates, encoded: Encoded, rows: np.ndarray, columns: np.ndarray
) -> pd.DataFrame:
    """Return the `row`, `column`, `score` and other `document` of one document's mutual best partners."""
    document, names = pd.factorize(candidates.sentences.document.iloc[columns])
    starts = np.flatnonzero(np.diff(document, prepend=-1))
    others = encoded[columns]
    links = []
    for piece in np.array_split(rows, min(len(rows), 1 + len(rows) * len(columns) // _SCORES_AT_ONCE)):
        scores = encoded[piece].against(others)
        # A sentence that occurs twice ties with itself. The nearer position wins.
        distances = wang.relative_distance(candidates.positions[piece, None], candidates.positions[columns])
        merits = scores - 1e-9 * distances
        best_in_document = np.maximum.reduceat(merits, starts, axis=1)
        i, j = merits.argmax(axis=0), np.arange(len(columns))
        is_mutual = merits[i, j] == best_in_document[i, document]
        links.append((merits[i, j], piece[i], scores[i, j], is_mutual))

    # Each column has now chosen a row in each piece. Keep its best.
    merit, row, score, is_mutual = (np.array(each) for each in zip(*links, strict=True))
    best = merit.argmax(axis=0), np.arange(len(columns))
    chosen = {"row": row[best], "column": columns, "score": score[best], "document": names[document]}
    return pd.DataFrame(chosen)[is_mutual[best]]


def _overlaps(table: pd.DataFrame, close: pd.DataFrame, rows: np.ndarray, columns: np.ndarray) -> pd.Series:
    """Return one document's overlap with each of the others, given its `close` links."""
    lengths = table.document.iloc[columns].value_counts()
    counts = close.document.value_counts().reindex(lengths.index, fill_value=0)
    return counts / lengths.clip(upper=len(rows)).clip(lower=FEWEST_SENTENCES)
