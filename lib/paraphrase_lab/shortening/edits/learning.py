"""Learn edits from minimal pairs: sentences of one group that word one place in different ways."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from paraphrase_lab.shortening.edits import japanese
from paraphrase_lab.text.inflection import conjugate
from paraphrase_lab.text.words import Word, analyse

LEAST_GROUPS = 3
_FILLERS = 12  # A span is compared with this many of the shortest in its place, which keeps the time linear.
_PRIOR = 2  # Groups' worth of doubt about a share

Units = tuple[str, ...]
Slot = tuple[Units, Units]


class Evidence(NamedTuple):
    """Counts of groups, in any context (""), after a unit ("unit<") and before one (">unit")."""

    seen: dict[str, dict[str, int]]  # span, context: the groups that have it
    allowed: dict[str, dict[str, dict[str, int]]]  # span, replacement, context: those that allow the edit

    def confidence(self, long: str, short: str, contexts: Sequence[str] = ()) -> float:
        """The share of groups that allow the edit, its odds moved by each context's own share."""
        seen, allowed = self.seen[long], self.allowed[long][short]
        share = allowed[""] / (seen[""] + _PRIOR)
        odds = prior = share / (1 - share)
        for context in contexts:
            local = (allowed.get(context, 0) + _PRIOR * share) / (seen.get(context, 0) + _PRIOR)
            odds *= local / (1 - local) / prior
        odds = min(odds, allowed[""])  # The contexts recount the same groups, and add no support.
        return odds / (1 + odds)


def unit_starts(words: Sequence[Word], language: str) -> list[int]:
    """Where each bunsetsu starts, or in other languages each word, and then the end."""
    return [*japanese.bunsetsu_starts(words), len(words)] if language == "ja" else [*range(len(words) + 1)]


def units_of(words: Sequence[Word], starts: Sequence[int]) -> Units:
    surfaces = [japanese.spelling(word) for word in words]
    return tuple("".join(surfaces[start:end]).lower() for start, end in pairwise(starts))


def spans(units: Units, language: str) -> Iterator[tuple[int, int]]:
    """A Japanese sentence's last bunsetsu is its predicate, which only an ending may change."""
    longest, last = (2, len(units) - 1) if language == "ja" else (3, len(units))
    return ((i, j) for i in range(last) for j in range(i + 1, min(i + longest, last) + 1))


def contexts(units: Units, i: int, j: int, language: str) -> tuple[str, str]:
    after = units[j][:2] if language == "ja" else "".join(units[j : j + 1])  # A bunsetsu's ending may vary.
    return f"{units[i - 1] if i else ''}<", f">{after}"


def learn(groups: Iterable[Sequence[str]], language: str) -> Evidence:
    allowed: Counter[tuple[str, str, str]] = Counter()
    seen: Counter[tuple[str, str]] = Counter()
    corpus = []
    for texts in groups:
        sentences = [analyse(text, language=language) for text in texts]
        corpus.append({units_of(words, unit_starts(words, language)) for words in sentences})
        allowed.update(set(_span_edits(corpus[-1], language)))
        if language == "ja":
            reworded, edits = _ending_edits(sentences)
            seen.update((key, "") for key in reworded)
            allowed.update((long, short, "") for long, short in edits)

    kept = _kept({key[:2]: count for key, count in allowed.items() if not key[2]}, language)
    evidence = Evidence({}, {})
    for (long, short, context), count in sorted(item for item in allowed.items() if item[0][:2] in kept):
        evidence.allowed.setdefault(long, {}).setdefault(short, {})[context] = count
    known = {tuple(long.split(" ")): long for long in evidence.allowed}
    for group in corpus:  # Japanese groups are small, so one that never rewords a place is no refusal.
        varied = _slots(group, language) if language == "ja" else None
        sites = {
            (known[units[i:j]], contexts(units, i, j, language))
            for units in group
            for i, j in spans(units, language)
            if units[i:j] in known and (varied is None or _slot(units, i, j, language) in varied)
        }
        seen.update({(long, context) for long, around in sites for context in ("", *around)})
    for (long, context), count in sorted(item for item in seen.items() if item[0][0] in evidence.allowed):
        evidence.seen.setdefault(long, {})[context] = count
    return evidence


