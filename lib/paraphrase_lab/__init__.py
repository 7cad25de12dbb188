"""The tools of the paraphrase-lab notebooks: `import paraphrase_lab as lab`.

The papers' methods are `finch` and `wang`. The manual's names stand here, and each loads on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
