"""Finch §7's baseline: delete words so as to maximise bigram log-probability, plus a bonus per word kept."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paraphrase_lab.smt.decoder import Options, build_options
from paraphrase_lab.smt.language_model import LanguageModel
from paraphrase_lab.text.words import Word


@dataclass(frozen=True, eq=False)
class Deleter:
    language_model: LanguageModel

    def options(self, source: Sequence[Word], fixed: Sequence[bool]) -> Options:
        surfaces = [word.surface for word in source]
        free = [position for position, stays in enumerate(fixed) if not stays]
        start = np.array([*range(len(source)), *free])
        outputs: list[tuple[str, ...]] = [(surface,) for surface in surfaces]
        return build_options(
            surfaces, start, np.ones_like(start), outputs + [()] * len(free), {}, self.language_model
        )
