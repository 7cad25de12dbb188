"""Jiang-Conrath similarity between words, from the table in `data/wordnet/`."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd
from scipy import sparse

from paraphrase_lab.files import resource

CUT = 0.8  # Fernando and Stevenson count a lower word similarity as none.
# WordNet's rules for undoing a regular inflection: an ending, and what replaces it.
_ENDINGS = {
    "n": [("s", ""), ("ses", "s"), ("ves", "f"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh"),
          ("men", "man"), ("ies", "y")],
    "v": [("s", ""), ("ies", "y"), ("es", "e"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"),
          ("ing", "")],
}  # fmt: skip
# WordNet has no function words, only their homographs: "was" is Washingtons, and "he" is helium.
_AUXILIARIES = frozenset("be am is are was were been being do does did have has had having".split())
_FUNCTION_WORDS = frozenset(
    """a an the this these those i me my we us our you he him his she her it its they them who why
    as at by for in of off on out over to up down above till while and but or nor so then there here no
    can may might must shall will s t d m re ll ve""".split()
)


class WordNet:
    """Noun ("n") and verb ("v") senses. A sense is a row number of the table."""

    def __init__(self) -> None:
        with np.load(resource("data", "wordnet", "wordnet.npz")) as file:
            table = dict(file)

        def lines(name: str) -> list[str]:
            return table[name].tobytes().decode().split("\n")

        self.names, self.counts = lines("names"), table["counts"]
        with np.errstate(divide="ignore"):  # A sense that was never tagged is infinitely surprising.
            self.information = np.log(table["totals"][table["is_verb"].astype(int)] / self.counts)
        self._hypernyms, self._starts = table["hypernyms"], np.r_[0, np.cumsum(table["hypernym_counts"])]
        self._first = {
            part: dict(zip(lines(f"{part}_words"), table[f"{part}_senses"].tolist(), strict=True))
            for part in _ENDINGS
        }
        self._irregular = {
            part: {form: bases for form, *bases in map(str.split, lines(f"{part}_irregular"))}
            for part in _ENDINGS
        }

    def senses(self, word: str, part: str) -> list[int]:
        """Return the commonest sense of a word, and of its base: "glasses" are spectacles, and glass."""
        if word in _FUNCTION_WORDS or (part == "n" and word in _AUXILIARIES):
            return []
        first = self._first[part]
        irregular = self._irregular[part].get(word, [])
        regular = [word.removesuffix(end) + base for end, base in _ENDINGS[part] if word.endswith(end)]
        bases = [first[base] for base in irregular or regular if base in first]
        if word in first and (word in irregular or word.endswith("ss")):
            return [first[word]]  # "bed" and "boss" only look inflected
        own = [first[word]] if word in first else []
        return own + (bases if irregular else bases[:1])

    def hypernyms(self, sense: int) -> list[int]:
        """Return the senses of which this one is a kind."""
        return self._hypernyms[self._starts[sense] : self._starts[sense + 1]].tolist()

    def climbs(self, sense: int, limit: float) -> dict[int, float]:
        """Return the sense and its ancestors, each with the information lost on the way, up to `limit`."""
        found, todo = {sense: 0.0}, [sense] if self.counts[sense] else []
        while todo:
            for above in self.hypernyms(todo.pop()):
                lost = self.information[sense] - self.information[above]
                if lost <= limit and above not in found:
                    found[above] = lost
                    todo.append(above)
        return found


@cache
def wordnet() -> WordNet:
    return WordNet()


def word_similarities(words: Sequence[str], *, cut: float = CUT, parts: str = "nv") -> sparse.csr_array:
    """Return W[i, j] = min(1, 1 / (IC(i) + IC(j) − 2 IC(lowest common ancestor))), or 0 if below `cut`.

    The denominator is the two climbs to the ancestor added up. So only words that meet within a short
    climb can pass the cut, and the other pairs are never looked at.
    """
    net, limit = wordnet(), 1 / cut if cut else math.inf
    climbs = [
        (i, ancestor, lost)
        for i, word in enumerate(words)
        for part in parts
        for sense in net.senses(word, part)
        for ancestor, lost in net.climbs(sense, limit).items()
    ]
    climbs += [(i, -1 - i, 0.0) for i in range(len(words))]  # Every word meets itself, in WordNet or not.
    table = pd.DataFrame(climbs, columns=["word", "ancestor", "lost"])
    met = table.merge(table, on="ancestor")
    met["distance"] = met.lost_x + met.lost_y
    met = met[met.distance <= limit].sort_values("distance").drop_duplicates(["word_x", "word_y"])
    scores = 1 / np.maximum(met.distance.to_numpy(float), 1)
    where = met.word_x.to_numpy(int), met.word_y.to_numpy(int)
    return sparse.csr_array((scores, where), shape=(len(words), len(words)))
