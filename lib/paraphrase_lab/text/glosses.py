"""Rough English for common Japanese words, so that a reader without Japanese can follow a figure."""

import pandas as pd
import regex

from paraphrase_lab.text.words import analyse

_WORDS = dict(
    entry.split("=")
    for entry in (
        "を=object,は=topic,が=subject/but,の=of,に=to/at,で=at/by,"
        "と=with,も=too,へ=toward,から=from,まで=until,か=question,"
        "て=-ing,た=past,だ=is,です=is (polite),でしょう=would be,ます=polite,"
        "まし=polite,ませ=polite,ん=not/it's that,ない=not,たい=want,ください=please,"
        "いただけ=may receive,もらえ=can get,くれ=give me,ほしい=want,し=do,する=do,"
        "い=be,いる=be,あり=exist,ある=exist,でき=can,お=honorific,"
        "ご=honorific,願い=request,この=this,その=that,こちら=this (polite),ここ=here,"
        "私=I,彼=he,彼女=she,あなた=you,よ=you know,ね=right?,"
        "けど=but,な=being,すみ=excuse,いい=good,ば=if,たら=if,"
        "何=what,どこ=where,窓=window,開け=open,ラケット=racket,貸し=lend"
    ).split(",")
)
PARTS_OF_SPEECH = {
    "名詞": "noun",
    "動詞": "verb",
    "形容詞": "adjective",
    "形状詞": "adjective",
    "副詞": "adverb",
    "助詞": "particle",
    "助動詞": "auxiliary",
    "代名詞": "pronoun",
    "接尾辞": "suffix",
    "接頭辞": "prefix",
}


def glossed(word: str) -> str:
    """The word with its meaning, or failing that its part of speech. Other scripts pass as they are."""
    read = analyse(word) if regex.search(r"[\p{Han}\p{Hiragana}\p{Katakana}]", word) else []
    meaning = _WORDS.get(word) or (PARTS_OF_SPEECH.get(read[0].pos) if read else None)
    return f"{word} [{meaning}]" if meaning else word


def glossed_edits(explanation: pd.DataFrame) -> list[str]:
    """Each change that `Shortener.explain` lists, as "before → after", with its reason if it has one."""
    lines = []
    for row in explanation.query("action != 'kept'").to_dict("records"):
        sides = (" ".join(map(glossed, row[side].split())) or "∅" for side in ("source", "output"))
        lines.append(" → ".join(sides) + (f" ({row['reason']})" if "reason" in row else ""))
    return lines
