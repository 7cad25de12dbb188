"""The gold-standard sample (Wang §3.3): 100 pairs from each system's output, and 100 from all candidates."""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral

import numpy as np
import pandas as pd

from paraphrase_lab.errors import InputError, TooSmall
from paraphrase_lab.extraction.candidates import Candidates
from paraphrase_lab.extraction.filters import filtered_pairs
from paraphrase_lab.extraction.similarity import SYSTEMS, encode
from paraphrase_lab.text.digest import pair_digest, sentence_digest

EACH = 100
MAX_EACH = 366  # With the random ones, about 1,200 pairs
SIZE = EACH * (len(SYSTEMS) + 1)


def draw_gold(documents: pd.DataFrame, *, seed: int = 0, each: int = EACH) -> pd.DataFrame:
    """The pairs to label, with their texts, `origin` and `half`. No two have the same two sentences.

    A larger `each` only adds pairs. `seed` chooses the random ones, by digests of their texts, so that an
    added document displaces few of them.
    """
    if not isinstance(each, Integral) or not 1 <= each <= MAX_EACH:
        raise InputError(f"each is {each!r}; give a whole number from 1 to {MAX_EACH}.")
    candidates = Candidates(documents)
    if not len(candidates):
        raise TooSmall("There are no candidate pairs; give two documents of one topic, from different sides.")
    texts = candidates.sentences.text.tolist()
    # The high bits of a product of two odd digests are as good as random.
    tickets = np.array([int(pair_digest(f"{seed}", text)[1:], 16) * 16 + 1 for text in texts], np.uint64)
    ranked = {"random": candidates.best(lambda a, b: np.outer(tickets[a], tickets[b]) / 2.0**64, 100 * SIZE)}
    for system in SYSTEMS:
        ranked[system], _ = filtered_pairs(candidates, encode(texts, system), len(SYSTEMS) * MAX_EACH + EACH)
    digests, rows = [sentence_digest(text) for text in texts], {}
    rankings: dict[str, list[str]] = {origin: [] for origin in ranked}
    for origin in (*SYSTEMS, "random"):
        for a, b in zip(*ranked[origin][:2], strict=True):
            rankings[origin].append(key := pair_digest(*sorted([digests[a], digests[b]])))
            rows.setdefault(key, (a, b))
    drawn = _take_turns(rankings, each)
    a, b = np.array([rows[key] for key in drawn.pop("key")]).T
    return candidates.describe(candidates.table(a, b).join(drawn))


def simulated_gold(pairs: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """The same recipe, less the filters, on pairs that are all labelled and have the systems' scores."""
    shuffled = pairs.iloc[random.permutation(len(pairs))]
    rankings = {system: np.argsort(-shuffled[system].to_numpy(), kind="stable") for system in SYSTEMS}
    drawn = _take_turns({**rankings, "random": random.permutation(len(pairs))}, EACH)
    return shuffled.iloc[drawn.key].assign(origin=drawn.origin.to_numpy(), half=drawn.half.to_numpy())


def _take_turns(rankings: Mapping[str, Iterable[Hashable]], each: int) -> pd.DataFrame:
    """The systems take their next free key in turn. Of each hundred, the lower keys are for development."""
    turns = [*SYSTEMS] * EACH + ["random"] * EACH + [*SYSTEMS] * (MAX_EACH - EACH)
    queues = {origin: iter(ranking) for origin, ranking in rankings.items()}
    taken: dict[Hashable, str] = {}
    for origin in turns:
        if (key := next((key for key in queues[origin] if key not in taken), None)) is not None:
            taken[key] = origin
    table = pd.DataFrame(taken.items(), columns=["key", "origin"])
    rank = table.groupby("origin").cumcount()
    is_low = table.groupby(["origin", rank // EACH]).key.rank(pct=True) <= 0.5
    table["half"] = np.where(is_low, "development", "test")
    return table[(rank < each) | (table.origin == "random")].reset_index(drop=True)
