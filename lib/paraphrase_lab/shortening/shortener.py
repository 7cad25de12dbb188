"""A trained sentence shortener: one model, its weights, and the length weight for each compression."""

import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache, lru_cache, partial
from itertools import chain, islice
from numbers import Real
from pathlib import Path as FilePath
from typing import NamedTuple

import numpy as np
import pandas as pd

from paraphrase_lab.alignment.schedule import SCHEDULE
from paraphrase_lab.compiled import in_threads, without_collecting
from paraphrase_lab.corpora.limits import MAX_SENTENCE_CHARACTERS
from paraphrase_lab.errors import InputError, InputWarning, require_choice
from paraphrase_lab.progress import progress
from paraphrase_lab.shortening import edit_tables, measures, storage
from paraphrase_lab.shortening.channel import COPY_PRIOR, Channel, build_channel
from paraphrase_lab.shortening.decoder import (
    Options,
    Path,
    Weights,
    best_path,
    edits_by_gain,
    ranked_paths,
    total_score,
    with_copies,
)
from paraphrase_lab.shortening.edits import STYLES, Edit, EditModel, train_edits
from paraphrase_lab.shortening.models import METHODS, Model, model_language, model_translation, train_model
from paraphrase_lab.shortening.pairs import as_groups, build_trees, resolve_threshold
from paraphrase_lab.shortening.phrase_model import PhraseModel
from paraphrase_lab.shortening.rendering import fixed_words, placed_words, render
from paraphrase_lab.shortening.splits import split_development, without_held_out
from paraphrase_lab.shortening.tuning import LENGTH_WEIGHTS, Calibration, calibrate, tune
from paraphrase_lab.text.words import Word, analyse, check_language, language_mismatch, tokenize

# The share of the references' compression that each method aims at. The first two are Table 1's.
SHARE_OF_REFERENCE = {"ibm4": 27 / 32, "bigram": 36 / 32, "phrase": 29 / 32}
WEIGHTS: dict[str, dict[str, float]] = {
    "ibm4": {"language": 0.5},
    "bigram": {"language": 1.0},
    "phrase": {
        "language": 0.5,
        "direct": 1,
        "inverse": 0.2,
        "support": 1,
        "edits": 0,
        "lost": -8,
        "added": -2,
        "courtesy": -10,
    },
}
_TRIED = {"lost": (-4,), "language": (0.25, 1), "support": (0, 3), "inverse": (0, 0.6), "edits": (-1, 1)}
_TRIES_PER_OUTPUT = 20
_AIMING_SENTENCES = 250
_REMEMBERED_WORDS = 25  # A longer sentence's options take too much memory to keep.
_BARS = [tenths / 10 for tenths in range(11)]


class Prepared(NamedTuple):
    """A sentence with its options, which can be searched under any weights."""

    text: str
    words: list[Word]
    options: Options
    texts: dict[tuple[int, ...], str | None]  # Paths already rendered; tuning meets each many times


