"""The book site. Its source folder is the checkout, so the links that work on GitHub work here too."""

import inspect
from collections.abc import Iterator
from typing import Any

import matplotlib_fontja
import nbformat
from sphinx.application import Sphinx

import paraphrase_lab as lab

project = html_title = "paraphrase-lab"
extensions = ["myst_nb", "sphinx-mathjax-offline"]
root_doc = "docs/index"
include_patterns = ["README.md", "data/README.md", "docs/*.md", "notebooks/*.ipynb"]
exclude_patterns = [".*", "runs", "site"]

nb_execution_mode = "off"  # The site shows the recorded outputs.
nb_code_prompt_show, nb_code_prompt_hide = "Show the setup", "Hide the setup"
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
maximum_signature_line_length = 80

html_theme = "sphinx_book_theme"
html_theme_options = {"footer_content_items": [], "navbar_persistent": []}
html_context = {"default_mode": "light"}  # The figures have a white ground.
html_static_path = ["site/book.css", str(matplotlib_fontja.get_font_path())]  # A font, with its licence
html_css_files = ["book.css"]
html_extra_path = ["site/index.html"]
html_sourcelink_suffix = ""


def arguments_of(function: Any) -> str:
    """Without the types, which NumPy spells out over many lines."""
    given = inspect.signature(function).parameters.values()
    return str(inspect.Signature([p.replace(annotation=p.empty) for p in given if p.name != "self"]))


def entry(kind: str, name: str, value: Any, members: str = "") -> str:
    """The docstrings are Markdown, which autodoc would misread."""
    if kind in ("data", "property"):
        text = inspect.getdoc(value) if kind == "property" else ""
    else:
        text = inspect.cleandoc(value.__doc__ or "")
        text = "" if text.startswith(f"{value.__name__}(") else text  # A dataclass's only repeats its fields.
        if inspect.isfunction(inspect.unwrap(value.__init__ if kind == "class" else value)):
            name += arguments_of(value)
    fence = "````" if kind == "class" else "```"
    return f"{fence}{{py:{kind}}} {name}\n\n{text or ''}\n\n{members}\n{fence}\n"


def members_of(owner: type) -> Iterator[str]:
    for name, member in vars(owner).items():
        if name.startswith("_"):
            continue
        if isinstance(member, property):
            yield entry("property", name, member)
        elif isinstance(member, classmethod | staticmethod) or inspect.isfunction(member):
            yield entry("method", name, getattr(owner, name))


def reference(namespace: Any, prefix: str) -> Iterator[str]:
    yield f"## {prefix}\n\n{inspect.getdoc(namespace).splitlines()[0]}\n"
    values = {f"{prefix}.{name}": getattr(namespace, name) for name in sorted(namespace.__all__)}
    for name, value in values.items():
        if inspect.isclass(value):
            yield entry("class", name, value, "\n".join(members_of(value)))
        elif not inspect.ismodule(value):
            yield entry("function" if callable(value) else "data", name, value)
    for name, value in values.items():
        if inspect.ismodule(value) and hasattr(value, "__all__"):
            yield from reference(value, name)


def prepare(app: Sphinx, page: str, source: list[str]) -> None:
    if page == "docs/api":
        source[0] += "\n" + "\n".join(reference(lab, "lab"))
    elif page.startswith("notebooks/"):
        notebook = nbformat.reads(source[0], as_version=4)
        for cell in notebook.cells:
            if "setup" in cell.metadata.get("tags", []):
                cell.metadata.tags.append("hide-input")
        source[0] = nbformat.writes(notebook)


def setup(app: Sphinx) -> None:
    app.connect("source-read", prepare)
