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
from scipy import stats

from paraphrase_lab import wang
from paraphrase_lab.errors import InputError, TooSmall, require_choice
from paraphrase_lab.extraction.candidates import BLOCK_SIZE, Candidates, Leaders, Ranking, check_top
from paraphrase_lab.extraction.combined import Combined, fit_combined
from paraphrase_lab.extraction.features import ALL_ORDER_FEATURES, Documents, encode_documents, pair_features
from paraphrase_lab.extraction.gold import covers_whole_documents, settled_pairs
from paraphrase_lab.extraction.similarity import ALL_MEASURES, MEASURES, Encoded, Measure, encode
from paraphrase_lab.extraction.structure import GRID, STRUCTURES, StructureModel, check_bandwidth, fit_curve
from paraphrase_lab.files import load_model, save_model
from paraphrase_lab.progress import progress
from paraphrase_lab.text.words import check_language, require_language

FORMAT = 3  # 2 added measures to 1. 3 adds the language, and may have no threshold.
COMBINED = ("combined", "combined_minilm")
MAX_PAIRS = 20_000_000  # A table of so many takes about 3 GB to build.
LEAST_PRECISION = 0.5
PAIRS_PER_MATCH = 4  # Further down a ranking, the pairs that systems picked are unlike those around them.


@dataclass(frozen=True)
class Extractor:
    """A similarity measure, a structure model and a threshold. IDF comes from the documents being scored."""

    measure: Measure
    structure: str
    threshold: float | None
    curve: StructureModel | None = None
    combined: Combined | None = None
    language: str = "en"

    @classmethod
    def train(
        cls,
        documents: pd.DataFrame,
        labels: pd.DataFrame,
        *,
        measure: Measure = "tfidf",
        structure: str = "density",
        accept: Sequence[str] = wang.TEST_SETS["T1"],
        bandwidth: float = wang.BANDWIDTH,
        language: str = "en",
    ) -> "Extractor":
        """Return an extractor that has learned its curve and threshold from the labels not marked as test.

        Where the labels cover whole documents, the threshold is the one with the best F1. A sample says
        little about the candidates that it left out, so there the threshold goes only as low as the labels
        can vouch for. Most labelled pairs above it must be matches, with 95% confidence, and it keeps at most
        four candidates of these documents for each such match. That takes a pass over all the candidates.
        If the labels vouch for no threshold, `threshold` is None.

        A combined model learns its own use of order in place of the curve, unless `structure` is "none".
        """
        if not callable(measure):
            require_choice("measure", measure, (*ALL_MEASURES, *COMBINED))
        require_choice("structure", structure, STRUCTURES)
        check_bandwidth(bandwidth)
        accept = [accept] if isinstance(accept, str) else list(accept)
        if not accept:
            raise InputError("accept is empty; give 'paraphrase', 'related' or both.")
        for label in accept:
            require_choice("accept", label, wang.TEST_SETS["T1"])
        model = cls(measure, structure, None, language=check_language(language))
        candidates = model._candidates(documents)
        pairs = _training_pairs(candidates, labels)

        if measure in COMBINED:
            features = model._features(candidates, pairs)
            names = [name for name in features if structure != "none" or name not in ALL_ORDER_FEATURES]
            combined = fit_combined(pairs.assign(**features), accept, names)
            model = replace(model, combined=combined)
            scores = combined.probability(features)
        else:
            if structure != "none":
                model = replace(model, curve=fit_curve(pairs, bandwidth))
            scores = model.score(documents, pairs)

        truth = pairs.label.isin(accept).to_numpy()
        best_f1 = wang.best_threshold(scores, truth)
        if covers_whole_documents(documents, pairs):
            return replace(model, threshold=best_f1)

        vouching = vouching_matches(scores, truth)
        if not len(vouching):
            return model
        lowest = max(best_f1, vouching.min())
        most = PAIRS_PER_MATCH * len(vouching)
        _, _, best_scores = model._rank(candidates, lowest, most + 1)
        if len(best_scores) > most:
            lowest = np.nextafter(best_scores[most], math.inf)  # Just above the first pair too many
        return replace(model, threshold=float(lowest))

    def score(self, documents: pd.DataFrame, pairs: pd.DataFrame) -> np.ndarray:
        """Return the score of each row of `pairs`, with no threshold applied."""
        candidates = self._candidates(documents)
        if self.combined:
            return self.combined.probability(self._features(candidates, pairs))
        a, b = np.sort(candidates.locate(pairs), axis=0)
        scores = encode(candidates.sentences.text, self.measure, language=self.language).paired(a, b)
        distances = wang.relative_distance(candidates.positions[a], candidates.positions[b])
        return wang.overall_similarity(scores, self._weight(distances))

    def extract(
        self,
        documents: pd.DataFrame,
        *,
        score_threshold: float | str = "auto",
        top: int | None = None,
        block_size: int = BLOCK_SIZE,
    ) -> pd.DataFrame:
        """Return the candidates that score at least the threshold, best first, and at most `top` of them.

        "auto" is the model's own threshold. If it has none, give `top` to get the best so many.
        Memory holds block_size × block_size scores at a time. `joblib.parallel_config` shares them out.
        """
        threshold = score_threshold
        if score_threshold == "auto":
            if self.threshold is None and top is None:
                raise InputError(
                    "The labels that this extractor learned from vouch for no threshold; ask for the best "
                    "pairs, such as top=200, or label more of the pairs that score highest and train again."
                )
            threshold = -math.inf if self.threshold is None else self.threshold
        if isinstance(threshold, bool) or not isinstance(threshold, Real) or math.isnan(threshold):
            raise InputError(f"score_threshold is {score_threshold!r}; give a number or 'auto'.")
        if not isinstance(block_size, Integral) or block_size < 1:
            raise InputError(f"block_size is {block_size!r}; give a whole number of sentences, such as 1000.")
        if top is not None:
            check_top(top)
        candidates = self._candidates(documents)
        return candidates.scored(self._rank(candidates, float(threshold), top, block_size))

    def _candidates(self, documents: pd.DataFrame) -> Candidates:
        candidates = Candidates(documents)
        texts = candidates.sentences.text
        spread = texts.iloc[:: 1 + len(texts) // 100]  # A hundred sentences tell the language.
        require_language(spread.tolist(), self.language)
        return candidates

    def _features(self, candidates: Candidates, pairs: pd.DataFrame) -> pd.DataFrame:
        a, b = np.sort(candidates.locate(pairs), axis=0)
        minilm = self.measure == "combined_minilm"
        return pair_features(candidates.sentences, a, b, minilm=minilm, language=self.language)

    def _weight(self, distances: np.ndarray) -> np.ndarray:
        return self.curve.weight(distances, self.structure) if self.curve else np.ones(len(distances))

    def _rank(
        self, candidates: Candidates, threshold: float, top: int | None, block_size: int = BLOCK_SIZE
    ) -> Ranking:
        """Return the best `top` of the candidates that reach the threshold."""

        def require_room(pairs: int) -> None:
            if min(pairs, top or pairs) > MAX_PAIRS:
                raise InputError(
                    f"More than MAX_PAIRS ({MAX_PAIRS:,}) of {len(candidates):,} pairs score at least "
                    f"{threshold:g}; raise score_threshold, or ask for the best only, such as top=5000."
                )

        never_negative = self.measure in (*MEASURES, "lexical", *COMBINED)
        if threshold <= 0 and never_negative:
            require_room(len(candidates))
        leaders = Leaders(top, threshold)
        for matches in self._scan(candidates, leaders, block_size):
            leaders.add(*matches)
            require_room(leaders.count)
        return leaders.ranking()

    def _scan(self, candidates: Candidates, leaders: Leaders, size: int) -> Iterator[Ranking]:
        """Yield, block by block, the candidates that score enough to join `leaders`."""
        sentences, positions = candidates.sentences, candidates.positions
        encoded: Documents | Encoded
        if self.combined:
            minilm = self.measure == "combined_minilm"
            encoded = encode_documents(sentences, minilm=minilm, language=self.language)
        else:
            encoded = encode(sentences.text, self.measure, language=self.language)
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
        """Return the row, column and score of a block's matches. A row's candidates start at `first`."""
        scores = self.combined.against(a, b) if self.combined else a.against(b)
        # Most pairs fall short even at the curve's peak, and most others at its ceiling. Few need weighing.
        peak = self.curve.ceiling(GRID, self.structure).max() if self.curve else 1
        least = threshold if threshold > 0 else -np.inf  # A small weight lifts a negative score.
        i, j = np.divmod(np.flatnonzero(scores >= least / peak), scores.shape[1])
        found = scores[i, j]
        distances = wang.relative_distance(positions[0][i], positions[1][j])
        if self.curve:
            hopeful = found * self.curve.ceiling(distances, self.structure) >= least
            i, j, found, distances = i[hopeful], j[hopeful], found[hopeful], distances[hopeful]
        extracted, found = wang.extract(found, distances, self._weight, threshold)
        i, j = i[extracted], j[extracted]
        kept = j >= first[i]
        return i[kept], j[kept], found[kept]

    def save(self, path: str | Path) -> None:
        """Write the model to one .npz file, which `Extractor.load` opens."""
        if callable(self.measure):
            raise InputError(
                "A model file holds no code, so it cannot hold a function as its measure; "
                "keep the labels and train again, or save a model with a named measure."
            )
        settings: dict[str, Any] = {
            "measure": self.measure,
            "structure": self.structure,
            "threshold": self.threshold,
            "combined": asdict(self.combined) if self.combined else None,
            "bandwidth": self.curve.bandwidth if self.curve else None,
        }
        # The oldest format that can hold the model, so that earlier releases open it too.
        if self.threshold is None or self.language != "en":
            version = 3
            settings["language"] = self.language
        elif self.measure in (*MEASURES, "combined"):
            version = 1
        else:
            version = 2
        arrays = {"distances": self.curve.distances} if self.curve else {}
        save_model(path, "Extractor", version, settings, arrays)

    @classmethod
    def load(cls, path: str | Path) -> "Extractor":
        """Return the extractor that `save` wrote to this file, with the threshold that it had then."""
        _, settings, arrays = load_model(path, "Extractor", FORMAT)
        try:
            bandwidth, combined = settings.pop("bandwidth"), settings.pop("combined")
            curve = StructureModel(arrays["distances"], bandwidth=bandwidth) if bandwidth else None
            return cls(**settings, curve=curve, combined=Combined(**combined) if combined else None)
        except (KeyError, TypeError) as error:
            raise InputError(f"{path} lacks part of a saved Extractor; train and save it again.") from error


def vouching_matches(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Return the scores of the matches, as far down as most labels are matches with 95% confidence."""
    at_each_score = pd.Series(truth).groupby(scores).agg(["sum", "size"]).iloc[::-1]
    matches = at_each_score["sum"].cumsum()
    others = at_each_score["size"].cumsum() - matches
    lower_bound = stats.beta.ppf(0.025, matches, others + 1)  # Clopper and Pearson's
    lowest = min(at_each_score.index[lower_bound >= LEAST_PRECISION], default=math.inf)
    return scores[truth & (scores >= lowest)]


def _training_pairs(candidates: Candidates, labels: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each labelled pair that is not marked as test."""
    pairs = settled_pairs(candidates, labels)
    if "half" in pairs:
        pairs = pairs[pairs.half != "test"].reset_index(drop=True)
    if pairs.empty:
        raise TooSmall("There is no labelled pair to learn from, outside the test set; label more pairs.")
    if not (pairs.label == "unrelated").any():
        raise TooSmall(
            "No training pair is labelled unrelated, so no threshold can be learned; label some, or if a "
            "list of links is complete, read it with unlisted='unrelated'."
        )
    return pairs
