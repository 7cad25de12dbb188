"""`.cells` files: seeds written as patterns of interchangeable cells, such as `{窓|ドア}を{少し|}開けて。`"""

import re
from collections.abc import Iterator
from itertools import product
from math import prod

from paraphrase_lab.corpora import limits
from paraphrase_lab.corpora.decoding import decode_all, split_lines
from paraphrase_lab.corpora.sources import File
from paraphrase_lab.errors import InputError

# A pattern is a sequence of fixed texts and cells; a cell is a list of alternative patterns.
Pattern = list["str | list[Pattern]"]


def parse(line: str, where: str) -> Pattern:
    """Return the pattern that a line spells."""
    open_cells: list[list[Pattern]] = [[[]]]  # the line itself is a cell with one alternative
    for token in re.findall(r"[{|}]|[^{|}]+", line):
        if token == "{":
            open_cells.append([[]])
            if len(open_cells) > limits.MAX_CELL_DEPTH + 1:
                raise limits.over_limit(f"{where}: cells nest too deep", "MAX_CELL_DEPTH", "use more lines")
        elif token not in ("|", "}"):
            open_cells[-1][-1].append(token)
        elif len(open_cells) == 1:
            raise InputError(f"{where}: {token} stands outside any cell; write cells as {{a|b}}.")
        elif token == "|":
            open_cells[-1].append([])
        else:
            cell = open_cells.pop()
            open_cells[-1][-1].append(cell)
    if len(open_cells) > 1:
        raise InputError(f"{where}: a {{ is never closed; add the }}.")
    return open_cells[0][0]


def count(pattern: Pattern) -> int:
    """Return how many sentences a pattern expands to."""
    return prod(1 if isinstance(part, str) else sum(map(count, part)) for part in pattern)


def expand(pattern: Pattern) -> list[str]:
    """Return every sentence of a pattern."""
    choices = [
        [part] if isinstance(part, str) else [text for alternative in part for text in expand(alternative)]
        for part in pattern
    ]
    return ["".join(chosen) for chosen in product(*choices)]


def read_cells(files: list[File], shown: str) -> Iterator[tuple[int, str, str, str]]:
    """Yield each sentence's line, group, text and gloss. All expansions are counted before any is made."""
    texts = decode_all(files, shown)
    seeds = [seed for file, text in zip(files, texts, strict=True) for seed in _seeds(file, text)]
    total = 0
    for where, _, _, patterns in seeds:
        size = sum(count(pattern) for _, pattern in patterns)
        total += size
        if size == 0:
            raise InputError(f"{where}: the seed has no patterns; add one below it.")
        if size > limits.MAX_GROUP_SENTENCES:
            what = f"{where}: the seed expands to {size:,} sentences"
            raise limits.over_limit(what, "MAX_GROUP_SENTENCES", "use fewer alternatives")
        if total > limits.MAX_EXPANDED_SENTENCES:
            what = f"{where}: the seeds so far expand to {total:,} sentences"
            raise limits.over_limit(what, "MAX_EXPANDED_SENTENCES", "use fewer alternatives")
    for _, group, gloss, patterns in seeds:
        union = {text: number for number, pattern in patterns for text in expand(pattern)}
        yield from ((number, group, text, gloss) for text, number in union.items())


def _seeds(file: File, text: str) -> list[tuple[str, str, str, list[tuple[int, Pattern]]]]:
    """Return each seed's place, group name, gloss and numbered patterns."""
    seeds: list[tuple[str, str, str, list[tuple[int, Pattern]]]] = []
    for number, line in enumerate(map(str.strip, split_lines(text)), 1):
        where = f"{file.shown}, line {number}"
        if line.startswith(("=", "＝")):
            seeds.append((where, f"{file.name.with_suffix('')}-{len(seeds) + 1:02}", line[1:].strip(), []))
        elif line and not line.startswith("#"):
            if not seeds:
                raise InputError(f"{where}: a pattern before any seed; start each seed with '= its gloss'.")
            # A Japanese keyboard types the full-width forms.
            seeds[-1][3].append((number, parse(line.translate(str.maketrans("｛｜｝", "{|}")), where)))
    return seeds
