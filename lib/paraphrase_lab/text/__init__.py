"""Words and sentences, and rough glosses of Japanese."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "glosses": ["glossed", "glossed_edits"],
        "words": ["analyse", "tokenize"],
    },
)
