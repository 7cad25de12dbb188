"""The experiments of notebooks 04, 05 and 10 that train more than one model."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from paraphrase_lab.errors import TooSmall
from paraphrase_lab.shortening import comparison
from paraphrase_lab.shortening.channel import COPY_PRIOR, build_channel
from paraphrase_lab.shortening.measures import compression
from paraphrase_lab.shortening.models import model_language, model_translation
from paraphrase_lab.shortening.pairs import build_trees, make_pairs, members, pair_up
from paraphrase_lab.shortening.phrase_model import PhraseModel, train_phrase_model
from paraphrase_lab.shortening.shortener import WEIGHTS, Prepared, Shortener
from paraphrase_lab.shortening.splits import Split, split_development
from paraphrase_lab.shortening.tuning import Calibration, calibrate
from paraphrase_lab.text.words import analyse, tokenize

PER_GROUP = 50  # Sentences kept of each group where several models are trained, so that a class can wait
SENTENCES = 250  # Sentences on which each of those models has its length weight set
Outputs = dict[str, list[str]]


def thinned(groups: pd.DataFrame, seed: int) -> pd.DataFrame:
    return comparison.thinned(groups, PER_GROUP, seed)


def aimed(shortener: Shortener, prepared: Sequence[Prepared], target: float) -> list[str]:
    """The outputs under a length weight set to drop `target` of these words. No reference is used."""

    def outputs(sentences: Sequence[Prepared], length: float) -> list[str]:
        return [shortener.decode(each, {**shortener.weights, "length": length})[0] for each in sentences]

    def compression_at(length: float) -> float:
        sample = prepared[:SENTENCES]
        return compression([each.text for each in sample], outputs(sample, length), shortener.language)

    return outputs(prepared, calibrate(compression_at, target, 7, 0).weight_for(target))


def _prepared(shortener: Shortener, sources: Sequence[str]) -> list[Prepared]:
    return [shortener.prepare(source) for source in sources]


def channel_steps(
    smt: Shortener, training: pd.DataFrame, cluster_threshold: float | str, seed: int, schedule: str
) -> tuple[pd.DataFrame, Outputs]:
    """Development sentences, and their outputs as the plain noisy channel gains our three repairs."""
    groups, development = split_development(training, smt.language, seed)
    groups, development = thinned(groups, seed), development.head(SENTENCES)
    pairs = make_pairs(groups, cluster_threshold=cluster_threshold, language=smt.language)
    language_model, sources = model_language(groups, smt.language), development["source"].tolist()
    plain, copying = (
        build_channel(model_translation(pairs, smt.language, schedule, prior), language_model, prior)
        for prior in (0.0, COPY_PRIOR)
    )
    halved, repaired = replace(smt, model=plain), replace(smt, model=copying)
    unweighted = replace(halved, weights={"language": 1.0}, calibration=Calibration([0.0], [0.0]))
    prepared = _prepared(halved, sources)
    return development, {
        "The plain channel": unweighted.shorten(sources),
        "+ a length weight": aimed(unweighted, prepared, smt.compression),
        "+ half weight on the language model": aimed(halved, prepared, smt.compression),
        "+ a prior for copying": aimed(repaired, _prepared(repaired, sources), smt.compression),
    }


def threshold_trial(
    smt: Shortener, split: Split, thresholds: Sequence[float], seed: int, schedule: str
) -> dict[float, list[str]]:
    """The unseen sentences shortened by a model trained at each threshold, all at one compression."""
    groups, sources = thinned(split.training, seed), split.unseen["source"].tolist()
    trees, language_model = build_trees(groups, smt.language), model_language(groups, smt.language)
    outputs = {}
    for threshold in thresholds:
        if len(pairs := pair_up(trees, threshold)):
            channel = build_channel(model_translation(pairs, smt.language, schedule), language_model)
            trial = replace(smt, model=channel)
            outputs[threshold] = aimed(trial, _prepared(trial, sources), smt.compression)
    return outputs


def unseen_word_mask(training: pd.DataFrame, sources: Sequence[str], language: str) -> list[bool]:
    """Which sources have a content word that no training sentence has."""
    known = {word for text in training["text"].tolist() for word in tokenize(text, language=language)}
    sentences = (analyse(source, language=language) for source in sources)
    return [any(word.is_content and word.surface not in known for word in words) for words in sentences]


def phrase_ablations(
    phrase: Shortener,
    training: pd.DataFrame,
    sources: Sequence[str],
    cluster_threshold: float | str,
    seed: int,
    schedule: str,
) -> tuple[Shortener, Outputs]:
    """The system retrained without tags, and the outputs without each addition, at one compression."""
    if not isinstance(phrase.model, PhraseModel) or not phrase.model.rules:
        raise TooSmall("No edit recurs in two groups, so there is no rule to study; add groups.")
    groups = split_development(training, phrase.language, seed)[0]
    pairs = make_pairs(groups, cluster_threshold=cluster_threshold, language=phrase.language)
    untagged = replace(
        phrase, model=train_phrase_model(members(groups), pairs, phrase.language, seed, schedule, tags=False)
    )
    unguarded = replace(phrase, model=replace(phrase.model, guarded=False))
    costless = replace(phrase, weights={**phrase.weights, "lost": 0, "added": 0})
    prepared = _prepared(phrase, sources)
    variants = {
        "Everything": (phrase, prepared),
        "Without tags": (untagged, _prepared(untagged, sources)),
        "Without guards": (unguarded, _prepared(unguarded, sources)),
        "Without the content-word costs": (costless, prepared),
        "Without tuning": (replace(phrase, weights=WEIGHTS["phrase"]), prepared),
    }
    return untagged, {name: aimed(*variant, phrase.compression) for name, variant in variants.items()}


def shorten_at(
    shortener: Shortener, sources: Sequence[str], targets: Sequence[float]
) -> dict[float, list[str]]:
    """The outputs at each compression that the shortener can reach, preparing each sentence once."""
    return comparison.shorten_at(shortener, sources, targets)
