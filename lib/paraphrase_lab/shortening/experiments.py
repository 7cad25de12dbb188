"""The experiments of notebooks 04, 05 and 10 that train more than one model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from paraphrase_lab.errors import TooSmall
from paraphrase_lab.shortening.channel import COPY_PRIOR, build_channel
from paraphrase_lab.shortening.measures import compression
from paraphrase_lab.shortening.models import model_language, model_translation
from paraphrase_lab.shortening.pairs import build_trees, make_pairs, members, pair_up
from paraphrase_lab.shortening.phrase_model import PhraseModel, train_phrase_model
from paraphrase_lab.shortening.shortener import WEIGHTS, Shortener
from paraphrase_lab.shortening.splits import Split, shuffled, split_development
from paraphrase_lab.shortening.tuning import Calibration, calibrate
from paraphrase_lab.text.words import analyse, tokenize

PER_GROUP = 50  # Sentences kept of each group where several models are trained, so that a class can wait
SENTENCES = 250  # Sentences on which each of those models has its length weight set
Outputs = dict[str, list[str]]


def thinned(groups: pd.DataFrame, seed: int) -> pd.DataFrame:
    kept = [
        text for texts in members(groups).values() for text in shuffled(texts, seed, "thinning")[:PER_GROUP]
    ]
    return groups[groups["text"].isin(kept)]


def aimed(shortener: Shortener, sources: Sequence[str], target: float) -> Shortener:
    """The shortener with its length weight set to drop `target` of these words. No reference is used."""
    prepared = [shortener.prepare(source) for source in sources]

    def compression_at(length: float) -> float:
        outputs = [shortener.decode(each, {**shortener.weights, "length": length})[0] for each in prepared]
        return compression(sources, outputs, shortener.language)

    return replace(shortener, calibration=calibrate(compression_at, target, 7, 0), compression=target)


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
    unweighted = replace(smt, model=plain, weights={"language": 1.0}, calibration=Calibration([0.0], [0.0]))
    systems = {
        "The plain channel": unweighted,
        "+ a length weight": aimed(unweighted, sources, smt.compression),
        "+ half weight on the language model": aimed(replace(smt, model=plain), sources, smt.compression),
        "+ a prior for copying": aimed(replace(smt, model=copying), sources, smt.compression),
    }
    return development, {name: system.shorten(sources) for name, system in systems.items()}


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
            outputs[threshold] = aimed(
                replace(smt, model=channel), sources[:SENTENCES], smt.compression
            ).shorten(sources)
    return outputs


def without_tags(
    phrase: Shortener, training: pd.DataFrame, cluster_threshold: float | str, seed: int, schedule: str
) -> Shortener:
    """The phrase system with the same weights, retrained on words alone."""
    if not isinstance(phrase.model, PhraseModel) or not phrase.model.rules:
        raise TooSmall("No edit recurs in two groups, so there is no rule to study; add groups.")
    groups = split_development(training, phrase.language, seed)[0]
    pairs = make_pairs(groups, cluster_threshold=cluster_threshold, language=phrase.language)
    return replace(
        phrase, model=train_phrase_model(members(groups), pairs, phrase.language, seed, schedule, tags=False)
    )


def unseen_word_mask(training: pd.DataFrame, sources: Sequence[str], language: str) -> list[bool]:
    """Which sources have a content word that no training sentence has."""
    known = {word for text in training["text"].tolist() for word in tokenize(text, language=language)}
    sentences = (analyse(source, language=language) for source in sources)
    return [any(word.is_content and word.surface not in known for word in words) for words in sentences]


def phrase_ablations(phrase: Shortener, untagged: Shortener, sources: Sequence[str]) -> Outputs:
    """The outputs with each addition taken away in turn, all aimed at one compression."""
    assert isinstance(phrase.model, PhraseModel)
    systems: Mapping[str, Shortener] = {
        "Everything": phrase,
        "Without tags": untagged,
        "Without guards": replace(phrase, model=replace(phrase.model, guarded=False)),
        "Without the content-word costs": replace(phrase, weights={**phrase.weights, "lost": 0, "added": 0}),
        "Without tuning": replace(phrase, weights=WEIGHTS["phrase"]),
    }
    return {
        name: aimed(each, sources[:SENTENCES], phrase.compression).shorten(sources)
        for name, each in systems.items()
    }


def shorten_at(
    shortener: Shortener, sources: Sequence[str], targets: Sequence[float]
) -> dict[float, list[str]]:
    """The outputs at each compression that the shortener can reach, preparing each sentence once."""
    prepared, most = (
        [shortener.prepare(source) for source in sources],
        max(shortener.calibration.compressions),
    )
    weights = {target: shortener.weights_at(target) for target in targets if target <= most}
    return {
        target: [shortener.decode(each, chosen)[0] for each in prepared] for target, chosen in weights.items()
    }
