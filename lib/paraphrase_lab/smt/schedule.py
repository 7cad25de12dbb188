"""GIZA++'s notation for which models to train, and for how many iterations."""

import re

from paraphrase_lab.errors import InputError

SCHEDULE = "1^5 H^5 3^3 4^3"
STAGES = ("Model 1", "HMM", "Model 3", "Model 4")


def parse_schedule(schedule: str) -> list[tuple[int, int]]:
    """Return each stage's place in `STAGES`, with its number of iterations."""
    steps = [re.fullmatch(r"([1H34])\^([1-9]\d?)", step) for step in str(schedule).upper().split()]
    parsed = [("1H34".index(step[1]), int(step[2])) for step in steps if step]
    stages = [stage for stage, _ in parsed]
    if not steps or not all(steps) or stages != sorted(set(stages)):
        raise InputError(
            f"schedule is {schedule!r}; give models from 1, H, 3 and 4 in that order, "
            f"each with 1 to 99 iterations, as in {SCHEDULE!r}."
        )
    return parsed
