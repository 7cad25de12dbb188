"""How a notebook gets its judgements: those that ship, the user's own, and a blind sheet for the rest."""

from pathlib import Path

import pandas as pd
from IPython.display import display

from paraphrase_lab.errors import InputError
from paraphrase_lab.judging import ADEQUACY, collect, gather, report
from paraphrase_lab.judging.scales import Scale
from paraphrase_lab.notebook.display import say
from paraphrase_lab.notebook.inputs import judgement_places, shipped
from paraphrase_lab.notebook.recorder import Recorder
from paraphrase_lab.plots.judging_widget import judging_box


def judgements_for(
    run: Recorder,
    items: pd.DataFrame,
    scale: Scale,
    task: str,
    *,
    stored: list[Path] | None = None,
    ask: bool = False,
) -> pd.DataFrame:
    """Return the judgements of the items, from the `stored` files and the user's folder for this task.

    By default `stored` is the corpus's file for the task in data/labels. With `ask`, or the parameter
    `judge`, the items that are still to be judged go onto a blind sheet.
    """
    given = run.parameters
    folder, elsewhere = judgement_places(given, run.corpus, task)
    if stored is None:
        stored = shipped("labels", f"{task}-{run.corpus}.csv")
    others = [*stored, *elsewhere]
    with run.guarded():
        if ask or given.judge:
            shared = scale == ADEQUACY  # Notebooks 05 and 10 fill one sheet.
            found = collect(
                items, scale, folder, shipped=others, seed=given.seed, judge=given.judge, shared=shared
            )
            judgements, problems = found.judgements, found.problems
            run.awaits(found.sheet)
        else:
            judgements, problems = gather(items, scale, folder, shipped=others)
        report(problems)
    return judgements


def ask_for_grades(run: Recorder, items: pd.DataFrame) -> pd.DataFrame:
    """Return the grades that these outputs have. The rest go onto a blind sheet, and into a box to click."""
    given = run.parameters
    if given.grades == "auto":
        stored = shipped("grades", f"{run.corpus}.csv")
    elif given.grades == "none":
        stored = []
    else:
        stored = [Path(given.grades).expanduser()]
        if not stored[0].exists():
            raise InputError(f"grades is {given.grades!r}, which is no file; give a path, auto or none.")
    # Few readers could grade a public corpus in a third language, so its sheet waits until it is wanted.
    is_foreign = run.named and not stored and given.language not in ("ja", "en")
    is_wanted = given.grades != "auto" or given.judge or given.outputs or given.variants
    ask = not is_foreign or bool(is_wanted)
    if not ask:
        say('We ship no grades in this language. For a blind sheet, rerun with -p judge "Your name".')
    judgements = judgements_for(run, items, ADEQUACY, "adequacy", stored=stored, ask=ask)
    folder, elsewhere = judgement_places(given, run.corpus, "adequacy")
    display(judging_box(items, ADEQUACY, folder, shipped=[*stored, *elsewhere], judge=given.judge))
    return run.depends_on("grades", judgements)
