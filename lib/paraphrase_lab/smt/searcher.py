"""Text in, text out: the decoder's search, for any model that lists a sentence's options."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import chain, islice
from typing import NamedTuple, Protocol, runtime_checkable

import pandas as pd

from paraphrase_lab.compiled import in_threads
from paraphrase_lab.smt import decoder
from paraphrase_lab.smt.calibration import LENGTH_WEIGHTS
from paraphrase_lab.smt.channel import Channel
from paraphrase_lab.smt.decoder import Options, Path, Weights
from paraphrase_lab.smt.language_model import LanguageModel
from paraphrase_lab.smt.rendering import explanation, fixed_words, placed_words, render
from paraphrase_lab.text.words import Word, analyse

_TRIES_PER_OUTPUT = 20
_REMEMBERED_WORDS = 25  # A longer sentence's options take too much memory to keep.
_WIDE_MARGIN = 100
_FLOAT_ERROR = 1e-9


class Model(Protocol):
    """What the search needs of a model."""

    @property
    def language_model(self) -> LanguageModel: ...

    def options(self, source: Sequence[Word], fixed: Sequence[bool]) -> Options: ...


@runtime_checkable
class Guard(Protocol):
    """What a model adds if it may refuse a finished output."""

    def accepts(self, source: Sequence[Word], planned: Sequence[str], output: Sequence[Word]) -> bool: ...

    def fallback(
        self, options: Options, path: Path, weights: Weights, acceptable: Callable[[Path], bool]
    ) -> Path: ...


class Prepared(NamedTuple):
    """A sentence with its options, which can be searched under any weights."""

    text: str
    words: list[Word]
    options: Options
    texts: dict[tuple[int, ...], str | None]  # Paths already rendered; tuning meets each many times


@dataclass(frozen=True)
class Searcher:
    """A model's decoder. Every sentence that it is given must have a word."""

    model: Model
    language: str
    dial = "length"  # The weight that sets the compression
    ends = LENGTH_WEIGHTS

    def output(self, text: str, weights: Weights) -> str:
        """Return the best output for one sentence."""
        return self.decode(self.prepare(text), weights)[0]

    def outputs(self, texts: Sequence[str]) -> Callable[[Weights], list[str]]:
        """Return these sentences' outputs as a function of the weights, listing their options only once."""
        prepared = [self.prepare(text) for text in texts]
        apply = in_threads if isinstance(self.model, Channel) else map  # Only its searches repay a thread.

        def outputs_at(weights: Weights) -> list[str]:
            return [text for text, _ in apply(partial(self.decode, weights=weights), prepared)]

        return outputs_at

    def nbest(self, text: str, weights: Weights, unchanged: bool, n: int) -> pd.DataFrame:
        """Return up to `n` different outputs, the chosen one first, with their scores' weighted parts."""
        sentence = self.prepare(text)
        options = sentence.options
        chosen = self._chosen_path(sentence, weights, unchanged)
        ceiling = decoder.total_score(options.parts(chosen), weights) + _FLOAT_ERROR
        runners_up = islice(decoder.ranked_paths(options, weights), n * _TRIES_PER_OUTPUT)
        rows = {}
        for path in chain([chosen], runners_up):
            output = self._text_of(sentence, path)
            parts = options.parts(path)
            score = decoder.total_score(parts, weights)
            if output and output not in rows and score <= ceiling:
                # Adding zero turns -0.0 into 0.0.
                weighted = {name: weights.get(name, 1.0) * part + 0.0 for name, part in parts.items()}
                rows[output] = {"score": score, **weighted}
            if len(rows) == n:
                break
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("text").reset_index()

    def explain(self, text: str, weights: Weights, unchanged: bool) -> pd.DataFrame:
        """Return which words of the sentence became which words of its output."""
        sentence = self.prepare(text)
        options = sentence.options
        path = self._chosen_path(sentence, weights, unchanged)
        return explanation((options.covered(option), options.outputs[option]) for option in path)

    def prepare(self, text: str) -> Prepared:
        """Return the sentence with its options."""
        words = tuple(analyse(text, language=self.language))
        if len(words) <= _REMEMBERED_WORDS:
            return _prepare_and_remember(self.model, self.language, text, words)
        return _prepare(self.model, self.language, text, words)

    def decode(self, sentence: Prepared, weights: Weights) -> tuple[str, Path]:
        """Return the best acceptable output and its path, or else the sentence as it is and no path."""

        def acceptable(path: Path) -> bool:
            return self._text_of(sentence, path) is not None

        path = decoder.best_path(sentence.options, weights)
        if not acceptable(path):
            if self._guard:
                path = self._guard.fallback(sentence.options, path, weights, acceptable)
            else:
                ranked = decoder.ranked_paths(sentence.options, weights, margin=_WIDE_MARGIN)
                path = next(filter(acceptable, islice(ranked, _TRIES_PER_OUTPUT)), [])
        return self._text_of(sentence, path) or sentence.text, path

    @cached_property
    def _guard(self) -> Guard | None:
        return self.model if isinstance(self.model, Guard) else None

    def _chosen_path(self, sentence: Prepared, weights: Weights, unchanged: bool) -> Path:
        path = [] if unchanged else self.decode(sentence, weights)[1]
        return path or decoder.with_copies(sentence.options, [])

    def _text_of(self, sentence: Prepared, path: Path) -> str | None:
        """Return a path's output, or None if it has no word or the model refuses it."""
        key = tuple(path)
        if key not in sentence.texts:
            sentence.texts[key] = self._render(sentence, path)
        return sentence.texts[key]

    def _render(self, sentence: Prepared, path: Path) -> str | None:
        options = sentence.options
        if options.words(path) == options.source:
            return sentence.text
        text = render(sentence.text, options.source, placed_words(options, path), self.language)
        if not any(letter.isalnum() for letter in text):
            return None
        if self._guard:
            output = analyse(text, language=self.language)
            if not self._guard.accepts(sentence.words, options.tokens(path), output):
                return None
        return text


def _prepare(model: Model, language: str, text: str, words: tuple[Word, ...]) -> Prepared:
    fixed = fixed_words([word.surface for word in words], language)
    return Prepared(text, list(words), model.options(words, fixed), {})


# A test set is shortened many times, to aim and then at each compression.
_prepare_and_remember: Callable[..., Prepared] = lru_cache(maxsize=1500)(_prepare)
