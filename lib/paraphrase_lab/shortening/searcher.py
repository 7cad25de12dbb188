"""Text in, text out, for the methods that search under a length weight."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, islice
from typing import NamedTuple

import pandas as pd

from paraphrase_lab.compiled import in_threads
from paraphrase_lab.shortening.checks import checked_words
from paraphrase_lab.shortening.models import Model
from paraphrase_lab.shortening.phrase_model import PhraseModel
from paraphrase_lab.smt import decoder
from paraphrase_lab.smt.channel import Channel
from paraphrase_lab.smt.decoder import Options, Path, Weights
from paraphrase_lab.smt.rendering import explanation, fixed_words, placed_words, render
from paraphrase_lab.text.words import Word, analyse

_TRIES_PER_OUTPUT = 20
_REMEMBERED_WORDS = 25  # A longer sentence's options take too much memory to keep.


class Prepared(NamedTuple):
    """A sentence with its options, which can be searched under any weights."""

    text: str
    words: list[Word]
    options: Options
    texts: dict[tuple[int, ...], str | None]  # Paths already rendered; tuning meets each many times


@dataclass(frozen=True)
class Searcher:
    model: Model
    language: str
    dial, ends = "length", (-20.0, 12.0)  # The weight that sets the compression, and its range

    def output(self, text: str, weights: Weights, style: str) -> str:
        return self.decode(self.prepare(text), weights)[0]

    def outputs(self, texts: Sequence[str]) -> Callable[[Weights], list[str]]:
        """These sentences' outputs, as a function of the weights."""
        prepared = list(map(self.prepare, texts))
        each = in_threads if isinstance(self.model, Channel) else map  # Only its searches are long enough.
        return lambda weights: [text for text, _ in each(partial(self.decode, weights=weights), prepared)]

    def nbest(self, sentence: str, weights: Weights, style: str, unchanged: bool, n: int) -> pd.DataFrame:
        prepared = self.prepare(sentence)
        options, rows = prepared.options, {}
        chosen = self._path(prepared, weights, unchanged)
        ceiling = decoder.total_score(options.parts(chosen), weights) + 1e-9  # The first row is `shorten`'s.
        for path in chain([chosen], islice(decoder.ranked_paths(options, weights), n * _TRIES_PER_OUTPUT)):
            parts, text = options.parts(path), self._text_if_acceptable(prepared, path)
            if text and text not in rows and (score := decoder.total_score(parts, weights)) <= ceiling:
                rows[text] = {"score": score, **{k: weights.get(k, 1.0) * v + 0.0 for k, v in parts.items()}}
            if len(rows) == n:
                break
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("text").reset_index()

    def explain(self, sentence: str, weights: Weights, style: str, unchanged: bool) -> pd.DataFrame:
        prepared = self.prepare(sentence)
        options, path = prepared.options, self._path(prepared, weights, unchanged)
        return explanation((options.covered(option), options.outputs[option]) for option in path)

    def prepare(self, sentence: str) -> Prepared:
        words = tuple(checked_words(sentence, self.language))
        prepare = _prepare if len(words) <= _REMEMBERED_WORDS else _prepare.__wrapped__
        return prepare(self.model, self.language, sentence, words)

    def decode(self, sentence: Prepared, weights: Weights) -> tuple[str, Path]:
        options = sentence.options
        path = decoder.best_path(options, weights)
        if text := self._text_if_acceptable(sentence, path):
            return text, path
        result: tuple[str, Path] = sentence.text, []
        if not isinstance(self.model, PhraseModel):  # The best output had no words, so take the next.
            others = islice(decoder.ranked_paths(options, weights, margin=100), _TRIES_PER_OUTPUT)
            acceptable = ((text, p) for p in others if (text := self._text_if_acceptable(sentence, p)))
            return next(acceptable, result)
        edits: Path = []
        for edit in decoder.edits_by_gain(options, path, weights):  # Singly, since sound edits can clash.
            trial = decoder.with_copies(options, [*edits, edit])
            if text := self._text_if_acceptable(sentence, trial):
                edits, result = [*edits, edit], (text, trial)
        return result

    def _path(self, sentence: Prepared, weights: Weights, unchanged: bool) -> Path:
        """The path of what `shorten` returns."""
        path = [] if unchanged else self.decode(sentence, weights)[1]
        return path or decoder.with_copies(sentence.options, [])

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
