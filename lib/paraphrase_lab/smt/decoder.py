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
from paraphrase_lab.smt.search import OPTION, PARENT, Moves, beam_search

BEAM = 20
MARGIN = 10.0  # A hypothesis this far below its stack's best, in log score, is dropped.
Weights = Mapping[str, float]
Path = list[int]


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
        start, bits = int(self.start[option]), int(self.moves.covers[option])
        return [start + offset for offset in range(bits.bit_length()) if bits >> offset & 1]

    def covered(self, option: int) -> tuple[str, ...]:
        return tuple(self.source[position] for position in self.positions(option))

    def words(self, path: Path) -> list[str]:
        return [word for option in path for word in self.outputs[option]]

    def tokens(self, path: Path) -> list[str]:
        """The output as the language model reads it."""
        return [self.language_model.words[k] for k in self.moves.words[path].ravel().tolist() if k >= 0]

    def parts(self, path: Path) -> dict[str, float]:
        """The unweighted parts of a path's score."""
        moves = self.moves
        parts = {name: float(values[path].sum()) for name, values in self.features.items()}
        language = self.language_model.log_probability(self.tokens(path))
        if moves.window:
            cepts = [option for option in path if moves.centre[option]]
            jumps = self.start[cepts] + 1 - np.append(0, moves.centre[cepts])[:-1]
            parts["distortion"] += float(moves.head.take(len(moves.head) // 2 + jumps, mode="clip").sum())
            parts["null"] = float(moves.null[sum(not self.outputs[option] for option in path)])
        return {"language": language, **parts}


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
    head: np.ndarray | None = None,
    null: np.ndarray | None = None,
    window: int = 0,
) -> Options:
    """Sort and index options for the search. `tokens` are the outputs as the language model reads them."""
    size = np.bitwise_count(covers).astype(np.int64)
    width = int(size.max()) + 2
    order = np.argsort(start * width + size, kind="stable")
    begin = np.searchsorted((start * width + size)[order], np.arange(len(source) * width)).reshape(-1, width)
    tokens = outputs if tokens is None else tokens
    lengths = np.fromiter(map(len, tokens), np.int64)
    words = np.full((len(tokens), max(1, lengths.max())), -1, np.int32)
    words[np.arange(words.shape[1]) < lengths[:, None]] = language_model.encode(chain.from_iterable(tokens))
    moves = Moves(
        begin,
        covers[order],
        (start + 1 if centre is None else centre)[order],
        words[order],
        np.zeros(1) if head is None else head,
        np.zeros(1) if null is None else null,
        window,
    )
    parts = {name: values[order] for name, values in {**features, "length": lengths}.items()}
    return Options(source, start[order], [outputs[k] for k in order.tolist()], parts, moves, language_model)


def total_score(parts: Mapping[str, float], weights: Weights) -> float:
    """A part with no weight of its own counts once."""
    return sum(weights.get(name, 1.0) * value for name, value in parts.items())


def _search(
    options: Options, weights: Weights, beam: int, margin: float, arcs: bool
) -> tuple[np.ndarray, ...]:
    each = np.array([weights.get(name, 1.0) for name in options.features], float)
    scores = np.add.reduce(options.feature_rows * each[:, None])
    ngrams, weight = options.language_model.ngrams, float(weights.get("language", 1.0))
    return beam_search(options.moves, scores, ngrams, weight, beam, float(margin), arcs)


def _trace(kept: np.ndarray, node: int) -> Path:
    path = []
    while node:
        node, option = kept.item(node, PARENT), kept.item(node, OPTION)
        if option >= 0:
            path.append(option)
    return path[::-1]


def best_path(options: Options, weights: Weights, *, beam: int = BEAM, margin: float = MARGIN) -> Path:
    """The best path that the search finds. It is empty if every hypothesis came to a dead end."""
    kept, _, stacks, _, _ = _search(options, weights, beam, margin, False)
    return _trace(kept, len(kept) - 1) if stacks[-1] > stacks[-2] else []


def ranked_paths(
    options: Options, weights: Weights, *, beam: int = BEAM, margin: float = MARGIN
) -> Iterator[Path]:
    """The best path of each different output, best first: A* from the end, back through the search's arcs."""
    _, score, stacks, arcs, arc_scores = _search(options, weights, beam, margin, True)
    arriving = defaultdict(list)
    for (node, parent, option), arc_score in zip(arcs.tolist(), arc_scores.tolist(), strict=True):
        arriving[node].append((score[node] - arc_score, parent, option))
    newest = count(0, -1)  # Ties go depth first, along the path that `best_path` takes.
    queue: list[tuple[float, int, int, tuple[str, ...], Path]] = [(0.0, 0, int(stacks[-2]), (), [])]
    visited = set()
    while queue:
        loss, _, node, words, path = heapq.heappop(queue)
        if (node, words) in visited:
            continue
        visited.add((node, words))
        if node == 0:
            yield path
        for extra, parent, option in reversed(arriving[node]):
            more, longer = (options.outputs[option], [option]) if option >= 0 else ((), [])
            heapq.heappush(queue, (loss + extra, next(newest), parent, more + words, longer + path))


def edits_by_gain(options: Options, path: Path, weights: Weights) -> Path:
    """A monotone path's options that are not plain copies, the one that scores best alone first."""
    edits = [option for option in path if options.outputs[option] != options.covered(option)]
    return sorted(edits, key=lambda edit: -total_score(options.parts(with_copies(options, [edit])), weights))


def with_copies(options: Options, edits: Path) -> Path:
    """The monotone path that makes these edits and copies every other word."""
    covered = {position for edit in edits for position in options.positions(edit)}
    copies = [
        options.outputs.index((word,), options.moves.begin.item(position, 1))
        for position, word in enumerate(options.source)
        if position not in covered
    ]
    return sorted(edits + copies)


def stack_contents(options: Options, weights: Weights, *, beam: int = BEAM) -> pd.DataFrame:
    """The hypotheses that the search kept, for watching it work."""
    kept, score, stacks, _, _ = _search(options, weights, beam, MARGIN, False)
    rows = []
    for node in range(1, stacks[-2]):
        path = _trace(kept, node)
        covered = sorted(position for option in path for position in options.positions(option))
        rows.append((len(covered), covered, options.words(path), score[node]))
    return pd.DataFrame(rows, columns=["covered", "positions", "words", "score"])
