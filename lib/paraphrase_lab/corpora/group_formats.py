"""The formats of paraphrase groups. Each gives a table of group, text and perhaps gloss, indexed by row."""

import hashlib
import re
from collections.abc import Iterable, Iterator

import pandas as pd

from paraphrase_lab.corpora.columns import (
    TABLE_SUFFIXES,
    Columns,
    Layout,
    bare,
    fill_down,
    read_table,
    source_name,
)
from paraphrase_lab.corpora.decoding import decode
from paraphrase_lab.corpora.skipped import listing, skip_rows, warn, warn_skipped
from paraphrase_lab.corpora.sources import File
from paraphrase_lab.corpora.tables import is_workbook
from paraphrase_lab.errors import InputError

Entry = tuple[int, str, str, str]  # line, group, text, gloss

LAYOUT = Layout(
    headings={
        "group": r"(group|cluster|seed|set|paraphraseset)(id|no|number|name)?|グループ(id|番号|名)?",
        "text": r"(text|sentence|paraphrase|phrase|utterance|japanese)(s|\d*|[ab])"
        r"|(文|文章|例文|テキスト|言い換え|日本語)\d*|日本語原文|やさしい日本語",
        "gloss": r"gloss|english|英語|英訳|英語原文",
    },
    required=["text"],
    example='{"group": "id", "text": ["before", "after"]}',
    several="text",
)
VERDICTS = {"label", "quality", "isduplicate", "isparaphrase", "goldlabel"}
STAPLE_ID = re.compile(r"\bprompt_[\da-f]{4}", re.IGNORECASE)
STAPLE_PROMPT = re.compile(r"(prompt_\w+)\s*\|(.*)", re.IGNORECASE)
STAPLE_TRANSLATION = re.compile(r"([^|]+)(?:\|\s*[\d.,]*(?:[eE][-+]?\d+)?\|?)?")
MANYTHINGS_ROW = re.compile(r"([^\t]*)\t([^\t]*)\tCC[- ]BY.*")
TAPACO_ROW = re.compile(r"(\d+)\t\d+\t([^\t]*)(?:\t[\d; ]*(?:\t[^\t]*)?)?")


def read_file(file: File, columns: Columns | None) -> pd.DataFrame:
    """Tell the format from the content, since most of them end in .txt."""
    if columns or is_workbook(file):
        return read_group_table(file, columns)
    lines = [line.rstrip() for line in decode(file).split("\n")]
    top = [line for line in lines[:200] if line]
    if any(STAPLE_PROMPT.fullmatch(line.strip()) for line in top):
        return as_table(_staple(lines, file.shown))
    if top and MANYTHINGS_ROW.fullmatch(top[0]):
        rows = _matches(lines, MANYTHINGS_ROW, file.shown, "English, translation and attribution")
        return as_table((n, _opaque_name(row[1]), row[2], row[1]) for n, row in rows)
    if top and (first := TAPACO_ROW.fullmatch(top[0])) and any(map(str.isalpha, first[2])):
        rows = _matches(lines, TAPACO_ROW, file.shown, "TaPaCo's set id, sentence id and text")
        return as_table((n, row[1], row[2], "") for n, row in rows)
    if file.suffix in TABLE_SUFFIXES or _looks_tabular(top):
        return read_group_table(file, None)
    if any(STAPLE_ID.search(line) for line in top):  # STAPLE, but no longer in its own form
        return as_table(_staple(lines, file.shown))
    return as_table(_blocks(lines, file.shown))


def as_table(entries: Iterable[Entry]) -> pd.DataFrame:
    table = pd.DataFrame(entries, columns=["row", "group", "text", "gloss"], dtype=object).set_index("row")
    return table if (table["gloss"] != "").any() else table.drop(columns="gloss")


