"""Part 2: extract paraphrases with a document structure model (Wang et al.)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submod_attrs={"mining": ["recurring_points"]})
