"""The questions that a judge is asked, and the answers allowed."""

import re
import unicodedata
from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    """A question about two texts, with the answers allowed."""

    name: str
    headings: tuple[str, str]
    question: str
    choices: tuple[tuple[str, str], ...]  # (value, meaning)
    symmetric: bool = False  # swapping the two texts gives the same item
    numbered: bool = False  # a choice may be typed as its place in the list

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(value for value, _ in self.choices)

    def parse(self, typed: object) -> str | None:
        """Return the value meant, whatever its case or width, or None if it is not on the scale."""
        text = unicodedata.normalize("NFKC", str(typed)).strip().casefold()
        text = re.sub(r"(?<=\d)[.,]0{1,2}$", "", text)
        if self.numbered:
            text = {str(place): value for place, value in enumerate(self.values, 1)}.get(text, text)
        return text if text in self.values else None


# Finch §7
ADEQUACY = Scale(
    "adequacy",
    ("Source", "Output"),
    "How much of the source's meaning does the output keep?",
    (
        ("1", "none of it"),
        ("2", "little of it"),
        ("3", "much of it"),
        ("4", "most of it"),
        ("5", "all of it"),
    ),
)

# Wang §3.3
CATEGORY = Scale(
    "category",
    ("Sentence A", "Sentence B"),
    "Do these two sentences say the same thing?",
    (
        ("paraphrase", "the whole sentences mean the same"),
        ("related", "a part of one restates a part of the other, even if the rest differs or disagrees"),
        ("unrelated", "no part is restated, though the topic may be shared"),
    ),
    symmetric=True,
    numbered=True,
)

FRAGMENT = Scale(
    "fragment",
    ("Phrase A", "Phrase B"),
    "Can these two phrases mean the same?",
    (("yes", "in some ordinary sentence, one could replace the other"), ("no", "the meaning would change")),
    symmetric=True,
)

NATURAL = Scale(
    "natural",
    ADEQUACY.headings,
    "Could a native speaker say exactly this?",
    (("yes", "the output is natural as it stands, whatever it means"), ("no", "it is broken or odd")),
)
KINDS = ("person", "model")

SCALES = (ADEQUACY, CATEGORY, FRAGMENT)
