"""The counts behind the learned edits."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

LEAST_GROUPS = 3  # The support that an edit needs
MOST_RIVALS = 12  # A wording is compared with this many of the shortest, which keeps the time linear.
_PRIOR = 2  # Groups' worth of doubt about a share


class Evidence(NamedTuple):
    """Counts of groups, in any context (""), after a word ("word<") and before one (">word")."""

    seen: dict[str, dict[str, int]]  # long, context: the groups that had the chance to show an edit
    allowed: dict[str, dict[str, dict[str, int]]]  # long, short, context: those that show it

    def confidence(self, long: str, short: str, contexts: Sequence[str] = ()) -> float:
        """Return the share of groups that allow the edit, its odds moved by each context's own share."""
        seen, allowed = self.seen[long], self.allowed[long][short]
        share = allowed[""] / (seen[""] + _PRIOR)
        odds = prior = share / (1 - share)
        for context in contexts:
            local = (allowed.get(context, 0) + _PRIOR * share) / (seen.get(context, 0) + _PRIOR)
            odds *= local / (1 - local) / prior
        odds = min(odds, allowed[""])  # The contexts recount the same groups, and add no support.
        return odds / (1 + odds)

    def reason(self, long: str, short: str) -> str:
        """Return the edit's support in words."""
        return f"learned from {self.allowed[long][short]['']} of {self.seen[long]['']} groups"

    def only(self, keeps: Callable[[str, str], bool]) -> "Evidence":
        """Return the evidence of the edits for which `keeps(long, short)` holds."""
        allowed: dict[str, dict[str, dict[str, int]]] = {}
        for long, shorter in self.allowed.items():
            for short, counts in shorter.items():
                if keeps(long, short):
                    allowed.setdefault(long, {})[short] = counts
        return Evidence({long: self.seen[long] for long in allowed}, allowed)


def tabulate(seen: Counter[tuple[str, str]], allowed: Counter[tuple[str, str, str]]) -> Evidence:
    """Return these counts of groups as `Evidence`, without the edits that have too little support."""
    evidence = Evidence({}, {})
    for (long, short, context), count in sorted(allowed.items()):
        if allowed[long, short, ""] >= LEAST_GROUPS:
            evidence.allowed.setdefault(long, {}).setdefault(short, {})[context] = count
    for (long, context), count in sorted(seen.items()):
        if long in evidence.allowed:
            evidence.seen.setdefault(long, {})[context] = count
    return evidence
