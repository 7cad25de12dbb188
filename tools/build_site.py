"""`make site`: the committed notebooks as linked HTML pages in site/."""

import html
import re
import shutil
import sys
from pathlib import Path

import matplotlib_fontja
import nbformat
from nbconvert import HTMLExporter

from paraphrase_lab.files import write_text
from paraphrase_lab.runs.notebooks import all_notebooks

STYLE = """<style>
@font-face { font-family: Japanese; src: url(fonts/ipaexg.ttf); unicode-range: U+3000-9FFF, U+FF00-FFEF; }
:root {
  --jp-content-font-family: Japanese, system-ui, sans-serif;
  --jp-code-font-family: Japanese, menlo, consolas, "DejaVu Sans Mono", monospace;
}
body.jp-Notebook { max-width: 72rem; margin: auto !important; }
nav { font: 14px/1.9 sans-serif; padding: 0.5rem 0 1rem; border-bottom: 1px solid #ccc; }
nav a { color: #0072B2; margin-right: 1em; white-space: nowrap; display: inline-block; }
.jp-CodeCell pre { white-space: pre-wrap; }
summary { cursor: pointer; }
</style></head>"""


def build(folder: Path) -> None:
    # Not every reader's machine has a Japanese font. This folder holds one, and its licence.
    shutil.copytree(matplotlib_fontja.get_font_path(), folder / "fonts", dirs_exist_ok=True)
    notebooks = {path.stem: nbformat.read(path, as_version=4) for path in all_notebooks().values()}
    titles = {
        stem: notebook.cells[0].source.splitlines()[0].lstrip("# ") for stem, notebook in notebooks.items()
    }
    links = " ".join(f'<a href="{stem}.html">{html.escape(title)}</a>' for stem, title in titles.items())
    exporter = HTMLExporter(exclude_input_prompt=True, exclude_output_prompt=True)
    for number, (stem, notebook) in enumerate(notebooks.items()):
        page = exporter.from_notebook_node(notebook, {"metadata": {"name": titles[stem]}})[0]
        page = re.sub(r'href="(\d\d_\w+)\.ipynb', r'href="\1.html', page).replace("</head>", STYLE, 1)
        page = page.replace("<main>", f"<nav>{links}</nav><main>", 1)
        for name in (stem, "index") if number == 0 else (stem,):
            write_text(folder / f"{name}.html", page)


if __name__ == "__main__":
    build(Path(sys.argv[1]))
