"""Score sentence pairs by Equation 2, and extract those above a threshold (Wang §4)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from paraphrase_lab import wang
from paraphrase_lab.errors import InputError, require_choice
from paraphrase_lab.extraction.candidates import BLOCK_SIZE, Candidates, Leaders, Ranking, check_top
from paraphrase_lab.extraction.combined import Combined, fit_combined
from paraphrase_lab.extraction.features import ALL_ORDER_FEATURES, encode_documents, pair_features
from paraphrase_lab.extraction.gold import settled_pairs
from paraphrase_lab.extraction.similarity import ALL_MEASURES, Measure, encode
from paraphrase_lab.extraction.structure import GRID, STRUCTURES, StructureModel, check_bandwidth, fit_curve
from paraphrase_lab.files import load_model, save_model
from paraphrase_lab.progress import progress
from paraphrase_lab.wang import LABELS, MEASURES, TEST_SETS, best_threshold, relative_distance

FORMAT = 2  # The same as 1, with more measures. A model that fits 1 is saved as 1.
COMBINED = ("combined", "combined_minilm")
MAX_PAIRS = 20_000_000  # A table of so many takes about 3 GB to build.


@dataclass(frozen=True)
class Extractor:
    """A similarity measure, a structure model and a threshold. IDF comes from the documents being scored."""

    measure: Measure
    structure: str
    threshold: float
    curve: StructureModel | None = None
    combined: Combined | None = None

    @classmethod
    def train(
        cls,
        documents: pd.DataFrame,
        labels: pd.DataFrame,
        *,
        measure: Measure = "tfidf",
        structure: str = "density",
        accept: Sequence[str] = TEST_SETS["T1"],
        bandwidth: float = 0.1,
    ) -> "Extractor":
        """Learn from all of `labels`: keep test pairs out of them. The threshold is the one with the best F1.

        A combined model learns its own use of order in place of the curve, unless `structure` is "none".
        """
        if not callable(measure):
            require_choice("measure", measure, (*ALL_MEASURES, *COMBINED))
        require_choice("structure", structure, STRUCTURES)
        check_bandwidth(bandwidth)
        accept = [accept] if isinstance(accept, str) else list(accept)
        for label in accept or [""]:
            require_choice("accept", label, LABELS[:2])
        candidates = Candidates(documents)
        pairs = settled_pairs(candidates, labels)
        if measure in COMBINED:
            a, b = candidates.locate(pairs)
            features = pair_features(candidates.sentences, a, b, minilm=measure == "combined_minilm")
            names = [name for name in features if structure != "none" or name not in ALL_ORDER_FEATURES]
            combined = fit_combined(pairs.assign(**features), accept, names)
            model, scores = cls(measure, structure, 0, combined=combined), combined.probability(features)
        else:
            model = cls(measure, structure, 0, None if structure == "none" else fit_curve(pairs, bandwidth))
            scores = model.score(documents, pairs)
        return replace(model, threshold=best_threshold(scores, pairs.label.isin(accept)))

    def score(self, documents: pd.DataFrame, pairs: pd.DataFrame) -> np.ndarray:
        """The score of each row of `pairs`, with no threshold applied."""
        candidates = Candidates(documents)
        a, b = np.sort(candidates.locate(pairs), axis=0)
        if self.combined:
            features = pair_features(candidates.sentences, a, b, minilm=self.measure == "combined_minilm")
            return self.combined.probability(features)
        scores = encode(candidates.sentences.text, self.measure).paired(a, b)
        distances = relative_distance(candidates.positions[a], candidates.positions[b])
        return wang.overall_similarity(scores, self._weight(distances))

    def _weight(self, distances: np.ndarray) -> np.ndarray:
        return self.curve.weight(distances, self.structure) if self.curve else np.ones(len(distances))

    def extract(
        self,
        documents: pd.DataFrame,
        *,
        score_threshold: float | str = "auto",
        top: int | None = None,
        block_size: int = BLOCK_SIZE,
    ) -> pd.DataFrame:
        """The candidates that score at least the threshold, best first; with `top`, only the best so many.

        Memory holds block_size × block_size scores at a time. `joblib.parallel_config` shares them out.
        """
        threshold = self.threshold if score_threshold == "auto" else score_threshold
        if isinstance(threshold, bool) or not isinstance(threshold, Real) or math.isnan(threshold):
            raise InputError(f"score_threshold is {score_threshold!r}; give a number or 'auto'.")
        if not isinstance(block_size, Integral) or block_size < 1:
            raise InputError(f"block_size is {block_size!r}; give a whole number of sentences, such as 1000.")
        if top is not None:
            check_top(top)
        candidates, leaders = Candidates(documents), Leaders(top, float(threshold))

        def require_room(pairs: int) -> None:
            if min(pairs, top or pairs) > MAX_PAIRS:
                raise InputError(
                    f"More than MAX_PAIRS ({MAX_PAIRS:,}) of {len(candidates):,} pairs score at least "
                    f"{threshold:g}; raise score_threshold, or ask for the best only, such as top=5000."
                )

        if threshold <= 0 and self.measure in (*MEASURES, "lexical", *COMBINED):  # These are never negative.
            require_room(len(candidates))
        for matches in self.scan(candidates, leaders, block_size):
            leaders.add(*matches)
            require_room(leaders.count)
        return candidates.scored(leaders.ranking())

    def scan(self, candidates: Candidates, leaders: Leaders, size: int = BLOCK_SIZE) -> Iterator[Ranking]:
        """Block by block, the candidates that score enough to join `leaders`."""
        sentences, positions = candidates.sentences, candidates.positions
        encoded = (
            encode_documents(sentences, minilm=self.measure == "combined_minilm")
            if self.combined
            else encode(sentences.text, self.measure)
        )
        blocks = candidates.blocks(size, whole_documents=bool(self.combined))
        tasks = (
            delayed(self._matches)(
                encoded[rows],
                encoded[columns],
                (positions[rows], positions[columns]),
                candidates.first[rows] - columns.start,
                leaders.least,
            )
            for rows, columns in blocks
        )
        results = progress(Parallel(return_as="generator")(tasks), "Blocks of pairs", len(blocks))
        for (i, j, scores), (rows, columns) in zip(results, blocks, strict=True):
            yield i + rows.start, j + columns.start, scores

    def _matches(
        self, a: Any, b: Any, positions: tuple[np.ndarray, ...], first: np.ndarray, threshold: float
    ) -> Ranking:
        """Row, column and score of one block's matches. A row's candidates start at its `first` column."""
        scores = self.combined.against(a, b) if self.combined else a.against(b)
        # Most pairs fall short even at the curve's peak, and most others at its ceiling. Few need weighing.
        peak = self.curve.ceiling(GRID, self.structure).max() if self.curve else 1
        least = threshold if threshold > 0 else -np.inf  # A small weight lifts a negative score.
        i, j = np.divmod(np.flatnonzero(scores >= least / peak), scores.shape[1])
        found = scores[i, j]
        distances = relative_distance(positions[0][i], positions[1][j])
        if self.curve:
            hopeful = found * self.curve.ceiling(distances, self.structure) >= least
            i, j, found, distances = i[hopeful], j[hopeful], found[hopeful], distances[hopeful]
        extracted, found = wang.extract(found, distances, self._weight, threshold)
        i, j = i[extracted], j[extracted]
        kept = j >= first[i]
        return i[kept], j[kept], found[kept]

    def save(self, path: str | Path) -> None:
        if callable(self.measure):
            raise InputError(
                "A model file holds no code, so it cannot hold a function as its measure; "
                "keep the labels and train again, or save a model with a named measure."
            )
        settings: dict[str, Any] = {
            name: getattr(self, name) for name in ("measure", "structure", "threshold")
        }
        settings["combined"] = asdict(self.combined) if self.combined else None
        settings["bandwidth"] = self.curve.bandwidth if self.curve else None
        version = 1 if self.measure in (*MEASURES, "combined") else FORMAT
        arrays = {"distances": self.curve.distances} if self.curve else {}
        save_model(path, "Extractor", version, settings, arrays)

    @classmethod
    def load(cls, path: str | Path) -> "Extractor":
        _, settings, arrays = load_model(path, "Extractor", FORMAT)
        try:
            bandwidth, combined = settings.pop("bandwidth"), settings.pop("combined")
            curve = StructureModel(arrays["distances"], bandwidth=bandwidth) if bandwidth else None
            return cls(**settings, curve=curve, combined=Combined(**combined) if combined else None)
        except (KeyError, TypeError) as error:
            raise InputError(f"{path} lacks part of a saved Extractor; train and save it again.") from error
