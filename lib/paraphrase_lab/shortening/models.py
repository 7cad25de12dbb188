"""From groups of paraphrases to each method's model."""

from collections.abc import Mapping

import pandas as pd

from paraphrase_lab.compiled import without_collecting
from paraphrase_lab.shortening.baseline import Deleter
from paraphrase_lab.shortening.clustering import Tree
from paraphrase_lab.shortening.pairs import build_trees, members, resolve_threshold, training_pairs
from paraphrase_lab.shortening.phrase_model import PhraseModel, train_phrase_model
from paraphrase_lab.smt.alignment import TranslationModel, train_translation
from paraphrase_lab.smt.channel import COPY_PRIOR, Channel, build_channel
from paraphrase_lab.smt.language_model import LanguageModel, train_language_model
from paraphrase_lab.smt.schedule import SCHEDULE
from paraphrase_lab.text.words import tokenizer

METHODS = ("ibm4", "bigram", "phrase")  # Those that search under a length weight
Model = Channel | Deleter | PhraseModel


@without_collecting()
def train_model(
    groups: pd.DataFrame,
    method: str,
    language: str,
    cluster_threshold: float | str,
    seed: int,
    schedule: str,
    *,
    trees: Mapping[str, Tree] | None = None,
    text: pd.DataFrame | None = None,
) -> Model:
    """`trees` are the groups' own, if already built. The language model of words also reads `text`."""
    read = groups
    if text is not None:
        text = text[~text["text"].isin(groups["text"])]
        names = "\t" + text["group"].astype(str)  # Unlike any of the groups' own
        read = pd.concat([groups, text.assign(group=names)])
    if method == "bigram":
        return Deleter(model_language(read, language, order=2))
    trees = trees or build_trees(groups, language)
    pairs = training_pairs(trees, resolve_threshold(trees, cluster_threshold, language, seed, schedule))
    if method == "phrase":
        return train_phrase_model(members(groups), pairs, language, seed, schedule)
    return build_channel(model_translation(pairs, language, schedule), model_language(read, language))


def model_translation(
    pairs: pd.DataFrame, language: str = "ja", schedule: str = SCHEDULE, copy_prior: float = COPY_PRIOR
) -> TranslationModel:
    """P(long | short): in the noisy channel, short words generate long ones."""
    short, long = (list(map(tokenizer(language), pairs[side].tolist())) for side in ("short", "long"))
    return train_translation(short, long, schedule=schedule, copy_prior=copy_prior)


def model_language(groups: pd.DataFrame, language: str = "ja", order: int = 3) -> LanguageModel:
    sentences = list(map(tokenizer(language), groups["text"].tolist()))
    return train_language_model(sentences, order=order, groups=groups["group"].tolist())