def is_ending(span: str) -> bool:
    return span.startswith(("<verb", "<noun", "<adjective"))


def inflect(head: Word, key: str) -> str | None:
    """An ending's key, with `head` in the place of its class."""
    label, tail = key[1:].split(">", 1)
    inflected = head.surface if label == "noun" else conjugate(head, label.split()[1])
    return None if inflected is None else inflected + tail


def _kept(support: dict[tuple[str, str], int], language: str) -> set[tuple[str, str]]:
    """The edits that enough groups allow and that keep a sentence whole, with one substitute for a span."""
    kept, substitutes = set(), defaultdict(list)
    for (long, short), count in support.items():
        if count < LEAST_GROUPS or not _is_safe(long, short, language):
            continue
        if is_ending(long) or not short:
            kept.add((long, short))
        elif count > LEAST_GROUPS:  # The one spelt most like the span best keeps person and politeness.
            substitutes[long].append((count * (0.1 + SequenceMatcher(None, long, short).ratio()), short))
    return kept | {(long, max(scored)[1]) for long, scored in substitutes.items()}


def _is_safe(long: str, short: str, language: str) -> bool:
    if is_ending(long):
        return not short.endswith(("の", "よ", "わ"))  # They would give the speaker another voice.
    if language == "ja":
        return japanese.may_replace(long.replace(" ", ""), short.replace(" ", ""))
    return _marks(long) == _marks(short) or (not short and _marks(long) == [","] and long != ",")


def _marks(span: str) -> list[str]:
    return [unit for unit in span.split() if not unit[0].isalnum()]


def _slot(units: Units, i: int, j: int, language: str) -> Slot:
    """Japanese sentences seldom differ in one place only, so there the neighbours alone must match."""
    return (units[:i][-1:], (units[j][:2],)) if language == "ja" else (units[:i], units[j:])


def _slots(group: set[Units], language: str) -> dict[Slot, set[Units]]:
    """Spans, empty ones too, meet where they have the same words around them, so no two are compared."""
    slots = defaultdict(set)
    for units in group:
        for i, j in [*spans(units, language), *((i, i) for i in range(len(units) + (language != "ja")))]:
            slots[_slot(units, i, j, language)].add(units[i:j])
    return {slot: fillers for slot, fillers in slots.items() if len(fillers) > 1}


def _span_edits(group: set[Units], language: str) -> Iterator[tuple[str, str, str]]:
    size = (lambda span: len("".join(span))) if language == "ja" else len
    for (before, after), fillers in _slots(group, language).items():
        around = "", f"{''.join(before[-1:])}<", f">{''.join(after[:1])}"
        for short in sorted(fillers, key=lambda span: (size(span), span))[: _FILLERS + (() in fillers)]:
            for long in fillers:
                if size(long) > size(short) and long[:1] != short[:1] and long[-1:] != short[-1:]:
                    yield from ((" ".join(long), " ".join(short), context) for context in around)


def _ending_edits(sentences: Sequence[Sequence[Word]]) -> tuple[set[str], set[tuple[str, str]]]:
    """The endings that a group words in more ways than one, and the shorter ones with the same meaning."""
    slots: defaultdict[tuple[object, ...], dict[str, tuple[int, int]]] = defaultdict(dict)
    for words in sentences:
        count = japanese.without_stop(words)
        for head, key, meaning in japanese.endings(words):
            size = count - head, sum(len(word.surface) for word in words[head:count])
            slots[words[head].lemma, words[head].conjugation, words[head].surface[0], meaning][key] = size
    varied = [sizes for sizes in slots.values() if len(sizes) > 1]
    edits = {
        (long, short)
        for sizes in varied
        for short in sorted(sizes, key=lambda key: (sizes[key], key))[:_FILLERS]
        for long in sizes
        if sizes[short][0] <= sizes[long][0] and sizes[short][1] < sizes[long][1]
    }
    return {key for sizes in varied for key in sizes}, edits
