"""Line-aligned files, as benchmarks come: line n of each file belongs to group n."""

import re

import pandas as pd

from paraphrase_lab.corpora.columns import TABLE_SUFFIXES
from paraphrase_lab.corpora.decoding import decode_all, split_lines
from paraphrase_lab.corpora.group_formats import STAPLE_ID, looks_tabular
from paraphrase_lab.corpora.skipped import listing, warn_skipped
from paraphrase_lab.corpora.sources import File
from paraphrase_lab.errors import InputError

SOURCE_FILE = re.compile(r"(?:(.*)[._-])?(?:orig|src|source|complex|comp)(?:\.txt)?", re.IGNORECASE)


def read_aligned(files: list[File], shown: str) -> pd.DataFrame:
    """Return `group` and `text`, indexed by line, and `source` if one file is named as the sources."""
    matches = {file: match for file in files if (match := SOURCE_FILE.fullmatch(file.name.name))}
    if len(matches) > 1:
        first, match = next(iter(matches.items()))
        pattern = first.shown.removesuffix(first.stored_as.name) + f"{match[1] or ''}*"
        raise InputError(
            f"{shown} holds {len(matches)} files of sources ({listing([file.name for file in matches])}); "
            f"pick one set with a pattern, as in {pattern}."
        )
    tables = [file for file in files if file.suffix in TABLE_SUFFIXES]
    if tables and not matches:
        raise _several_corpora(files, shown)
    warn_skipped(shown, "table", "beside the line-aligned files", [file.name for file in tables])
    files = [*matches, *(file for file in files if file not in matches and file not in tables)]
    columns = [split_lines(text) for text in decode_all(files, shown)]
    if not matches and not all(map(_is_plain, columns)):
        raise _several_corpora(files, shown)
    count = _common_length(files, columns, shown)

    prefix = next((match[1] for match in matches.values() if match[1]), "line")
    rows = [
        (line + 1, f"{prefix}-{line + 1}", lines[line], file in matches)
        for line in range(count)
        for file, lines in zip(files, columns, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["row", "group", "text", "source"]).set_index("row")
    return table if matches else table.drop(columns="source")


def _is_plain(lines: list[str]) -> bool:
    """Return whether these are just sentences, and not a corpus in one of the other formats."""
    top = [line for line in lines[:200] if line.strip()]
    has_blocks = re.search(r"\n[^\S\n]*\n", "\n".join(lines).strip())
    return not (has_blocks or looks_tabular(top) or any(map(STAPLE_ID.search, top)))


def _common_length(files: list[File], columns: list[list[str]], shown: str) -> int:
    """Return the number of groups. Blank lines after the last of them do not count."""
    lengths = [max((n for n, line in enumerate(lines, 1) if line.strip()), default=0) for lines in columns]
    count = max(lengths)
    for file, lines in zip(files, columns, strict=True):
        if len(lines) < count:
            raise InputError(
                f"{shown}: {files[lengths.index(count)].name} has {count:,} lines, but {file.name} has "
                f"{len(lines):,}; line-aligned files need equal line counts. To read one file, name it."
            )
    return count


def _several_corpora(files: list[File], shown: str) -> InputError:
    return InputError(
        f"{shown} holds {len(files)} files ({listing([file.name for file in files])}) that are not "
        f"line-aligned sentences; name one, as in {files[0].shown}."
    )
