"""Files in, tables out."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__, submod_attrs={"catalogue": ["CATALOGUE", "fetch"], "decoding": ["read_text"]}
)
