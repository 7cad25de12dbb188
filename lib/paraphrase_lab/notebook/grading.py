"""The blind sheet that the notebooks of Part 1 share."""

from pathlib import Path

import pandas as pd
from IPython.display import display

from paraphrase_lab.judging import ADEQUACY, collect, gather, report
from paraphrase_lab.notebook.display import say
from paraphrase_lab.notebook.inputs import judgement_places, shipped
from paraphrase_lab.notebook.recorder import Recorder
from paraphrase_lab.plots.judging_widget import judging_box


def ask_for_grades(run: Recorder, items: pd.DataFrame) -> pd.DataFrame:
    """The judgements that there are of these items. The rest go onto a sheet, and into a box to click."""
    given = run.parameters
    folder, others = judgement_places(given, run.corpus, "adequacy")
    files = {"auto": shipped("grades", f"{run.corpus}.csv"), "none": []}.get(given.grades, [given.grades])
    others = [*others, *map(Path, files)]
    asked = given.grades != "auto" or given.judge or given.outputs
    with run.guarded():
        if run.named and given.language != "ja" and not asked:
            judgements, problems = gather(items, ADEQUACY, folder, shipped=others)
            say('We ship no grades in this language. For a blind sheet, rerun with -p judge "Your name".')
        else:
            found = collect(
                items, ADEQUACY, folder, shipped=others, seed=given.seed, judge=given.judge, shared=True
            )
            judgements, problems = found.judgements, found.problems
            run.awaits(found.sheet)
        report(problems)
    display(judging_box(items, ADEQUACY, folder, shipped=others, judge=given.judge))
    return run.depends_on("grades", judgements)
