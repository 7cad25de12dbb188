"""One training function for each method of `Shortener`.

Each takes all the groups, learns from nine tenths of them, and sets its weights on the rest.
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from paraphrase_lab import finch
from paraphrase_lab.compiled import without_collecting
from paraphrase_lab.shortening.editor import Editor
from paraphrase_lab.shortening.edits import EditModel, train_edits
from paraphrase_lab.shortening.measures import sentence_chrf, sentence_measures
from paraphrase_lab.shortening.pairs import resolve_threshold, training_pairs
from paraphrase_lab.shortening.phrase_model import train_phrase_model
from paraphrase_lab.shortening.splits import split_development, without_held_out
from paraphrase_lab.smt.calibration import Calibration, calibrate, tune
from paraphrase_lab.smt.decoder import Weights, best_path
from paraphrase_lab.smt.schedule import SCHEDULE
from paraphrase_lab.smt.searcher import Model, Searcher

Text: TypeAlias = Iterable[str] | pd.DataFrame | None

AIMING_SENTENCES = 250
PHRASE_SHARE = 29 / 32  # of the references' compression, a little above the paper's system
PHRASE_WEIGHTS: dict[str, float] = {
    "language": 0.5,
    "direct": 1,
    "inverse": 0.2,
    "support": 1,
    "edits": 0,
    "lost": -8,
    "added": -2,
    "courtesy": -10,
}
_OTHER_PHRASE_WEIGHTS = {
    "lost": (-4,),
    "language": (0.25, 1),
    "support": (0, 3),
    "inverse": (0, 0.6),
    "edits": (-1, 1),
}
_CONFIDENCES = [tenths / 10 for tenths in range(11)]


class Trained(NamedTuple):
    """What training gives a `Shortener`."""

    model: Model | EditModel
    weights: Weights
    calibration: Calibration
    compression: float
    cluster_threshold: float | None = None


@without_collecting()
def train_ibm4(
    groups: pd.DataFrame,
    language: str,
    seed: int,
    *,
    cluster_threshold: float | str = "auto",
    schedule: str = SCHEDULE,
    text: Text = None,
    edit_distances: Callable = finch.edit_distances,
    pair_cluster: Callable = finch.pair_cluster,
) -> Trained:
    """Return the paper's system, set to drop as many words as its Table 1 does."""
    training, development = split_development(groups, language, seed)

    # §4: cluster each seed's paraphrases, and pair each with its cluster's shortest.
    trees, threshold = _cluster(groups, training, cluster_threshold, language, seed, schedule, edit_distances)
    pairs = training_pairs(trees, threshold, pair_cluster=pair_cluster)

    # §5: the noisy channel.
    model = finch.train_smt(pairs, _with_text(training, text, groups), language, schedule=schedule)

    # Not in the paper: set the length weight.
    target = finch.target_compression("SMT", _human_compression(development, language))
    calibration = finch.calibrate_length(model, development["source"].tolist(), target, language)
    return Trained(model, finch.SMT_WEIGHTS, calibration, target, threshold)


@without_collecting()
def train_bigram(groups: pd.DataFrame, language: str, seed: int, *, text: Text = None) -> Trained:
    """Return the paper's baseline, set to drop as many words as its Table 1 does."""
    training, development = split_development(groups, language, seed)
    model = finch.train_baseline(_with_text(training, text, groups), language)
    target = finch.target_compression("Baseline", _human_compression(development, language))
    sources = development["source"].tolist()
    calibration = finch.calibrate_length(model, sources, target, language, weights=finch.BASELINE_WEIGHTS)
    return Trained(model, finch.BASELINE_WEIGHTS, calibration, target)


