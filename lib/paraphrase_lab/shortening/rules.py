"""Shortening rules: phrase pairs that save words, as they stand and with tags for the shared words."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from paraphrase_lab.smt.alignment import Links
from paraphrase_lab.smt.phrases import phrase_spans
from paraphrase_lab.text.glosses import PARTS_OF_SPEECH, glossed
from paraphrase_lab.text.inflection import Tagged, tag_words
from paraphrase_lab.text.words import Word

BEGINNING = Word("^", "^", "beginning")  # Lets a rule ask to stand first in its sentence.
LONGEST = 8
CONTEXT = 2  # Unchanged words that a rule may have at each end
FEWEST_GROUPS = 2
Pattern = tuple[str, ...]


class Slot(NamedTuple):
    """A word of the long side, carried over in the given form."""

    position: int
    form: str
    tag: str


class Rule(NamedTuple):
    long: Pattern
    short: tuple[Tagged | Slot, ...]
    groups: int  # How many groups were shortened this way
    chances: int  # How many groups had the long side
    sources: int  # How many groups were shortened to this short side, from any long one


def tagged(words: Sequence[Word]) -> list[Tagged]:
    """Return the words with their tags, after a word that marks the beginning."""
    return tag_words([BEGINNING, *words])


def prefixes(patterns: Collection[Pattern]) -> set[Pattern]:
    return {pattern[:size] for pattern in patterns for size in range(1, len(pattern) + 1)}


def matches(sentence: Sequence[Tagged], beginnings: Collection[Pattern]) -> Iterator[tuple[int, Pattern]]:
    """Yield each start and pattern among `beginnings` that fits there. A word fits as itself or its tag."""
    for start in range(len(sentence)):
        alive: list[Pattern] = [()]
        for word in sentence[start : start + LONGEST]:
            shorter, alive = alive, []
            for pattern in shorter:
                for symbol in (word.literal,) if word.stem is None else (word.literal, word.tag):
                    if (longer := (*pattern, symbol)) in beginnings:
                        alive.append(longer)
                        yield start, longer
            if not alive:
                break


def learn_rules(
    groups: Sequence[str],
    long: Sequence[list[Tagged]],
    short: Sequence[list[Tagged]],
    links: Sequence[Links],
    *,
    tags: bool = True,
) -> list[Rule]:
    """Return the rules that shorten at least two groups, best attested first.

    Evidence is counted in groups, since the paraphrases of one seed all repeat the same few edits.
    """
    edits: dict[str, set] = defaultdict(set)
    for group, before, after, linked in zip(groups, long, short, links, strict=True):
        anchored = {(0, 0)} | {(i + 1, j + 1) for i, j in linked}
        for i1, i2, j1, j2 in phrase_spans(anchored, len(before), len(after), LONGEST):
            if j2 - j1 < i2 - i1 and max(shared_ends(before[i1:i2], after[j1:j2])) <= CONTEXT:
                edits[group].add((tuple(before[i1:i2]), tuple(after[j1:j2])))
    seen: Counter = Counter()
    for found in edits.values():
        seen.update({rule for before, after in found for rule in _generalise(before, after, tags)})
    kept = {rule: count for rule, count in seen.items() if count >= FEWEST_GROUPS}
    beginnings = prefixes({pattern for pattern, _ in kept})
    present: dict[str, set[Pattern]] = defaultdict(set)
    for group, sentence in zip(groups, long, strict=True):
        present[group].update(pattern for _, pattern in matches(sentence, beginnings))
    chances = Counter(pattern for patterns in present.values() for pattern in patterns)
    sources: Counter = Counter()
    for (_, result), count in kept.items():
        sources[result] += count
    rules = [
        Rule(pattern, result, count, chances[pattern], sources[result])
        for (pattern, result), count in kept.items()
    ]
    return sorted(rules, key=lambda rule: (-rule.groups, rule.long, repr(rule.short)))


def rule_table(rules: Sequence[Rule]) -> pd.DataFrame:
    """Return the rules for reading, best attested first, each edit only with its best attested context."""
    rows = []
    for rule in rules:
        short = [part.tag if isinstance(part, Slot) else part.literal for part in rule.short]
        long, short = ([_readable(symbol) for symbol in side] for side in (rule.long, short))
        edit = (
            frozenset((Counter(long) - Counter(short)).items()),
            frozenset((Counter(short) - Counter(long)).items()),
        )
        rows.append(
            (" ".join(long), " ".join(short), len(long) - len(short), rule.groups, rule.chances, edit)
        )
    table = pd.DataFrame(rows, columns=["long", "short", "saved", "groups", "chances", "edit"])
    return table.drop_duplicates("edit").drop(columns="edit")


def _readable(symbol: str) -> str:
    if not symbol.startswith("<") or symbol.startswith("< "):
        return glossed(symbol.split()[0])
    pos, *details = symbol.strip("<>").split()
    return "<" + " ".join([PARTS_OF_SPEECH.get(pos, pos), *filter(str.isascii, details)]) + ">"


def shared_ends(before: Sequence[Tagged], after: Sequence[Tagged]) -> tuple[int, int]:
    """Return how many words at the start and at the end are the same on both sides."""
    left = right = 0
    while left < len(after) and before[left].literal == after[left].literal:
        left += 1
    while left + right < len(after) and before[-1 - right].literal == after[-1 - right].literal:
        right += 1
    return left, right


def _generalise(
    before: Sequence[Tagged], after: Sequence[Tagged], tags: bool
) -> Iterator[tuple[Pattern, tuple[Tagged | Slot, ...]]]:
    """Yield a phrase pair as it stands, and again with a tag for each word that is carried over."""
    pattern = [word.literal for word in before]
    yield tuple(pattern), tuple(after)
    result: list[Tagged | Slot] = list(after)
    for j, word in enumerate(after if tags else ()):
        for i, source in enumerate(before):
            free = source.stem is not None and pattern[i] == source.literal
            if (
                free
                and source.word.lemma == word.word.lemma
                and source.inflected(word.form) == word.word.surface
            ):
                pattern[i], result[j] = source.tag, Slot(i, word.form, word.tag)
                break
    yield tuple(pattern), tuple(result)
