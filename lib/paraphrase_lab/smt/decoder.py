"""From a sentence's options to its best outputs, each with the parts of its score."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count

import numpy as np
import pandas as pd

from paraphrase_lab.smt.language_model import LanguageModel
from paraphrase_lab.smt.search import NO_OPTION, PADDING, Graph, Moves, beam_search

BEAM = 20
MARGIN = 10.0  # A hypothesis this far below its stack's best, in log score, is dropped.
Weights = Mapping[str, float]
Path = list[int]  # The numbers of the options that make an output, in its order


@dataclass(frozen=True)
class Options:
    """The ways to rewrite parts of one sentence. A path is a choice of them that covers each word once."""

    source: list[str]
    start: np.ndarray
    outputs: list[tuple[str, ...]]
    features: Mapping[str, np.ndarray]  # Each option's share of each part of the score
    moves: Moves
    language_model: LanguageModel

    @cached_property
    def feature_rows(self) -> np.ndarray:
        return np.array(list(self.features.values()), float)

    def positions(self, option: int) -> list[int]:
        """Return the source positions that an option covers, from 0."""
        start = int(self.start[option])
        bits = int(self.moves.covers[option])
        return [start + offset for offset in range(bits.bit_length()) if (bits >> offset) & 1]

    def covered(self, option: int) -> tuple[str, ...]:
        """Return the source words that an option covers."""
        return tuple(self.source[position] for position in self.positions(option))

    def words(self, path: Path) -> list[str]:
        """Return a path's output words."""
        return [word for option in path for word in self.outputs[option]]

    def tokens(self, path: Path) -> list[str]:
        """Return a path's output as the language model reads it."""
        numbers = self.moves.words[path].ravel().tolist()
        return [self.language_model.words[k] for k in numbers if k != PADDING]

    def parts(self, path: Path) -> dict[str, float]:
        """Return the unweighted parts of a path's score."""
        moves = self.moves
        parts = {name: float(values[path].sum()) for name, values in self.features.items()}
        if moves.window:  # Model 4's jumps and NULL words depend on the whole path.
            tablets = [option for option in path if moves.centre[option]]
            previous_centres = np.append(0, moves.centre[tablets])[:-1]
            jumps = self.start[tablets] + 1 - previous_centres
            parts["distortion"] += float(moves.head.take(len(moves.head) // 2 + jumps, mode="clip").sum())
            null_words = [option for option in path if not self.outputs[option]]
            parts["null"] = float(moves.null[len(null_words)])
        return {"language": self.language_model.log_probability(self.tokens(path)), **parts}


def build_options(
    source: list[str],
    start: np.ndarray,
    covers: np.ndarray,
    outputs: Sequence[tuple[str, ...]],
    features: Mapping[str, np.ndarray],
    language_model: LanguageModel,
    *,
    tokens: Sequence[tuple[str, ...]] | None = None,
    centre: np.ndarray | None = None,
    closes: np.ndarray | None = None,
    head: np.ndarray | None = None,
    null: np.ndarray | None = None,
    window: int = 0,
) -> Options:
    """Return the options sorted and indexed for the search.

    `tokens` are the outputs as the language model reads them. The last five arguments are Model 4's; see
    `Moves`.
    """
    size = np.bitwise_count(covers).astype(np.int64)
    width = int(size.max()) + 2
    cell = start * width + size  # The option's place in a table of [first position, words covered]
    order = np.argsort(cell, kind="stable")
    begin = np.searchsorted(cell[order], np.arange(len(source) * width)).reshape(-1, width)

    tokens = outputs if tokens is None else tokens
    lengths = np.fromiter(map(len, tokens), np.int64)
    words = np.full((len(tokens), max(1, lengths.max())), PADDING, np.int32)
    filled = np.arange(words.shape[1]) < lengths[:, None]
    words[filled] = language_model.encode(chain.from_iterable(tokens))

    centre = start + 1 if centre is None else centre
    closes = np.zeros(len(start), bool) if closes is None else closes
    head = np.zeros(1) if head is None else head
    null = np.zeros(1) if null is None else null
    moves = Moves(begin, covers[order], centre[order], words[order], closes[order], head, null, window)
    parts = {name: values[order] for name, values in {**features, "length": lengths}.items()}
    return Options(source, start[order], [outputs[k] for k in order.tolist()], parts, moves, language_model)


def total_score(parts: Mapping[str, float], weights: Weights) -> float:
    """Return the weighted sum of a score's parts. A part with no weight of its own counts once."""
    return sum(weights.get(name, 1.0) * value for name, value in parts.items())


def best_path(options: Options, weights: Weights, *, beam: int = BEAM, margin: float = MARGIN) -> Path:
    """Return the best path that the search finds. It is empty if every hypothesis came to a dead end."""
    graph = _search(options, weights, beam, margin, keep_arcs=False)
    finished = graph.stacks[-2]
    return _trace(graph, finished) if finished < len(graph.nodes) else []


def ranked_paths(
    options: Options, weights: Weights, *, beam: int = BEAM, margin: float = MARGIN
) -> Iterator[Path]:
    """Yield the best path of each different output, best first, by A* back through the search's arcs."""
    graph = _search(options, weights, beam, margin, keep_arcs=True)
    best_scores = graph.nodes["score"]
    arriving = defaultdict(list)
    for node, parent, option, score in graph.arcs.tolist():
        arriving[node].append((best_scores[node] - score, parent, option))

    newest = count(0, -1)  # Ties go depth first, along the path that `best_path` takes.
    queue: list[tuple[float, int, int, tuple[str, ...], Path]] = [(0.0, 0, int(graph.stacks[-2]), (), [])]
    visited = set()
    while queue:
        loss, _, node, words, path = heapq.heappop(queue)
        if (node, words) in visited:
            continue
        visited.add((node, words))
        if node == 0:
            yield path
        for extra, parent, option in reversed(arriving[node]):
            if option == NO_OPTION:
                rest = words, path
            else:
                rest = options.outputs[option] + words, [option, *path]
            heapq.heappush(queue, (loss + extra, next(newest), parent, *rest))


def with_copies(options: Options, edits: Path) -> Path:
    """Return the monotone path that makes these edits and copies every other word."""
    covered = {position for edit in edits for position in options.positions(edit)}
    copies = [
        options.outputs.index((word,), options.moves.begin.item(position, 1))
        for position, word in enumerate(options.source)
        if position not in covered
    ]
    return sorted(edits + copies)


def stack_contents(options: Options, weights: Weights, *, beam: int = BEAM) -> pd.DataFrame:
    """Return the hypotheses that the search kept: words covered, their positions, output words and score."""
    graph = _search(options, weights, beam, MARGIN, keep_arcs=False)
    rows = []
    for node in range(1, graph.stacks[-2]):
        path = _trace(graph, node)
        covered = sorted(position for option in path for position in options.positions(option))
        rows.append((len(covered), covered, options.words(path), graph.nodes["score"][node]))
    return pd.DataFrame(rows, columns=["covered", "positions", "words", "score"])


def _search(options: Options, weights: Weights, beam: int, margin: float, *, keep_arcs: bool) -> Graph:
    feature_weights = np.array([weights.get(name, 1.0) for name in options.features], float)
    scores = np.add.reduce(options.feature_rows * feature_weights[:, None])
    language_weight = float(weights.get("language", 1.0))
    ngrams = options.language_model.ngrams
    return beam_search(options.moves, scores, ngrams, language_weight, beam, float(margin), keep_arcs)


def _trace(graph: Graph, node: int) -> Path:
    """Return the options that lead from the empty hypothesis to this node."""
    parents, options = graph.nodes["parent"], graph.nodes["option"]
    path = []
    while node != 0:
        option = options.item(node)
        if option != NO_OPTION:
            path.append(option)
        node = parents.item(node)
    return path[::-1]
