"""A trained sentence shortener: one model, its weights, and the length weight for each compression."""

import inspect
import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path as FilePath

import numpy as np
import pandas as pd

from paraphrase_lab import finch
from paraphrase_lab.errors import InputError, InputWarning, require_choice
from paraphrase_lab.progress import progress
from paraphrase_lab.shortening import storage
from paraphrase_lab.shortening.checks import (
    check_compression,
    check_groups,
    check_has_words,
    check_threshold,
    checked_sentences,
)
from paraphrase_lab.shortening.editor import Editor
from paraphrase_lab.shortening.edits import STYLES, EditModel
from paraphrase_lab.shortening.training import AIMING_SENTENCES, TRAINERS
from paraphrase_lab.smt.calibration import Calibration, calibrate
from paraphrase_lab.smt.channel import COPY_PRIOR
from paraphrase_lab.smt.decoder import Path, Weights
from paraphrase_lab.smt.schedule import SCHEDULE, parse_schedule
from paraphrase_lab.smt.searcher import Model, Prepared, Searcher
from paraphrase_lab.text.words import check_language, count_words, require_language

_UNCALIBRATED = Calibration([0.0], [0.0])


def arguments_of(method: str) -> set[str]:
    """Return the names of the arguments of `Shortener.train` that a method uses."""
    require_choice("method", method, TRAINERS)
    return set(inspect.signature(TRAINERS[method]).parameters)


def _refuse_unless_default(name: str, value: object, method: str) -> None:
    default = inspect.signature(Shortener.train).parameters[name].default
    if type(value) is not type(default) or value != default:
        methods = " or ".join(repr(other) for other in TRAINERS if name in arguments_of(other))
        raise InputError(f"method {method!r} does not use {name}; leave it out, or use method {methods}.")


