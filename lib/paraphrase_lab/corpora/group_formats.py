"""The formats of paraphrase groups. Each gives a table of group, text and perhaps gloss, indexed by row."""

import hashlib
import re
from collections.abc import Iterable, Iterator

import pandas as pd

from paraphrase_lab.corpora.columns import (
    TABLE_SUFFIXES,
    Columns,
    Layout,
    as_flag,
    bare,
    fill_down,
    read_tables,
    source_name,
)
from paraphrase_lab.corpora.decoding import decode_as_typed, split_lines
from paraphrase_lab.corpora.skipped import listing, refuse_rows, skip_rows, warn, warn_skipped
from paraphrase_lab.corpora.sources import File
from paraphrase_lab.corpora.workbooks import is_workbook
from paraphrase_lab.errors import InputError

Entry = tuple[int, str, str, str]  # line, group, text, gloss

LAYOUT = Layout(
    headings={
        "group": r"(group|cluster|seed|set|paraphraseset)(id|no|number|name)?|グループ(id|番号|名)?",
        "text": r"(text|sentence|paraphrase|phrase|utterance|japanese)(s|\d*|[ab])"
        r"|(文|文章|例文|テキスト|言い換え|日本語)\d*|日本語原文|やさしい日本語",
        "gloss": r"gloss|english|英語|英訳|英語原文",
        "source": r"source(text|sentence)?",
    },
    required=["text"],
    example='{"group": "id", "text": ["before", "after"]}',
    several="text",
    fallbacks={"text": r"(reference|ref|target|simplification)(s|text|sentence|\d*)"},
)
# Headings of a column that says whether a row's sentences are paraphrases at all.
VERDICT = re.compile(
    r".*(label|score|similarity|rating|quality|judge?ment|verdict)s?\d*|is(duplicate|paraphrase)|gold|sim"
    r"|relatedness|ラベル|スコア|判定|評価|類似度"
)
ROW_NUMBER = re.compile(r"column\d+|unnamed\d*|index|no|.*id|")
STAPLE_ID = re.compile(r"\bprompt_[\da-f]{4}", re.IGNORECASE)
STAPLE_PROMPT = re.compile(r"(prompt_\w+)\s*\|(.*)", re.IGNORECASE)
STAPLE_TRANSLATION = re.compile(r"([^|]+)(?:\|\s*[\d.,]*(?:[eE][-+]?\d+)?\|?)?")
MANYTHINGS_ROW = re.compile(r"([^\t]*)\t([^\t]*)\tCC[- ]BY.*")
TAPACO_ROW = re.compile(r"(\d+)\t\d+\t([^\t]*)(?:\t[\d; ]*(?:\t[^\t]*)?)?")


def read_file(file: File, columns: Columns | None) -> pd.DataFrame:
    """Return a file's groups. The content tells the format, since most of them end in .txt."""
    if columns or is_workbook(file):
        return read_group_table(file, columns)
    lines = [line.rstrip() for line in split_lines(decode_as_typed(file))]
    top = [line for line in lines[:200] if line]
    if any(STAPLE_PROMPT.fullmatch(line.strip()) for line in top):
        return as_table(_staple(lines, file.shown))
    if top and MANYTHINGS_ROW.fullmatch(top[0]):
        rows = _matches(lines, MANYTHINGS_ROW, file.shown, "English, translation and attribution")
        table = as_table((n, _opaque_name(row[1]), row[2], row[1]) for n, row in rows)
        table.attrs["translations"] = True  # One sentence may translate many, so none is a filler.
        return table
    if top and (first := TAPACO_ROW.fullmatch(top[0])) and any(map(str.isalpha, first[2])):
        rows = _matches(lines, TAPACO_ROW, file.shown, "TaPaCo's set id, sentence id and text")
        return as_table((n, row[1], row[2], "") for n, row in rows)
    if file.suffix in TABLE_SUFFIXES or looks_tabular(top):
        return read_group_table(file, None)
    if any(STAPLE_ID.search(line) for line in top):  # STAPLE, but no longer in its own form
        return as_table(_staple(lines, file.shown))
    return as_table(_blocks(lines, file.shown))


def as_table(entries: Iterable[Entry]) -> pd.DataFrame:
    table = pd.DataFrame(entries, columns=["row", "group", "text", "gloss"], dtype=object).set_index("row")
    return table if (table["gloss"] != "").any() else table.drop(columns="gloss")


def read_group_table(source: File | pd.DataFrame, columns: Columns | None) -> pd.DataFrame:
    """Return a table's groups. With several sheets, each group's name starts with its sheet's."""
    tables = read_tables(source, LAYOUT, columns)
    groups = [_sheet_groups(table, columns, source_name(source)) for table in tables.values()]
    if len(groups) == 1:
        return groups[0]
    named = [
        table.assign(group=f"{title}/" + table["group"]) for title, table in zip(tables, groups, strict=True)
    ]
    return pd.concat(named).fillna({"gloss": "", "source": False})


