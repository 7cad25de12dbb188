"""Edits with no tagger: spans of up to three words, learned from minimal pairs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from paraphrase_lab.shortening.edits.evidence import LEAST_GROUPS, MOST_RIVALS, Evidence, tabulate
from paraphrase_lab.shortening.edits.protected import protected_places
from paraphrase_lab.shortening.edits.sentence import Edit, Sentence, choose, read
from paraphrase_lab.text.words import analyse, tokenizer

Words = tuple[str, ...]
_LONGEST = 3
# All that an edit of English may drop or add, with their contractions. Other languages have no such list.
_COURTESY = {"please", "excuse", "me", "kindly", "thanks"}
_FUNCTION_WORDS = set("i you we it there what am is are do does not can could will would , possibly".split())


@dataclass(frozen=True)
class WordLevel:
    language: str
    default_bar = 0.6  # No grammar guards an edit, so it needs more evidence than in Japanese.

    def learn(self, groups: Iterable[Sequence[str]]) -> Evidence:
        """Return the edits that enough groups show, with one substitute for a span."""
        split = tokenizer(self.language)
        corpus = [{tuple(map(str.lower, split(text))) for text in texts} for texts in groups]
        allowed = Counter(edit for group in corpus for edit in set(_minimal_pairs(group)))
        edited = {long for (long, _, _), count in allowed.items() if count >= LEAST_GROUPS}
        seen = Counter(site for group in corpus for site in set(_sites(group, edited)))
        evidence = tabulate(seen, allowed).only(self.is_safe)
        return evidence.only(lambda long, short: short in ("", _best_substitute(evidence, long)))

    def is_safe(self, long: str, short: str) -> bool:
        """Return whether the edit keeps negations, English content, and marks but a dropped comma."""
        before, after = analyse(long, language=self.language), analyse(short, language=self.language)
        if sum(word.is_negation for word in before) != sum(word.is_negation for word in after):
            return False
        changed = {word for word in set(long.split()) ^ set(short.split()) if "'" not in word}
        if self.language == "en" and not changed <= _FUNCTION_WORDS | _COURTESY:
            return False
        marks = [word.surface for word in before if word.pos == "mark"]
        if marks == [","] and long != "," and not short:
            return True
        return marks == [word.surface for word in after if word.pos == "mark"]

    def edits(self, text: str, evidence: Evidence, bar: float, style: str, written: bool) -> list[Edit]:
        """Return the most confident edits that reach `bar`. There is no written table."""
        sentence = read(text, self.language)
        protected = protected_places(sentence)
        for start, end in sentence.spans:
            if text[start].isupper() and end - start > 1 and not _opens_sentence(text, start):
                protected.update(range(start, end))  # A name
        candidates = [edit for edit in self.candidates(sentence, evidence) if edit.confidence >= bar]
        if self.language == "en" and style == "keep":
            candidates = [edit for edit in candidates if _keeps_english_register(text, edit)]
        candidates.sort(key=lambda edit: -edit.confidence)
        # The words on either side are an edit's evidence, so they must stay.
        return [_with_spacing(text, edit) for edit in choose(candidates, protected, margin=2)]

    def candidates(self, sentence: Sentence, evidence: Evidence) -> Iterator[Edit]:
        """Yield every learned edit that fits, protected or not."""
        words = tuple(word.surface.lower() for word in sentence.words)
        for i, j in _spans(words):
            long, contexts = " ".join(words[i:j]), _contexts(words, i, j)
            before_word = j < len(words) and words[j][0].isalnum()
            for short, counts in evidence.allowed.get(long, {}).items():
                # The Portuguese "eu" may go before any verb, but at the end only if the groups show that.
                if j - i < len(words) and (before_word or contexts[1] in counts):
                    text = short if " " in sentence.text else short.replace(" ", "")
                    confidence = evidence.confidence(long, short, contexts)
                    yield sentence.edit(i, j, text, confidence, evidence.reason(long, short))


def _spans(words: Words) -> list[tuple[int, int]]:
    return [(i, j) for i in range(len(words)) for j in range(i + 1, min(i + _LONGEST, len(words)) + 1)]


def _contexts(words: Words, i: int, j: int) -> tuple[str, str]:
    return "".join(words[:i][-1:]) + "<", ">" + "".join(words[j : j + 1])


def _sites(group: set[Words], wanted: set[str]) -> Iterator[tuple[str, str]]:
    for words in group:
        for i, j in _spans(words):
            if (span := " ".join(words[i:j])) in wanted:
                yield from ((span, context) for context in ("", *_contexts(words, i, j)))


def _minimal_pairs(group: set[Words]) -> Iterator[tuple[str, str, str]]:
    """Yield (long, short, context) wherever two sentences differ in one span alone."""
    slots = defaultdict(set)
    for words in group:
        gaps = [(i, i) for i in range(len(words) + 1)]
        for i, j in _spans(words) + gaps:
            slots[words[:i], words[j:]].add(words[i:j])
    for (before, after), spans in slots.items():
        contexts = "", *_contexts(before + after, len(before), len(before))
        for short in sorted(spans, key=lambda span: (len(span), span))[:MOST_RIVALS]:
            for long in spans:
                if len(long) > len(short) and long[:1] != short[:1] and long[-1:] != short[-1:]:
                    yield from ((" ".join(long), " ".join(short), context) for context in contexts)


def _best_substitute(evidence: Evidence, long: str) -> str:
    """Return a well supported substitute that is spelt like `long`, as that keeps person and politeness."""
    scores = {
        short: counts[""] * (0.1 + SequenceMatcher(None, long, short).ratio())
        for short, counts in evidence.allowed[long].items()
        if short and counts[""] > LEAST_GROUPS
    }
    return max(scores, key=lambda short: (scores[short], short), default="")


def _keeps_english_register(text: str, edit: Edit) -> bool:
    """It brings no first contraction, and drops no courtesy. "Possibly" is padding only in a question."""
    words = set(text[edit.start : edit.end].lower().split())
    contracts = "'" in edit.replacement and not re.search(r"n't|'(m|re|ll|d|ve)\b", text)
    hedges = "possibly" in words and not text.rstrip().endswith("?")
    return not (contracts or hedges or words & _COURTESY)


def _opens_sentence(text: str, place: int) -> bool:
    return text[max(place - 3, 0) : place].strip(" ¿¡")[-1:] in ("", ".", "!", "?")


def _with_spacing(text: str, edit: Edit) -> Edit:
    """Return the edit with an omission's gap closed, and a capital handed on to the new first word."""
    start, end, replacement = edit.start, edit.end, edit.replacement
    if not replacement and text[end : end + 1] == " " and not text[start - 1 : start].isalnum():
        end += 1
    elif not replacement and text[start - 1 : start] == " ":
        start -= 1
    if _opens_sentence(text, edit.start) and text[edit.start].isupper():
        if not replacement and text[end : end + 1].islower():
            replacement = text[end]
            end += 1
        replacement = replacement[:1].upper() + replacement[1:]
    return edit._replace(start=start, end=end, replacement=replacement.replace(" ,", ",").replace(" - ", "-"))
