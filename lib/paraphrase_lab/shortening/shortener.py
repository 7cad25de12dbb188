"""A trained sentence shortener: one model, its weights, and the length weight for each compression."""

import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path as FilePath

import numpy as np
import pandas as pd

from paraphrase_lab.compiled import without_collecting
from paraphrase_lab.errors import InputError, InputWarning, require_choice
from paraphrase_lab.progress import progress
from paraphrase_lab.shortening import measures, storage
from paraphrase_lab.shortening.checks import check_compression, checked_sentences, checked_words
from paraphrase_lab.shortening.editor import Editor
from paraphrase_lab.shortening.edits import STYLES, EditModel, train_edits
from paraphrase_lab.shortening.models import METHODS, Model, model_language, model_translation, train_model
from paraphrase_lab.shortening.pairs import as_groups, build_trees, resolve_threshold
from paraphrase_lab.shortening.searcher import Prepared, Searcher
from paraphrase_lab.shortening.splits import split_development, without_held_out
from paraphrase_lab.shortening.tuning import SHARE_OF_REFERENCE, WEIGHTS, Calibration, calibrate, tune_phrase
from paraphrase_lab.smt.channel import COPY_PRIOR, build_channel
from paraphrase_lab.smt.decoder import Path, Weights
from paraphrase_lab.smt.schedule import SCHEDULE
from paraphrase_lab.text.words import check_language, count_words, language_mismatch

_AIMING_SENTENCES = 250
_BARS = [tenths / 10 for tenths in range(11)]
_UNCALIBRATED = Calibration([0.0], [0.0])