def _sheet_groups(table: pd.DataFrame, columns: Columns | None, shown: str) -> pd.DataFrame:
    texts, unused, flags = table.attrs["headings"]["text"], table.attrs["unused"], table.attrs["flags"]
    table.attrs = {}
    one_to_a_row = len(texts) == 1 and table.index.is_unique
    flagged = "source" in table and all(as_flag(cell) is not None for cell in table["source"])
    has_source_texts = "source" in table and not flagged
    if "group" not in table and one_to_a_row and not has_source_texts:
        raise InputError(
            f"{shown}: no column names the group among {', '.join(map(repr, texts + unused))}; "
            f"name it, as in columns={{'group': {[*unused, 'id'][0]!r}}}."
        )
    if "text" not in (columns or {}):
        verdicts = [heading for heading in unused if VERDICT.fullmatch(bare(heading))]
        verdicts += [heading for heading in flags if not ROW_NUMBER.fullmatch(bare(heading))]
        if verdicts:
            raise InputError(
                f"{shown}: {verdicts[0]!r} suggests that not every row holds paraphrases; "
                f"keep the rows that do, and confirm with columns={{'text': {texts}}}."
            )
        if not one_to_a_row and table["text"].str.isdigit().groupby(level=0).any().all():
            raise InputError(f"{shown}: one of {texts} holds numbers; choose with columns={{'text': ...}}.")
    if not columns:
        warn_skipped(shown, "column", "not named in columns=", unused)

    if "group" in table:
        blank = (table.filter(["group", "text", "source"]) == "").all(axis="columns")
        table = skip_rows(shown, table, blank, "with neither group nor text")
        table = table.assign(group=fill_down(table, "group", shown))
    else:
        table = table.assign(group=[f"row-{str(row).split()[0]}" for row in table.index])
    if has_source_texts:
        return _with_source_rows(table, "source" in (columns or {}), shown)
    if flagged and (table["source"] != "").any():
        return table.assign(source=[as_flag(cell) for cell in table["source"]])
    return table.drop(columns="source", errors="ignore")


def _with_source_rows(table: pd.DataFrame, confirmed: bool, shown: str) -> pd.DataFrame:
    """Return the table with each group's source as a row of its own, and `source` true on those rows."""
    sources = table[table["source"] != ""].drop_duplicates(["group", "source"])
    remedy = "if that column says where the sentences come from, give it another heading"
    second = sources[sources["group"].duplicated()]
    refuse_rows(shown, second, f"its group has a second source; give each group one, or, {remedy}.")
    is_name = r"[!-~]*[^\W]|[!-~]*/"  # wikipedia, news-2020, or an address
    only_names = sources["source"].str.fullmatch(is_name, flags=re.ASCII).all()
    if not confirmed and only_names and not table["text"].str.fullmatch(is_name, flags=re.ASCII).any():
        raise InputError(f"{shown}: the column 'source' should hold the sentence to shorten; {remedy}.")
    sourceless = table[~table["group"].isin(sources["group"]) & (table["text"] != "")]
    if len(sourceless) and sourceless["group"].iloc[0].startswith("row-"):
        refuse_rows(shown, sourceless, "the source is empty; fill it in or delete the row.")

    # A row may list the source among its group's texts. It is then not a reference as well.
    is_listed = (table["text"] == table["source"]) & ~table.index.duplicated(keep=False)
    is_listed &= table["group"].duplicated(keep=False)
    rows = pd.concat(
        [sources.assign(text=sources["source"], source=True), table[~is_listed].assign(source=False)]
    )
    order = {group: place for place, group in enumerate(table["group"].unique())}
    return rows.sort_values("group", key=lambda groups: groups.map(order), kind="stable")


def _opaque_name(english: str) -> str:
    """Return a digest as a group's name, since names reach results, where no corpus text belongs."""
    return "en-" + hashlib.sha256(english.encode()).hexdigest()[:16]


def looks_tabular(lines: list[str]) -> bool:
    """Return whether lines have tabs, known headings, or nearly all a short key before a separator."""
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
    prompt, titles, rules = None, [], []
    has_weight: dict[int, bool] = {}
    for number, line in enumerate(map(str.strip, lines), 1):
        if match := STAPLE_PROMPT.fullmatch(line):
            prompt = match
        elif prompt and line and "|" not in line and not any(map(str.isalnum, line)):
            rules.append(number)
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
    warn_skipped(shown, "line", "with no letters and no weight", rules)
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
            if not in_block:
                blocks += 1
            entries.append((number, str(blocks), line, ""))
        in_block = bool(line)
    if len(entries) > 1 and blocks in (1, len(entries)):
        raise InputError(
            f"{shown}: {'no' if blocks == 1 else 'every'} line is set apart, so it shows no groups; "
            "put blank lines between groups only, or use a table with the headings group and text."
        )
    warn_skipped(shown, "line", "of comment", comments)
    return entries
