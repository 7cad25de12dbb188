"""Word alignment: Model 1, the HMM, Models 3 and 4, and phrase pairs."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "phrases": ["phrase_spans", "symmetrise"],
        "training": ["align", "train_translation"],
    },
)
