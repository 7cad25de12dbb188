"""`make bench`: each ratio beside its peer, and a plot of time against size, into runs/bench/."""

import json
import sys
import warnings
from pathlib import Path
from typing import Any

import accuracy
import extraction
import shortening

from paraphrase_lab.errors import InputWarning
from paraphrase_lab.files import write_text
from paraphrase_lab.plots.theme import new_figure

OUT = Path("runs/bench")


def scale() -> dict[str, Any]:
    sizes = {
        "sentences": [shortening.whole_job(share) for share in (0.1, 0.3, 1)],
        "pairs": [extraction.memory(side) for side in (1000, 3000, 10_000)],
    }
    figure, panels = new_figure("Time against size, on generated workloads", 1, 2, (9, 3.6))
    titles = ("Part 1: text to 1,000 shortened sentences", "Part 2: TF-IDF with DS")
    for axes, title, (unit, rows) in zip(panels, titles, sizes.items(), strict=True):
        axes.plot([row[unit] / 1e6 for row in rows], [row["seconds"] for row in rows], "o-")
        axes.set(title=title, xlabel=f"Millions of {unit}", ylabel="Seconds", xlim=(0, None), ylim=(0, None))
    OUT.mkdir(parents=True, exist_ok=True)
    figure.savefig(OUT / "scale.png")
    return sizes


if __name__ == "__main__":
    warnings.simplefilter("ignore", InputWarning)
    every = [shortening.alignment, shortening.alignment_accuracy, accuracy.msrp, shortening.decoding]
    every += [extraction.bleu, extraction.matrix_jcn, extraction.tfidf_with_ds, extraction.many_essays]
    every += [shortening.start_up, scale]
    for benchmark in every:
        if benchmark.__name__ in sys.argv or len(sys.argv) == 1:
            result = json.dumps(benchmark())
            write_text(OUT / f"{benchmark.__name__}.json", result + "\n")
            print(f"{benchmark.__name__}: {result}", flush=True)