@without_collecting()
def train_phrase(
    groups: pd.DataFrame,
    language: str,
    seed: int,
    *,
    cluster_threshold: float | str = "auto",
    schedule: str = SCHEDULE,
) -> Trained:
    """Return a phrase-based system, trained on the paper's pairs and tuned on the development groups."""
    training, development = split_development(groups, language, seed)
    trees, threshold = _cluster(groups, training, cluster_threshold, language, seed, schedule)
    pairs = training_pairs(trees, threshold)
    model = train_phrase_model(finch.members(training), pairs, language, seed, schedule)
    target = PHRASE_SHARE * _human_compression(development, language)
    weights = _tune_phrase(Searcher(model, language), development, target)
    sources = development["source"].tolist()
    calibration = finch.calibrate_length(model, sources, target, language, weights=weights)
    return Trained(model, weights, calibration, target, threshold)


def train_editor(groups: pd.DataFrame, language: str, seed: int) -> Trained:
    """Return the edit model, with the compression that each level of confidence gives."""
    training, development = split_development(groups, language, seed)
    model = train_edits(training, language)
    sources = development["source"].tolist()[:AIMING_SENTENCES]
    outputs_at = Editor(model).outputs(sources)

    @cache
    def compression_at(confidence: float) -> float:
        return finch.compression(sources, outputs_at({"bar": confidence}), language)

    calibration = Calibration(_CONFIDENCES, [compression_at(confidence) for confidence in _CONFIDENCES])
    return Trained(model, {"bar": model.default_bar}, calibration, compression_at(model.default_bar))


TRAINERS: dict[str, Callable[..., Trained]] = {
    "edits": train_editor,
    "ibm4": train_ibm4,
    "bigram": train_bigram,
    "phrase": train_phrase,
}


def _cluster(
    groups: pd.DataFrame,
    training: pd.DataFrame,
    cluster_threshold: float | str,
    language: str,
    seed: int,
    schedule: str,
    edit_distances: Callable = finch.edit_distances,
) -> tuple[dict[str, finch.Tree], float]:
    """Return the training groups' trees, and the threshold to cut them at."""
    clustered = groups if cluster_threshold == "tuned" else training  # Tuning needs the development groups.
    trees = finch.build_trees(clustered, language, edit_distances=edit_distances)
    threshold = resolve_threshold(trees, cluster_threshold, language, seed, schedule)
    trained_on = set(training["group"].tolist())
    return {group: tree for group, tree in trees.items() if group in trained_on}, threshold


def _with_text(training: pd.DataFrame, text: Text, groups: pd.DataFrame) -> pd.DataFrame:
    """Return what the language model reads: the training groups, and further text that gives nothing away."""
    if text is None:
        return training
    further = without_held_out(text, groups, training)
    further = further[~further["text"].isin(training["text"])]
    names = "\t" + further["group"].astype(str)  # Unlike any of the groups' own
    return pd.concat([training, further.assign(group=names)])


def _human_compression(development: pd.DataFrame, language: str) -> float:
    sources, references = development["source"].tolist(), development["reference"].tolist()
    return max(0.0, finch.compression(sources, references, language))  # A benchmark's may be longer.


def _tune_phrase(searcher: Searcher, development: pd.DataFrame, target: float) -> Weights:
    """Return the weights with the best chrF plus content-word recall at `target`, so copying cannot win."""
    sources = development["source"].tolist()
    references = development["reference"].tolist()
    prepared = [searcher.prepare(source) for source in sources]
    source_words = sum(len(sentence.words) for sentence in prepared)

    @cache
    def quality(row: int, output: str) -> float:
        recall = sentence_measures(sources[row], output, searcher.language)["recall"]
        chrf = sentence_chrf([output], [references[row]])[0]
        return chrf / 100 + np.nan_to_num(recall, nan=1)

    def quality_at_target(weights: Weights) -> float:
        def rough_compression(length: float) -> float:  # Counts the search's words, without rendering them
            tried = {**weights, "length": length}
            kept = sum(len(each.options.words(best_path(each.options, tried))) for each in prepared)
            return 1 - kept / source_words

        length = calibrate(rough_compression, target, whole_range=False).weight_for(target)
        outputs = [searcher.decode(each, {**weights, "length": length})[0] for each in prepared]
        return float(np.mean([quality(row, output) for row, output in enumerate(outputs)]))

    return tune(quality_at_target, PHRASE_WEIGHTS, _OTHER_PHRASE_WEIGHTS)
