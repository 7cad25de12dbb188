"""Candidate pairs: sentences of different documents of one topic, and of different sides where given."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from numbers import Integral

import numpy as np
import pandas as pd

from paraphrase_lab.errors import InputError
from paraphrase_lab.progress import progress
from paraphrase_lab.wang import relative_distance

PAIR = ["document_a", "sentence_a", "document_b", "sentence_b"]
BLOCK_SIZE = 1000
Ranking = tuple[np.ndarray, np.ndarray, np.ndarray]  # Each pair's two rows, and its score.


def require_columns(name: str, table: pd.DataFrame, columns: list[str], remedy: str) -> None:
    if not isinstance(table, pd.DataFrame) or not set(columns) <= set(table.columns):
        raise InputError(f"{name} must be a table with the columns {', '.join(columns)}; {remedy}.")


def check_top(top: object) -> None:
    if isinstance(top, bool) or not isinstance(top, Integral) or top < 1:
        raise InputError(f"top is {top!r}; give a whole number of pairs, such as 200.")


class Leaders:
    """A running top-k list: it gathers scored pairs, and forgets those that cannot be among the best."""

    def __init__(self, top: int | None, least: float = -np.inf) -> None:
        self.top, self.least, self.count = top, least, 0
        self._parts: list[Ranking] = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0))]

    def add(self, a: np.ndarray, b: np.ndarray, scores: np.ndarray) -> None:
        if self.top and len(scores) > self.top:
            self.least = max(self.least, np.partition(scores, -self.top)[-self.top])
        kept = scores >= self.least
        self._parts.append((a[kept], b[kept], scores[kept]))
        self.count += int(kept.sum())
        if self.top and self.count > 2 * self.top:
            self._parts, self.count = [self.ranking()], self.top
            self.least = self._parts[0][2][-1]

    def ranking(self) -> Ranking:
        """Return the pairs best first, with ties in the table's order."""
        a, b, scores = map(np.concatenate, zip(*self._parts, strict=True))
        order = np.lexsort((b, a, -scores))[: self.top]
        return a[order], b[order], scores[order]


class Candidates:
    """A corpus's candidate pairs, which are never listed in full.

    `sentences` is sorted so that row i pairs with rows first[i] to last[i] − 1.
    """

    def __init__(self, documents: pd.DataFrame) -> None:
        order = ["topic", "side", "document", "sentence"]
        require_columns("documents", documents, [*order, "text", "position"], "get it from read_documents")
        table = documents.assign(side=documents.side.fillna(""), topic=documents.topic.fillna(""))
        self.sentences = table = table.sort_values(order, ignore_index=True)
        self.positions = table.position.to_numpy(float)

        def ends(columns: list[str]) -> np.ndarray:
            """Return, for each row, the next row that differs in these columns."""
            group = table.groupby(columns, sort=False, dropna=False).ngroup().to_numpy()
            return np.searchsorted(group, group, side="right")

        self.last, side_ends, self.document_ends = (ends(order[:depth]) for depth in (1, 2, 3))
        self.first = np.where(table.side == "", self.document_ends, side_ends)

    def __len__(self) -> int:
        return int((self.last - self.first).sum())

    def numbered(self, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows of the candidates with these numbers, counting from 0."""
        ends = np.cumsum(self.last - self.first)
        a = np.searchsorted(ends, numbers, side="right")
        return a, self.last[a] - (ends[a] - numbers)

    def blocks(self, size: int = BLOCK_SIZE, *, whole_documents: bool = False) -> list[tuple[slice, slice]]:
        """Return rectangles of about size × size that cover each candidate once, and some other pairs."""
        cuts = self.document_ends if whole_documents else np.arange(len(self.first))
        found = []
        for start, stop in pairwise([0, *np.unique(self.last)]):
            paired = start + int(np.count_nonzero(self.first[start:stop] < stop))
            for rows in _pieces(start, paired, size, cuts):
                found += [(rows, columns) for columns in _pieces(self.first[rows.start], stop, size, cuts)]
        return found

    def allowed(self, rows: slice, columns: slice) -> np.ndarray:
        """Return which cells of a block are candidates."""
        return self.first[rows, None] <= np.arange(columns.start, columns.stop)

    def best(self, score: Callable[[slice, slice], np.ndarray], top: int) -> Ranking:
        """Return the best `top` candidates, given the scores of any block."""
        leaders = Leaders(top)
        for rows, columns in progress(self.blocks(), "Blocks of pairs"):
            scores = score(rows, columns)
            i, j = np.nonzero((scores >= leaders.least) & self.allowed(rows, columns))
            leaders.add(i + rows.start, j + columns.start, scores[i, j])
        return leaders.ranking()

    def locate(self, pairs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows of each pair's two sentences."""
        require_columns("pairs", pairs, PAIR, "get it from read_labels or extract")
        index = pd.MultiIndex.from_frame(self.sentences[["document", "sentence"]])
        if not index.is_unique:
            raise InputError("documents has one sentence number twice; get the table from read_documents.")
        found = []
        for names in (PAIR[:2], PAIR[2:]):
            rows = index.get_indexer(pd.MultiIndex.from_frame(pairs[names]))
            if (rows < 0).any():
                document, sentence = pairs[names].iloc[int(rows.argmin())]
                raise InputError(
                    f"There is no sentence {sentence} of {document!r}; give that pair's documents."
                )
            found.append(rows)
        return found[0], found[1]

    def table(self, a: np.ndarray, b: np.ndarray, columns: tuple[str, ...] = ("text",)) -> pd.DataFrame:
        """Return pairs of rows as a table: their documents, their sentence numbers and `columns`."""
        ends = {"a": a, "b": b}
        names = [name.split("_") for name in PAIR] + [[column, end] for column in columns for end in ends]
        return pd.DataFrame(
            {f"{name}_{end}": self.sentences[name].array.take(ends[end]) for name, end in names}
        )

    def scored(self, ranking: Ranking) -> pd.DataFrame:
        """Return a ranking as a table of pairs with their scores."""
        table = self.table(*ranking[:2])
        table.insert(len(PAIR), "score", ranking[2])
        return table

    def describe(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """Return the pairs with their texts, positions, topic and RD, in the order of `sentences`."""
        a, b = np.sort(self.locate(pairs), axis=0)
        table = self.table(a, b, ("text", "position"))
        table["topic"] = self.sentences.topic.array.take(a)
        table["distance"] = relative_distance(self.positions[a], self.positions[b])
        table = table.join(pairs.drop(columns=table.columns, errors="ignore").reset_index(drop=True))
        return table.iloc[np.lexsort((b, a))].reset_index(drop=True)


def _pieces(start: int, stop: int, size: int, cuts: np.ndarray) -> Iterator[slice]:
    while start < stop:
        following = np.searchsorted(cuts, start + size)
        end = min(stop, cuts[following]) if following < len(cuts) else stop
        yield slice(int(start), int(end))
        start = end
