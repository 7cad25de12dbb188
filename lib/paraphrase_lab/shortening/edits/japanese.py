"""Edits of Japanese: the written table's, and spoken endings that are learned from the groups."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from unicodedata import normalize

from paraphrase_lab.shortening.edits.evidence import MOST_RIVALS, Evidence, tabulate
from paraphrase_lab.shortening.edits.protected import protected_places, verbatim_places
from paraphrase_lab.shortening.edits.sentence import (
    Edit,
    Sentence,
    apply_edits,
    choose,
    compose,
    read,
    saving,
)
from paraphrase_lab.shortening.edits.written import is_honorific, row_edits, without_stop, written_table
from paraphrase_lab.text.inflection import conjugate, form_of
from paraphrase_lab.text.words import Word, analyse

LESS_POLITE = ("courtesy", "plain style")  # The kinds of rows that only style="plain" uses
_STOP = re.compile(r"(?:[。｡!?！？\n]|．(?![0-9０-９a-zａ-ｚ]))+(?![とっ](?:いう|言|聞|尋|て))\s*")
_KEY = re.compile(r"<(noun|verb|adjective) ?(\w*)>(.*)")  # An ending's key, such as "<verb past>んです"
_ANY_HEAD = {"noun": "本", "verb": "書く", "adjective": "高い"}
_SAME_MEANING = {"ず": "ない", "無い": "ない", "けれど": "が", "てる": "居る"}
_LONGEST_ENDING = 10


class Japanese:
    default_bar = 0.45

    def learn(self, groups: Iterable[Sequence[str]]) -> Evidence:
        """Return the shorter endings that enough groups give to one word, with the same meaning."""
        seen: Counter[tuple[str, str]] = Counter()
        allowed: Counter[tuple[str, str, str]] = Counter()
        for texts in groups:
            wordings = defaultdict(set)
            for words in map(analyse, texts):
                for head, key in endings(words):
                    wordings[words[head].lemma, _meaning(key)].add(key)
            varied = [sorted(keys, key=_length) for keys in wordings.values() if len(keys) > 1]
            seen.update({(key, "") for keys in varied for key in keys})
            allowed.update({(a, b, "") for keys in varied for a in keys for b in keys[:MOST_RIVALS]})
        return tabulate(seen, allowed).only(self.is_safe)

    def is_safe(self, long: str, short: str) -> bool:
        """Return whether a polite spoken ending becomes a shorter and less spoken one of the same meaning."""
        if not (_KEY.match(long) and _KEY.match(short)):
            return False
        less_spoken = _spoken_forms(short) < _spoken_forms(long)
        shorter = len(_with_any_head(short)) < len(_with_any_head(long))
        return less_spoken and shorter and _meaning(long) == _meaning(short) and "polite" in _meaning(long)

    def edits(self, text: str, evidence: Evidence, bar: float, style: str, written: bool) -> list[Edit]:
        """Return the edits that reach `bar`, sentence by sentence."""
        edits = []
        for offset, sentence in _sentences(text):
            parsed = read(sentence, "ja")
            candidates = self.candidates(parsed, evidence) if written else _learned_edits(parsed, evidence)
            made = _choose(parsed, candidates, bar)
            if style == "plain" and written:
                made = _in_plain_style(sentence, made, bar)
            edits += [edit._replace(start=offset + edit.start, end=offset + edit.end) for edit in made]
        return edits

    def candidates(self, sentence: Sentence, evidence: Evidence) -> Iterator[Edit]:
        """Yield every edit that fits and keeps the register, protected or not."""
        yield from _learned_edits(sentence, evidence)
        yield from row_edits(sentence, [row for row in written_table() if row.kind not in LESS_POLITE])


def endings(words: Sequence[Word]) -> Iterator[tuple[int, str]]:
    """Yield each way to read the last words as a head and its ending: the head's index, and the key."""
    body = without_stop(words)
    if body and words[-1].surface == "?" and body[-1].lemma != "か":
        return  # Only the tone asks, and another ending may not carry it.
    for index in reversed(range(len(body))[-_LONGEST_ENDING:]):
        head = body[index]
        if key := _key(head, "".join(word.surface for word in body[index + 1 :])):
            yield index, key
        if head.pos not in ("助詞", "助動詞") and head.detail != "非自立可能":
            return


def inflect(head: Word, key: str) -> str | None:
    """Return the ending with `head` in the place of its class, if `head` has that form."""
    label, tail = key[1:].split(">", 1)
    inflected = head.surface if label == "noun" else conjugate(head, label.split()[1])
    return None if inflected is None else inflected + tail