def read_group_table(source: File | pd.DataFrame, columns: Columns | None) -> pd.DataFrame:
    shown = source_name(source)
    table = read_table(source, LAYOUT, columns)
    texts, unused = table.attrs["headings"]["text"], table.attrs["unused"]
    table.attrs = {}
    one_to_a_row = len(texts) == 1 and table.index.is_unique
    if "group" not in table and one_to_a_row:
        raise InputError(
            f"{shown}: no column names the group among {', '.join(map(repr, texts + unused))}; "
            f"name it, as in columns={{'group': {[*unused, 'id'][0]!r}}}."
        )
    if "text" not in (columns or {}) and not one_to_a_row:
        if verdicts := [heading for heading in unused if bare(heading) in VERDICTS]:
            raise InputError(
                f"{shown}: {verdicts[0]!r} suggests that not every row holds paraphrases; "
                f"keep the rows that do, and confirm with columns={{'text': {texts}}}."
            )
        if table["text"].str.isdigit().groupby(level=0).any().all():
            raise InputError(f"{shown}: one of {texts} holds numbers; choose with columns={{'text': ...}}.")
    if not columns:
        warn_skipped(shown, "column", "not named in columns=", unused)
    if "group" not in table:
        return table.assign(group=[f"row-{number}" for number in table.index])
    blank = (table["text"] == "") & (table["group"] == "")
    table = skip_rows(shown, table, blank, "with neither group nor text")
    return table.assign(group=fill_down(table, "group", shown))


def _opaque_name(english: str) -> str:
    """Group names reach results, where no corpus text belongs."""
    return "en-" + hashlib.sha256(english.encode()).hexdigest()[:16]


def _looks_tabular(lines: list[str]) -> bool:
    """Tabs, a row of known headings, or a short key before a separator on nearly every line."""
    headings = re.compile(f"{LAYOUT.headings['text']}|{LAYOUT.headings['group']}")
    for n, line in enumerate(lines[:5]):
        known = sum(bool(headings.fullmatch(bare(cell))) for cell in re.split("[,;|]", line))
        divided = all(re.search("[,;|]", row) for row in lines[n:])
        if known > 1 or (known and divided and not line.endswith((".", "!", "?"))):
            return True
    keyed = sum(bool(re.match(r'"?[\w-]+"?[,;|](?! )|[{\[]\s*"', line, re.ASCII)) for line in lines)
    return keyed > 0.8 * len(lines) or any("\t" in line.strip() for line in lines)


def _matches(lines: list[str], row: re.Pattern[str], shown: str, form: str) -> Iterator[tuple[int, re.Match]]:
    for number, line in enumerate(lines, 1):
        if match := row.fullmatch(line):
            yield number, match
        elif line:
            raise InputError(
                f"{shown}, line {number}: expected {form} between tabs; mend it, or use columns=."
            )


def _staple(lines: list[str], shown: str) -> Iterator[Entry]:
    prompt, titles = None, []
    has_weight: dict[int, bool] = {}
    for number, line in enumerate(map(str.strip, lines), 1):
        if match := STAPLE_PROMPT.fullmatch(line):
            prompt = match
        elif prompt and (match := STAPLE_TRANSLATION.fullmatch(line)) and not STAPLE_ID.search(line):
            has_weight[number] = "|" in line
            yield number, prompt[1], match[1], prompt[2].strip(" |")
        elif "|" in line or STAPLE_ID.search(line):
            raise InputError(
                f"{shown}, line {number}: not STAPLE's form; "
                "write prompt_<id>|English, and under it lines of translation|weight."
            )
        elif line:
            titles.append(number)
    warn_skipped(shown, "line", "above the first prompt", titles)
    if any(has_weight.values()) and (odd := [number for number, has in has_weight.items() if not has]):
        message = f"{shown}: kept lines with no weight ({listing(odd)}); check that they are translations."
        warn(message, odd)


def _blocks(lines: list[str], shown: str) -> list[Entry]:
    entries: list[Entry] = []
    comments = []
    blocks, in_block = 0, False
    for number, line in enumerate(lines, 1):
        if line.startswith("# "):
            comments.append(number)
            continue
        if line:
            blocks += not in_block
            entries.append((number, str(blocks), line, ""))
        in_block = bool(line)
    if len(entries) > 1 and blocks in (1, len(entries)):
        raise InputError(
            f"{shown}: {'no' if blocks == 1 else 'every'} line is set apart, so it shows no groups; "
            "put blank lines between groups only, or use a table with the headings group and text."
        )
    warn_skipped(shown, "line", "of comment", comments)
    return entries