@dataclass(frozen=True)
class Shortener:
    method: str
    language: str
    model: Model | EditModel
    weights: Weights  # The edit model has only "bar", the confidence that an edit needs by default.
    calibration: Calibration = _UNCALIBRATED
    compression: float = 0.0  # What `shorten` aims at by default
    cluster_threshold: float | None = None  # The number that `train` clustered at, for a method that does

    @classmethod
    def train(
        cls,
        groups: pd.DataFrame,
        *,
        method: str = "ibm4",
        language: str = "ja",
        cluster_threshold: float | str = "auto",
        seed: int = 0,
        schedule: str = SCHEDULE,
        text: Iterable[str] | pd.DataFrame | None = None,
    ) -> "Shortener":
        """Train on nine tenths of the groups, and set the weights on the rest.

        `text` is further sentences, or a table of groups, for the language model of "ibm4" and "bigram".
        """
        require_choice("method", method, (*METHODS, "edits"))
        language, groups = check_language(language), as_groups(groups)
        if mismatch := language_mismatch(groups["text"].tolist(), language):
            warnings.warn(mismatch, InputWarning, stacklevel=2)
        training, development = split_development(groups, language, seed)
        if method == "edits":
            edits = train_edits(training, language)
            draft = cls(method, language, edits, {"bar": edits.default_bar})
            reached = cache(draft._compression_at(development["source"].tolist()[:_AIMING_SENTENCES]))
            curve = Calibration(_BARS, list(map(reached, _BARS)))
            return replace(draft, calibration=curve, compression=reached(edits.default_bar))
        trees, threshold = {}, None
        if method != "bigram":
            every = build_trees(groups if cluster_threshold == "tuned" else training, language)
            names = set(training["group"].tolist())
            trees = {group: tree for group, tree in every.items() if group in names}
            threshold = resolve_threshold(every, cluster_threshold, language, seed, schedule)
        further = None if text is None else without_held_out(text, groups, training)
        model = train_model(
            training, method, language, threshold or "none", seed, schedule, trees=trees, text=further
        )
        return replace(cls.calibrated(model, method, language, development), cluster_threshold=threshold)

    @classmethod
    def from_pairs(
        cls,
        pairs: pd.DataFrame,
        groups: pd.DataFrame,
        *,
        language: str = "ja",
        schedule: str = SCHEDULE,
        copy_prior: float = COPY_PRIOR,
        language_weight: float = 0.5,
    ) -> "Shortener":
        """Model 4 of `pairs` with a language model of `groups`. Its length weight is 0 until `aimed_at`."""
        language = check_language(language)
        translation = model_translation(pairs, language, schedule, copy_prior)
        channel = build_channel(translation, model_language(groups, language), copy_prior)
        return cls("ibm4", language, channel, {"language": language_weight})

    @classmethod
    @without_collecting()
    def calibrated(
        cls,
        model: Model,
        method: str,
        language: str,
        development: pd.DataFrame,
        weights: Weights | None = None,
    ) -> "Shortener":
        """Set the length weights on `development`, and the phrase model's others unless they are given."""
        sources, references = development["source"].tolist(), development["reference"].tolist()
        target = SHARE_OF_REFERENCE[method] * measures.compression(sources, references, language)
        if method == "phrase" and weights is None:
            weights = tune_phrase(Searcher(model, language), sources, references, target)
        draft = cls(method, language, model, weights or WEIGHTS[method], compression=target)
        return replace(draft, calibration=calibrate(draft._compression_at(sources), target))

    def aimed_at(self, sources: Iterable[str], compression: float) -> "Shortener":
        """A copy that by default drops this share of the words of such sentences. No reference is used."""
        check_compression(compression)
        texts = [text for text in checked_sentences(sources) if count_words([text], self.language)]
        if not (texts := texts[:_AIMING_SENTENCES]):
            raise InputError("aimed_at has no sentence to aim with; give some.")
        reached = self._compression_at(texts)
        curve = calibrate(reached, compression, 7, 0, self._engine.ends)
        value = curve.weight_for(compression)
        self._warn_of_a_miss(texts, reached(value), compression)
        weights = {"bar": value} if self.method == "edits" else self.weights
        return replace(self, weights=weights, calibration=curve, compression=compression)

    def shorten(
        self, sentences: Iterable[str], *, compression: float | None = None, style: str = "keep"
    ) -> list[str]:
        """Each sentence shortened on its own. `compression` is the share of words to drop on average.

        With `style="plain"`, the edit model may drop politeness too.
        """
        self._check_style(style)
        texts, weights = checked_sentences(sentences), self.weights_at(compression)
        if compression == 0:
            return texts
        output = self._engine.output
        outputs = [
            output(text, weights, style) if count_words([text], self.language) else text
            for text in progress(texts, "Shortening")
        ]
        if compression is not None and count_words(texts, self.language):
            self._warn_of_a_miss(texts, measures.compression(texts, outputs, self.language), compression)
        return outputs

    def nbest(
        self, sentence: str, *, n: int = 10, compression: float | None = None, style: str = "keep"
    ) -> pd.DataFrame:
        """Up to `n` different outputs, best first: text, score, and the weighted parts that add up to it."""
        if not isinstance(n, int | np.integer) or n < 1:
            raise InputError(f"n is {n!r}; give a whole number from 1 up.")
        self._check_style(style)
        checked_words(sentence, self.language)
        return self._engine.nbest(sentence, self.weights_at(compression), style, compression == 0, n)

    def explain(
        self, sentence: str, *, compression: float | None = None, style: str = "keep"
    ) -> pd.DataFrame:
        """Which words became which, in the output's order: source, output, action; for edits, reason too."""
        self._check_style(style)
        checked_words(sentence, self.language)
        return self._engine.explain(sentence, self.weights_at(compression), style, compression == 0)

    def save(self, path: str | FilePath) -> None:
        storage.write(path, vars(self))

    @classmethod
    def load(cls, path: str | FilePath) -> "Shortener":
        return cls(**storage.read(path))

    def weights_at(self, compression: float | None = None) -> dict[str, float]:
        """All the weights, with the length weight or bar that gave this compression on development data."""
        value = self.calibration.weight_for(self.compression)
        if compression is not None:
            check_compression(compression)
            value, most = self.calibration.weight_for(compression), max(self.calibration.compressions)
            if compression > most + 0.005:
                message = f"can drop about {most:.0%} of the words, not {compression:.0%}."
                warnings.warn(f"This {self.method} model {message}", InputWarning, stacklevel=3)
        if self.method == "edits" and compression is None:
            return dict(self.weights)
        return {**self.weights, self._engine.dial: value}

    def prepare(self, sentence: str) -> Prepared:
        return self._searcher.prepare(sentence)

    def decode(self, sentence: Prepared, weights: Weights) -> tuple[str, Path]:
        """The best acceptable output and its path, or else the sentence as it is and no path."""
        return self._searcher.decode(sentence, weights)

    @property
    def _engine(self) -> Editor | Searcher:
        return Editor(self.model) if isinstance(self.model, EditModel) else self._searcher

    @property
    def _searcher(self) -> Searcher:
        if isinstance(self.model, EditModel):
            raise InputError("The edit model has no search to prepare; use shorten, explain or nbest.")
        return Searcher(self.model, self.language)

    def _check_style(self, style: str) -> None:
        require_choice("style", style, STYLES)
        if style != "keep" and self.method != "edits":
            raise InputError(
                f"style {style!r} needs method 'edits', and this is {self.method!r}; train that."
            )

    def _compression_at(self, texts: Sequence[str]) -> Callable[[float], float]:
        """The compression of these sentences, as a function of the length weight or the bar."""
        outputs, dial = self._engine.outputs(texts), self._engine.dial
        return lambda at: measures.compression(texts, outputs({**self.weights, dial: at}), self.language)

    def _warn_of_a_miss(self, texts: Sequence[str], reached: float, asked: float) -> None:
        """Compression is an average, so the fewer the words, the further they may miss it."""
        if abs(reached - asked) > max(0.03, 1 / math.sqrt(count_words(texts, self.language))):
            message = f"This {self.method} model dropped {reached:.0%} of the words, not {asked:.0%}."
            warnings.warn(message, InputWarning, stacklevel=3)