def _key(head: Word, tail: str) -> str | None:
    form = form_of(head)
    if head.pos in ("名詞", "代名詞", "形状詞", "接尾辞"):
        return f"<noun>{tail}"
    if form == "plain" and (head.pos == "形容詞" or head.lemma == "たい"):
        return f"<adjective plain>{tail}"
    if head.pos != "動詞" and head.lemma not in ("れる", "られる"):
        return None
    if form == "plain" or (form == "stem" and tail.startswith(("ま", "たい"))):
        return f"<verb {form}>{tail}"
    if form == "stem" and tail.startswith(("て", "で")):
        return f"<verb te>{tail[1:]}"
    if form == "stem" and tail.startswith(("た", "だ")):
        return f"<verb past>{tail[1:]}"
    if form == "negative" and tail.startswith("ない"):
        return f"<verb negative>{tail[2:]}"
    return None


@lru_cache(maxsize=100_000)
def _with_any_head(key: str) -> str:
    word_class = key[1:].split(">")[0].split()[0]
    return inflect(analyse(_ANY_HEAD[word_class])[0], key) or ""


def _length(key: str) -> tuple[int, str]:
    return len(_with_any_head(key)), key


@lru_cache(maxsize=100_000)
def _meaning(key: str) -> tuple[str, ...]:
    """Return what an ending says: its politeness, tense, negation, honorifics and particles."""
    tail = analyse(_with_any_head(key))[1:]
    meaning = ["polite"] if any(word.lemma in ("です", "ます") for word in tail) else []
    # の only explains in a statement. 行かないんですか is "aren't you going?", and 行きませんか invites.
    silent = ("です", "ます", "だ", "の") if key.endswith(("です", "ですよ")) else ("です", "ます", "だ")
    for word in tail:
        if is_honorific(word) or form_of(word) == "volitional":
            meaning.append(word.surface)
        elif word.lemma not in silent:
            meaning.append(_SAME_MEANING.get(word.lemma, word.lemma))
    return tuple(meaning)


def _spoken_forms(key: str) -> set[str]:
    return set(re.findall("(?<!ませ)んです|けど|[てで]る|じゃ|ちゃ", _with_any_head(key)))


def _learned_edits(sentence: Sentence, evidence: Evidence) -> Iterator[Edit]:
    end = len(without_stop(sentence.words))
    for head, long in endings(sentence.words):
        for short in evidence.allowed.get(long, ()):
            support = evidence.confidence(long, short), evidence.reason(long, short)
            if short.startswith("<noun>"):  # The noun stays as it was typed.
                yield sentence.edit(head + 1, end, short.removeprefix("<noun>"), *support)
            elif ending := inflect(sentence.words[head], short):
                yield sentence.edit(head, end, ending, *support)


def _sentences(text: str) -> Iterator[tuple[int, str]]:
    inside = verbatim_places(text)
    start = 0
    for stop in _STOP.finditer(text):
        if stop.start() not in inside:
            yield start, text[start : stop.end()]
            start = stop.end()
    if start < len(text):
        yield start, text[start:]


def _choose(sentence: Sentence, candidates: Iterable[Edit], bar: float) -> list[Edit]:
    """Return the candidates that reach `bar`. Of two in one place, the one that saves more wins."""
    confident = [edit for edit in candidates if edit.confidence >= bar]
    if not confident:
        return []
    # An edit writes its words anew, and would lose a space or a half-width letter.
    confident = [edit for edit in confident if _is_normal(sentence.text[edit.start : edit.end])]
    chosen = choose(sorted(confident, key=saving, reverse=True), protected_places(sentence))
    return [_with_stop(sentence.text, edit) for edit in chosen]


def _is_normal(typed: str) -> bool:
    return normalize("NFC", typed) == "".join(normalize("NFKC", typed).split())


def _with_stop(text: str, edit: Edit) -> Edit:
    """Return the edit with the closing mark that suits it. A question may have become a request."""
    stop = text[edit.end : edit.end + 1]
    if edit.replacement.endswith("？") and stop in ("?", "？"):
        return edit._replace(replacement=edit.replacement.removesuffix("？"))
    if edit.replacement.endswith("？") and stop in ("。", "｡", "．"):
        return edit._replace(end=edit.end + 1)
    was_question = text[: edit.end].endswith(("か", "が", "けど")) and stop in ("?", "？")
    if was_question and not edit.replacement.endswith(("か", "が")):
        return edit._replace(end=edit.end + 1, replacement=edit.replacement + "。")
    return edit


def _in_plain_style(text: str, edits: list[Edit], bar: float) -> list[Edit]:
    """Return `edits` with the courtesies dropped, and the politeness too if all of it can go."""
    rounds = [edits]
    for kind in LESS_POLITE:
        sentence = read(apply_edits(text, rounds[-1]), "ja")
        rows = [row for row in written_table() if row.kind == kind]
        rounds.append(compose(text, rounds[-1], _choose(sentence, row_edits(sentence, rows), bar)))
    _, polite, plain = rounds
    result = read(apply_edits(text, plain), "ja")
    inside = verbatim_places(result.text)
    own = [word for word, (start, _) in zip(result.words, result.spans, strict=True) if start not in inside]
    mixed = any(word.lemma in ("です", "ます") or is_honorific(word) for word in own)
    return polite if mixed else plain
