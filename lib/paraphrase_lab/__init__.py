"""The helpers behind the paraphrase-lab notebooks. `docs/library.md` describes the public names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from paraphrase_lab.alignment.training import align
    from paraphrase_lab.corpora.documents import read_documents
    from paraphrase_lab.corpora.groups import read_groups
    from paraphrase_lab.corpora.labels import read_labels
    from paraphrase_lab.errors import InputError
    from paraphrase_lab.extraction.extractor import Extractor
    from paraphrase_lab.extraction.similarity import similarity
    from paraphrase_lab.extraction.structure import StructureModel
    from paraphrase_lab.shortening.pairs import make_pairs
    from paraphrase_lab.shortening.shortener import Shortener
    from paraphrase_lab.text.words import tokenize

__all__ = [
    "Extractor",
    "InputError",
    "Shortener",
    "StructureModel",
    "align",
    "make_pairs",
    "read_documents",
    "read_groups",
    "read_labels",
    "similarity",
    "tokenize",
]

# Each name is imported on first use, so that importing the package does not load numba or scikit-learn.
_HOMES = {
    "Extractor": "extraction.extractor",
    "InputError": "errors",
    "Shortener": "shortening.shortener",
    "StructureModel": "extraction.structure",
    "align": "alignment.training",
    "make_pairs": "shortening.pairs",
    "read_documents": "corpora.documents",
    "read_groups": "corpora.groups",
    "read_labels": "corpora.labels",
    "similarity": "extraction.similarity",
    "tokenize": "text.words",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
