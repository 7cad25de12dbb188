"""What a class handed in, as folders, zips or a course site's download, and whose each file is."""

import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from pathlib import Path

from paraphrase_lab.corpora.limits import MAX_UNPACKED_BYTES
from paraphrase_lab.corpora.sources import member_name, unpacking
from paraphrase_lab.errors import InputError

MAX_ZIP_DEPTH = 3
NOTEBOOK = re.compile(r"\.ipynb(\.json|\.txt)?$", re.IGNORECASE)  # Browsers add the second ending.
# Jupyter, our runner and the operating systems keep copies and notes of their own in these.
PASSED_OVER = re.compile(r"\..*|runs|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini")
CLASS_LISTS = (".csv", ".xlsx", ".txt")
SITE_NAMES = [  # How Moodle, Canvas and Blackboard name a student's files, and what we call the student
    (re.compile(r"(.+_\d+)_assignsubmission_"), r"\1_assignsubmission_file"),
    (re.compile(r"([^_]+)_(?:(?i:late)_)?(\d{3,})_(?:\d{3,}_|link\.|text\.)"), r"\1_\2"),
    (re.compile(r".+_([^_]+)_attempt_\d{4}-\d\d-"), r"\1"),
]


@dataclass(frozen=True)
class Item:
    """A file that was handed in, or else an empty folder or the like, with its `problem`."""

    parts: tuple[str, ...]  # its path, in which a zip is a folder
    read: Callable[[], bytes] | None = None
    problem: str = ""

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def is_notebook(self) -> bool:
        return self.read is not None and bool(NOTEBOOK.search(self.name))


def by_student(given: Sequence[Path], course: Collection[str]) -> dict[str, list[Item]]:
    """Return all that was handed in, by student. `course` has our notebooks' names, without the ending."""
    places = [Path(os.path.abspath(path)) for path in given]  # noqa: PTH100, as a link keeps its name
    found: dict[tuple[str, ...], Item] = {}
    for place, typed in zip(places, given, strict=True):
        if not os.path.lexists(place):
            raise InputError(f"{typed}: no such file or folder; check the path.")
        found |= {item.parts: item for item in _on_disk(place)}
    # A folder or zip that is given alone holds the class, or the work of the student that it is named after.
    root = _shared([place.parts for place in places])
    if root in found:
        if found[root].problem:
            raise InputError(f"{given[0]} {found[root].problem}; check the path.")
        root = root[:-1]
    items = [replace(item, parts=item.parts[len(root) :]) for item in found.values()]
    wrapper = _wrapper(items, course)
    students: dict[str, list[Item]] = {}
    for item in items:
        student = _student(item, root[-1] if root else "", wrapper, course)
        students.setdefault(unicodedata.normalize("NFC", student), []).append(item)
    return students


def _shared(paths: Sequence[tuple[str, ...]]) -> tuple[str, ...]:
    """Return the parts with which all the paths start. Paths on two drives share none."""
    return tuple(os.path.commonprefix(paths))


def _wrapper(items: list[Item], course: Collection[str]) -> tuple[str, ...]:
    """Return the folders around the whole class, such as unzipping adds."""
    work = [item for item in items if len(item.parts) > 1 or not item.name.lower().endswith(CLASS_LISTS)]
    if len(work) < 2:
        return ()
    wrapper = _shared([item.parts[:-1] for item in work])
    inside = [item.parts[len(wrapper) :] for item in work]
    folders = {parts[0] for parts in inside if len(parts) > 1}
    has_our_notebook = any(len(parts) == 1 and not _own_part(parts[0], course) for parts in inside)
    is_one_students = has_our_notebook and len(folders) < 2
    return () if is_one_students else wrapper


def _student(item: Item, root: str, wrapper: tuple[str, ...], course: Collection[str]) -> str:
    for part in item.parts:
        for pattern, name in SITE_NAMES:
            if found := pattern.match(part):
                return found.expand(name)
    folders = [root]
    parts = item.parts
    if parts[: len(wrapper)] == wrapper:
        folders += wrapper
        parts = parts[len(wrapper) :]
    if len(parts) == 1 and item.read is not None:
        return _own_part(item.name, course) or _without_zip(folders[-1])
    return _without_zip(parts[0])


def _without_zip(name: str) -> str:
    return re.sub(r"(?i)\.zip$", "", name)


def _own_part(file: str, course: Collection[str]) -> str:
    """Return what a file's name says beyond the name of one of our notebooks, or of a copy of it."""
    stem = NOTEBOOK.sub("", file) if NOTEBOOK.search(file) else Path(file).stem
    for ours in course:
        stem = re.sub(rf"(Copy[ _]of[ _])?{re.escape(ours)}( ?\(\d+\)|-\d\b|-Copy\d+)?", "", stem)
    return stem.strip(" _-")


def _on_disk(path: Path, above: tuple[Path, ...] = ()) -> Iterator[Item]:
    try:
        if path.is_file():
            yield from _unpacked(Item(path.parts, path.read_bytes))
        elif not path.is_dir():
            yield Item(path.parts, problem="is a link that leads to no file")
        elif path.resolve() not in above:  # A link may lead back up.
            children = sorted(child for child in path.iterdir() if not PASSED_OVER.fullmatch(child.name))
            if not children:
                yield Item(path.parts, problem="is empty, but for any hidden files and runs")
            for child in children:
                yield from _on_disk(child, (*above, path.resolve()))
    except OSError as error:
        yield Item(path.parts, problem=f"cannot be read ({error.strerror})")


def _unpacked(item: Item, depth: int = 0) -> list[Item]:
    """Return what is in a zip, which is read in memory. Any other file stands for itself."""
    if item.read is None or not item.name.lower().endswith(".zip"):
        return [item]
    if depth == MAX_ZIP_DEPTH:
        return [Item(item.parts, problem=f"lies inside {depth} other zips")]
    try:
        with unpacking(item.name):
            archive = zipfile.ZipFile(io.BytesIO(item.read()))
    except InputError:
        return [Item(item.parts, problem="is a damaged zip")]
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        return [Item(item.parts, problem=f"unpacks to over {MAX_UNPACKED_BYTES:,} bytes")]
    items = []
    folders = {item.parts}
    for member in archive.infolist():
        name = member_name(member).replace("\\", "/")
        inside = [part for part in name.split("/") if part not in ("", ".")]
        kept = (*item.parts, *takewhile(lambda part: not PASSED_OVER.fullmatch(part), inside))
        if name.endswith("/") or len(kept) < len(item.parts) + len(inside):
            folders.add(kept)
        else:
            items += _unpacked(Item(kept, partial(archive.read, member)), depth + 1)
    paths = [*folders, *(each.parts for each in items)]
    parents = {path[:length] for path in paths for length in range(len(path))}
    return items + [Item(folder, problem="is empty") for folder in sorted(folders - parents)]