@dataclass(frozen=True)
class Shortener:
    method: str
    language: str
    model: Model | EditModel
    weights: Weights  # The edit model has only "bar", the confidence that an edit needs by default.
    calibration: Calibration
    compression: float  # What `shorten` aims at by default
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
            edits = train_edits(training, language, seed)
            draft = cls(method, language, edits, {"bar": edits.default_bar}, Calibration([0.0], [0.0]), 0.0)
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
        return cls("ibm4", language, channel, {"language": language_weight}, Calibration([0.0], [0.0]), 0.0)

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
        draft = cls(method, language, model, weights or WEIGHTS[method], Calibration([0.0], [0.0]), target)
        if method == "phrase" and weights is None:
            prepared, quality = list(map(draft.prepare, sources)), _quality(sources, references, language)
            words = sum(len(sentence.words) for sentence in prepared)

            def at_target(weights: Weights) -> float:
                def rough(length: float) -> float:  # Counts the search's own words, without rendering them
                    tried = {**weights, "length": length}
                    kept = sum(len(each.options.words(best_path(each.options, tried))) for each in prepared)
                    return 1 - kept / words

                length = calibrate(rough, target, 7, 0).weight_for(target)
                return quality(draft._texts(prepared, {**weights, "length": length}))

            draft = replace(draft, weights=tune(at_target, draft.weights, _TRIED))
        return replace(draft, calibration=calibrate(draft._compression_at(sources), target))

    def aimed_at(self, sources: Iterable[str], compression: float) -> "Shortener":
        """A copy that by default drops this share of the words of such sentences. No reference is used."""
        _check_compression(compression)
        texts = [text for text in _sentences(sources) if tokenize(text, language=self.language)]
        if not (texts := texts[:_AIMING_SENTENCES]):
            raise InputError("aimed_at has no sentence to aim with; give some.")
        reached, editing = self._compression_at(texts), self.method == "edits"
        curve = calibrate(reached, compression, 7, 0, (0.0, 1.0) if editing else LENGTH_WEIGHTS)
        value = curve.weight_for(compression)
        self._warn_of_a_miss(texts, reached(value), compression)
        weights = {"bar": value} if editing else self.weights
        return replace(self, weights=weights, calibration=curve, compression=compression)

    def shorten(
        self, sentences: Iterable[str], *, compression: float | None = None, style: str = "keep"
    ) -> list[str]:
        """Each sentence shortened on its own. `compression` is the share of words to drop on average.

        With `style="plain"`, the edit model may drop politeness too.
        """
        self._check_style(style)
        texts, weights = _sentences(sentences), self.weights_at(compression)
        if compression == 0:
            return texts
        outputs = [
            self._output(text, weights, style) if tokenize(text, language=self.language) else text
            for text in progress(texts, "Shortening")
        ]
        if compression is not None and any(tokenize(text, language=self.language) for text in texts):
            self._warn_of_a_miss(texts, measures.compression(texts, outputs, self.language), compression)
        return outputs

    def nbest(
        self, sentence: str, *, n: int = 10, compression: float | None = None, style: str = "keep"
    ) -> pd.DataFrame:
        """Up to `n` different outputs, best first: text, score, and the weighted parts that add up to it."""
        if not isinstance(n, int | np.integer) or n < 1:
            raise InputError(f"n is {n!r}; give a whole number from 1 up.")
        self._check_style(style)
        if isinstance(self.model, EditModel):
            return edit_tables.nbest(sentence, *self._edits(self.model, sentence, compression, style), n)
        prepared, weights = self.prepare(sentence), self.weights_at(compression)
        options, rows = prepared.options, {}
        chosen = self._path(prepared, compression)
        ceiling = total_score(options.parts(chosen), weights) + 1e-9  # So that the first row is `shorten`'s
        for path in chain([chosen], islice(ranked_paths(options, weights), n * _TRIES_PER_OUTPUT)):
            parts, text = options.parts(path), self._text_if_acceptable(prepared, path)
            if text and text not in rows and (score := total_score(parts, weights)) <= ceiling:
                rows[text] = {"score": score, **{k: weights.get(k, 1.0) * v + 0.0 for k, v in parts.items()}}
            if len(rows) == n:
                break
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("text").reset_index()

    def explain(
        self, sentence: str, *, compression: float | None = None, style: str = "keep"
    ) -> pd.DataFrame:
        """Which words became which, in the output's order: source, output, action; for edits, reason too."""
        self._check_style(style)
        if isinstance(self.model, EditModel):
            edits, _ = self._edits(self.model, sentence, compression, style)
            return edit_tables.explain(sentence, edits, self.language)
        prepared = self.prepare(sentence)
        options, rows = prepared.options, []
        for option in self._path(prepared, compression):
            before = [options.source[k] for k in options.positions(option)]
            after = list(options.outputs[option])
            rows.append((" ".join(before), " ".join(after), edit_tables.action(before, after)))
        return pd.DataFrame(rows, columns=["source", "output", "action"])

    def save(self, path: str | FilePath) -> None:
        storage.save(path, *(getattr(self, field.name) for field in fields(self)))

    @classmethod
    def load(cls, path: str | FilePath) -> "Shortener":
        return cls(**storage.read(path))

    def weights_at(self, compression: float | None = None) -> dict[str, float]:
        """All the weights, with the length weight or bar that gave this compression on development data."""
        value = self.calibration.weight_for(self.compression)
        if compression is not None:
            _check_compression(compression)
            value, most = self.calibration.weight_for(compression), max(self.calibration.compressions)
            if compression > most + 0.005:
                message = f"can drop about {most:.0%} of the words, not {compression:.0%}."
                warnings.warn(f"This {self.method} model {message}", InputWarning, stacklevel=3)
        if self.method == "edits":
            return dict(self.weights) if compression is None else {"bar": value}
        return {**self.weights, "length": value}

    def prepare(self, sentence: str) -> Prepared:
        if isinstance(self.model, EditModel):
            raise InputError("The edit model has no search to prepare; use shorten, explain or nbest.")
        words = tuple(self._words(sentence))
        prepare = _prepare if len(words) <= _REMEMBERED_WORDS else _prepare.__wrapped__
        return prepare(self.model, self.language, sentence, words)

    def decode(self, sentence: Prepared, weights: Weights) -> tuple[str, Path]:
        """The best acceptable output and its path, or else the sentence as it is and no path."""
        path = best_path(sentence.options, weights)
        if text := self._text_if_acceptable(sentence, path):
            return text, path
        result: tuple[str, Path] = sentence.text, []
        if not isinstance(self.model, PhraseModel):  # The best output had no words, so take the next.
            others = islice(ranked_paths(sentence.options, weights, margin=100), _TRIES_PER_OUTPUT)
            return next(
                ((text, p) for p in others if (text := self._text_if_acceptable(sentence, p))), result
            )
        edits: Path = []
        for edit in edits_by_gain(sentence.options, path, weights):  # Singly, since sound edits can clash.
            trial = with_copies(sentence.options, [*edits, edit])
            if text := self._text_if_acceptable(sentence, trial):
                edits, result = [*edits, edit], (text, trial)
        return result

    def _words(self, sentence: str) -> list[Word]:
        _check_sentence(sentence, "The sentence")
        if not (words := analyse(sentence, language=self.language)):
            raise InputError("The sentence has no words; give one that has.")
        return words

    def _check_style(self, style: str) -> None:
        require_choice("style", style, STYLES)
        if style != "keep" and self.method != "edits":
            raise InputError(
                f"style {style!r} needs method 'edits', and this is {self.method!r}; train that."
            )

    def _output(self, text: str, weights: Weights, style: str) -> str:
        if isinstance(self.model, EditModel):
            return self.model.shorten(text, bar=weights["bar"], style=style)
        return self.decode(self.prepare(text), weights)[0]

    def _edits(
        self, model: EditModel, text: str, compression: float | None, style: str
    ) -> tuple[list[Edit], float]:
        """The edits of what `shorten` returns, and the bar that they passed."""
        self._words(text)
        bar = self.weights_at(compression)["bar"]
        return [] if compression == 0 else model.edits(text, bar=bar, style=style), bar

    def _compression_at(self, texts: Sequence[str]) -> Callable[[float], float]:
        """The compression of these sentences, as a function of the length weight or the bar."""
        prepared = [] if self.method == "edits" else [self.prepare(text) for text in texts]

        def outputs(value: float) -> list[str]:
            if self.method == "edits":
                return [self._output(text, {"bar": value}, "keep") for text in texts]
            return self._texts(prepared, {**self.weights, "length": value})

        return lambda value: measures.compression(texts, outputs(value), self.language)

    def _texts(self, prepared: Sequence[Prepared], weights: Weights) -> list[str]:
        each = in_threads if isinstance(self.model, Channel) else map  # Only its searches are long enough.
        return [text for text, _ in each(partial(self.decode, weights=weights), prepared)]

    def _warn_of_a_miss(self, texts: Sequence[str], reached: float, asked: float) -> None:
        """Compression is an average, so the fewer the words, the further they may miss it."""
        words = sum(len(tokenize(text, language=self.language)) for text in texts)
        if abs(reached - asked) > max(0.03, 1 / math.sqrt(words)):
            message = f"This {self.method} model dropped {reached:.0%} of the words, not {asked:.0%}."
            warnings.warn(message, InputWarning, stacklevel=3)

    def _path(self, sentence: Prepared, compression: float | None) -> Path:
        """The path of what `shorten` returns."""
        path = self.decode(sentence, self.weights_at(compression))[1]
        return path if path and compression != 0 else with_copies(sentence.options, [])

    def _text_if_acceptable(self, sentence: Prepared, path: Path) -> str | None:
        if (key := tuple(path)) not in sentence.texts:
            sentence.texts[key] = self._render(sentence, path)
        return sentence.texts[key]

    def _render(self, sentence: Prepared, path: Path) -> str | None:
        options = sentence.options
        if options.words(path) == options.source:
            return sentence.text
        text = render(sentence.text, options.source, placed_words(options, path), self.language)
        if not any(letter.isalnum() for letter in text):
            return None
        if isinstance(self.model, PhraseModel):
            output = analyse(text, language=self.language)
            return text if self.model.accepts(sentence.words, options.tokens(path), output) else None
        return text


