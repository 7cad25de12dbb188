"""A store's rows as the release gave them."""

from pathlib import Path

from paraphrase_lab.judging.store import COLUMNS, read_store


def stored_rows(path: Path) -> list[tuple[int, list[str]]]:
    return [(number, row[: len(COLUMNS)]) for number, row in read_store(path)]