@dataclass(frozen=True)
class Shortener:
    """A trained sentence shortener. Make one with `train` or `load`, and use it with `shorten`."""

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
        method: str = "edits",
        language: str = "ja",
        cluster_threshold: float | str = "auto",
        seed: int = 0,
        schedule: str = SCHEDULE,
        text: Iterable[str] | pd.DataFrame | None = None,
        edit_distances: Callable = finch.edit_distances,
        pair_cluster: Callable = finch.pair_cluster,
    ) -> "Shortener":
        """Return a shortener trained on nine tenths of the groups, with its weights set on the rest.

        `groups` is a table from `read_groups`. `method` is "edits", our own and the one to use; "ibm4", the
        paper's system; "bigram", its baseline; or "phrase", a phrase-based system.

        "ibm4" and "phrase" take `cluster_threshold` and `schedule`. "ibm4" and "bigram" take `text`, which is
        further sentences or groups for the language model. "ibm4" takes `edit_distances` and `pair_cluster`,
        which replace those steps of `finch`. An argument that the method does not take is an error.
        """
        used = arguments_of(method)
        given = {
            "cluster_threshold": cluster_threshold,
            "schedule": schedule,
            "text": text,
            "edit_distances": edit_distances,
            "pair_cluster": pair_cluster,
        }
        for name in given:
            if name not in used:
                _refuse_unless_default(name, given[name], method)
        check_threshold(cluster_threshold)
        parse_schedule(schedule)
        language = check_language(language)
        check_groups(groups)
        require_language(groups["text"].tolist(), language)
        arguments = {name: value for name, value in given.items() if name in used}
        return cls(method, language, *TRAINERS[method](groups, language, seed, **arguments))

    @classmethod
    def from_pairs(
        cls,
        pairs: pd.DataFrame,
        groups: pd.DataFrame,
        *,
        language: str = "ja",
        schedule: str = SCHEDULE,
        copy_prior: float = COPY_PRIOR,
        language_weight: float = finch.SMT_WEIGHTS["language"],
    ) -> "Shortener":
        """Return Model 4 of `pairs` with a language model of `groups`. Set its length with `aimed_at`."""
        language = check_language(language)
        model = finch.train_smt(pairs, groups, language, schedule=schedule, copy_prior=copy_prior)
        return cls("ibm4", language, model, {"language": language_weight})

    def aimed_at(self, sources: Iterable[str], compression: float) -> "Shortener":
        """Return a copy that by default drops this share of such sentences' words. It uses no reference."""
        check_compression(compression)
        texts = [text for text in checked_sentences(sources) if count_words([text], self.language)]
        texts = texts[:AIMING_SENTENCES]
        if not texts:
            raise InputError("aimed_at has no sentence to aim with; give some.")
        engine = self._engine()
        outputs_at = engine.outputs(texts)

        def compression_at(value: float) -> float:
            outputs = outputs_at({**self.weights, engine.dial: value})
            return finch.compression(texts, outputs, self.language)

        calibration = calibrate(compression_at, compression, whole_range=False, ends=engine.ends)
        value = calibration.weight_for(compression)
        self._warn_of_a_miss(texts, compression_at(value), compression)
        weights = {**self.weights, engine.dial: value}
        return replace(self, weights=weights, calibration=calibration, compression=compression)

    def shorten(
        self, sentences: Iterable[str], *, compression: float | None = None, style: str = "keep"
    ) -> list[str]:
        """Return each sentence shortened on its own.

        `compression` is the share of words to drop on average; 0 changes nothing. With `style="plain"`, the
        edit model may drop politeness too.
        """
        engine = self._engine(style)
        texts = checked_sentences(sentences)
        weights = self.weights_at(compression)
        if compression == 0:
            return texts
        outputs = [
            engine.output(text, weights) if count_words([text], self.language) else text
            for text in progress(texts, "Shortening")
        ]
        if compression is not None and count_words(texts, self.language):
            self._warn_of_a_miss(texts, finch.compression(texts, outputs, self.language), compression)
        return outputs

    def nbest(
        self, sentence: str, *, n: int = 10, compression: float | None = None, style: str = "keep"
    ) -> pd.DataFrame:
        """Return up to `n` different outputs, best first: `text`, `score`, and the score's weighted parts."""
        if not isinstance(n, int | np.integer) or n < 1:
            raise InputError(f"n is {n!r}; give a whole number from 1 up.")
        check_has_words(sentence, self.language)
        return self._engine(style).nbest(sentence, self.weights_at(compression), compression == 0, n)

    def explain(
        self, sentence: str, *, compression: float | None = None, style: str = "keep"
    ) -> pd.DataFrame:
        """Return which words became which: `source`, `output`, `action`, and for "edits" the `reason`."""
        check_has_words(sentence, self.language)
        return self._engine(style).explain(sentence, self.weights_at(compression), compression == 0)

    def save(self, path: str | FilePath) -> None:
        """Write the model to a file, which `load` reads."""
        storage.write(path, vars(self))

    @classmethod
    def load(cls, path: str | FilePath) -> "Shortener":
        """Return the shortener that `save` wrote. No code in the file is run."""
        return cls(**storage.read(path))

    def weights_at(self, compression: float | None = None) -> dict[str, float]:
        """Return all the weights, with the one that gave this compression on development data."""
        dial = self._engine().dial
        if compression is None:  # A length weight comes from the curve; an edit model stores its confidence.
            return {dial: self.calibration.weight_for(self.compression), **self.weights}
        check_compression(compression)
        most = max(self.calibration.compressions)
        if compression > most + 0.005:
            message = f"can drop about {most:.0%} of the words, not {compression:.0%}."
            warnings.warn(f"This {self.method} model {message}", InputWarning, stacklevel=3)
        return {**self.weights, dial: self.calibration.weight_for(compression)}

    def prepare(self, sentence: str) -> Prepared:
        """Return the sentence with its options, for watching the decoder or searching it many times."""
        check_has_words(sentence, self.language)
        return self._searcher().prepare(sentence)

    def decode(self, sentence: Prepared, weights: Weights) -> tuple[str, Path]:
        """Return the best acceptable output and its path, or else the sentence as it is and no path."""
        return self._searcher().decode(sentence, weights)

    def _engine(self, style: str = "keep") -> Editor | Searcher:
        require_choice("style", style, STYLES)
        if isinstance(self.model, EditModel):
            return Editor(self.model, style)
        if style != "keep":
            raise InputError(
                f"style {style!r} needs method 'edits', and this is {self.method!r}; train that."
            )
        return Searcher(self.model, self.language)

    def _searcher(self) -> Searcher:
        engine = self._engine()
        if not isinstance(engine, Searcher):
            raise InputError("The edit model has no search to prepare; use shorten, explain or nbest.")
        return engine

    def _warn_of_a_miss(self, texts: Sequence[str], reached: float, asked: float) -> None:
        # Compression is an average, so the fewer the words, the further they may miss it.
        if abs(reached - asked) > max(0.03, 1 / math.sqrt(count_words(texts, self.language))):
            message = f"This {self.method} model dropped {reached:.0%} of the words, not {asked:.0%}."
            warnings.warn(message, InputWarning, stacklevel=3)
