"""Choosing the essays of an ICNALE download, which holds each of them several times."""

import re
from collections import defaultdict
from collections.abc import Sequence

from paraphrase_lab.corpora.decoding import decode_all
from paraphrase_lab.corpora.skipped import warn_skipped
from paraphrase_lab.corpora.sources import File
from paraphrase_lab.errors import InputError

PAPER_TOPIC = "SMK"
PAPER_REGIONS = ("ENS", "SIN")
# W_ENS_SMK0_004_XX_1.txt, or WE_CHN_PTJ0_001_B1_1.txt: region, topic, writer, level.
# The Edited Essays module has each as written, *_ORIG.txt, and as corrected, *_EDIT.txt.
ESSAY = re.compile(r"WE?_([A-Z]{3})_([A-Z]{3})\d?_(\d{3,})_[A-Z][A-Z\d]_\d(_ORIG|_EDIT)?\.TXT")
TAGGED_WORD = re.compile(r"\S[_/\t][A-Z]{2,4}[\d$]?(?=\s)")


def is_icnale(files: list[File]) -> bool:
    return any(ESSAY.fullmatch(file.name.name.upper()) for file in files)


def icnale_essays(
    files: list[File], shown: str, topic: str | None, regions: str | Sequence[str] | None
) -> list[tuple[str, str, str, str]]:
    """Return each essay's topic, side, name and text. The regions are the sides, if there are several."""
    matches = {file: ESSAY.fullmatch(file.name.name.upper()) for file in files}
    versions = {match[4] or "" for match in matches.values() if match} - {"_EDIT"}
    if not versions:
        raise InputError(f"{shown} has only ICNALE's corrected essays; give the Written Essays module.")
    copies, others = defaultdict(list), []
    for file, match in matches.items():
        if match and (match[4] or "") == min(versions):
            copies[match[1], match[2], match[3]].append(file)
        else:
            others.append(file.name.name)
    topic = str(topic or PAPER_TOPIC).strip().upper()
    named = re.findall(r"\w+", regions) if isinstance(regions, str) else regions
    chosen = {str(region).strip().upper() for region in named or PAPER_REGIONS}
    topics = sorted({key[1] for key in copies})
    if topic not in topics:
        raise InputError(f"{shown} has no essays on the topic {topic!r}; set topic to one of {topics}.")
    present = {key[0] for key in copies if key[1] == topic}
    if absent := sorted(chosen - present):
        raise InputError(
            f"{shown} has no {topic} essays from {absent}; choose regions from {sorted(present)}."
        )

    wanted = [file for key, same in copies.items() if key[0] in chosen and key[1] == topic for file in same]
    texts = dict(zip(wanted, decode_all(wanted, shown), strict=True))
    essays, unchosen, spare = [], [], []
    for (region, its_topic, writer), same in sorted(copies.items()):
        if its_topic != topic or region not in chosen:
            unchosen += [file.name.name for file in same]
            continue
        plain = [texts[file] for file in same if not _is_tagged(texts[file])]
        if not plain:
            raise InputError(f"{same[0].shown} has part-of-speech tags; give the folder of plain essays too.")
        spare += [file.name.name for file in same[1:]]
        essays.append((topic, region if len(chosen) > 1 else "", f"{region}/{topic}_{writer}", plain[0]))
    warn_skipped(shown, "file", "not named as single, unedited essays", others)
    warn_skipped(shown, "file", "of other topics or regions", unchosen)
    warn_skipped(shown, "file", "repeating an essay", spare)
    return essays


def _is_tagged(text: str) -> bool:
    return len(TAGGED_WORD.findall(text)) > 0.1 * len(text.split())
