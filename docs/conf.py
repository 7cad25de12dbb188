"""The book site. Its source folder is the checkout, so the links that work on GitHub work here too."""

import matplotlib_fontja
import nbformat
from docutils import nodes
from sphinx.application import Sphinx

project = html_title = "paraphrase-lab"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx-mathjax-offline"]
root_doc = "docs/index"
include_patterns = [
    "README.md",
    "CHANGELOG.md",
    "data/README.md",
    "docs/*.md",
    "docs/*.rst",
    "notebooks/*.ipynb",
]
exclude_patterns = [".*", "runs", "site"]

nb_execution_mode = "off"  # The site shows the recorded outputs.
nb_code_prompt_show, nb_code_prompt_hide = "code", "hide the code"
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3

default_role = "literal"
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_type_aliases = {"ArrayLike": "ArrayLike"}
python_use_unqualified_type_names = True
add_module_names = False
maximum_signature_line_length = 80

html_theme = "sphinx_book_theme"
html_theme_options = {"footer_content_items": [], "navbar_persistent": []}
html_context = {"default_mode": "light"}  # The figures have a white ground.
html_static_path = ["site/book.css", "site/book.js", str(matplotlib_fontja.get_font_path())]
html_css_files = ["book.css"]
html_js_files = ["book.js"]
html_extra_path = ["site/index.html"]
html_sourcelink_suffix = ""


def fold_cells(app: Sphinx, page: str, source: list[str]) -> None:
    """Fold the code that JupyterLab folds."""
    if not page.startswith("notebooks/"):
        return
    notebook = nbformat.reads(source[0], as_version=4)
    for cell in notebook.cells:
        if cell.metadata.get("jupyter", {}).get("source_hidden"):
            cell.metadata.tags.append("hide-input")
    source[0] = nbformat.writes(notebook)


def describe_pictures(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Give each figure the alternative text that its output has, which myst-nb passes over."""
    if not page.startswith("notebooks/"):
        return
    cells = nbformat.read(app.env.doc2path(page), as_version=4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    pictures = [output for output in outputs if "image/png" in output.get("data", {})]
    for image, output in zip(doctree.findall(nodes.image), pictures, strict=True):
        image["alt"] = output.metadata["image/png"]["alt"]


def fold_going_further(app: Sphinx, doctree: nodes.document, page: str) -> None:
    for section in doctree.findall(nodes.section):
        if section[0].astext() == "Going further":
            opening = '<details class="going-further"><summary>Show the side studies and tools</summary>'
            section.insert(1, nodes.raw("", opening, format="html"))
            section.append(nodes.raw("", "</details>", format="html"))


def setup(app: Sphinx) -> None:
    app.connect("source-read", fold_cells)
    app.connect("doctree-resolved", describe_pictures)
    app.connect("doctree-resolved", fold_going_further)
