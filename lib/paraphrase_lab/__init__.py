"""The tools of the paraphrase-lab notebooks: `import paraphrase_lab as lab`.

The main names stand here, and the rest in `lab.text`, `lab.alignment`, `lab.shortening`, `lab.extraction`,
`lab.judging`, `lab.plots`, `lab.corpora` and `lab.runs`. Each loads on first use; `__init__.pyi` lists them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