@lru_cache(maxsize=1500)  # A test set is shortened many times, to aim and then at each compression.
def _prepare(model: Model, language: str, text: str, words: tuple[Word, ...]) -> Prepared:
    fixed = fixed_words([word.surface for word in words], language)
    return Prepared(text, list(words), model.options(words, fixed), {})


def _check_compression(share: float) -> None:
    if not (isinstance(share, Real) and 0 <= share < 1):
        raise InputError(f"compression is {share!r}; give a share from 0 to below 1, such as 0.2.")


def _sentences(sentences: Iterable[str]) -> list[str]:
    if isinstance(sentences, str):
        raise InputError("shorten takes a list of sentences, not one string; pass [sentence].")
    if isinstance(sentences, pd.DataFrame):
        raise InputError("shorten takes a list of sentences, not a table; pass its column of text.")
    texts = list(sentences)
    for number, text in enumerate(texts, 1):
        _check_sentence(text, f"Sentence {number}")
    return texts


def _check_sentence(text: str, name: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"{name} is {text!r}, not text; drop or fill the empty cells.")
    if len(text) > MAX_SENTENCE_CHARACTERS:
        limit = f"MAX_SENTENCE_CHARACTERS ({MAX_SENTENCE_CHARACTERS:,})"
        raise InputError(f"{name} has {len(text):,} characters, over {limit}; split it.")


def _quality(
    sources: Sequence[str], references: Sequence[str], language: str
) -> Callable[[Sequence[str]], float]:
    """Mean chrF plus content-word recall. Weights are compared at one compression, so copying cannot win."""

    @cache
    def of_one(n: int, output: str) -> float:
        recall = measures.sentence_measures(sources[n], output, language)["recall"]
        return measures.sentence_chrf([output], [references[n]])[0] / 100 + np.nan_to_num(recall, nan=1)

    return lambda outputs: float(np.mean([of_one(n, output) for n, output in enumerate(outputs)]))
