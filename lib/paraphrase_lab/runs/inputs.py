"""From a run's parameters to its input tables."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from paraphrase_lab.corpora.catalogue import CATALOGUE, fetch
from paraphrase_lab.corpora.decoding import read_text
from paraphrase_lab.corpora.documents import read_documents
from paraphrase_lab.corpora.groups import read_groups
from paraphrase_lab.corpora.labels import read_labels
from paraphrase_lab.corpora.limits import MAX_SENTENCE_CHARACTERS, over_limit
from paraphrase_lab.errors import InputError
from paraphrase_lab.runs.memo import remember
from paraphrase_lab.text.words import language_mismatch


def corpus_name(source: str) -> str:
    """A catalogue name, or the last part of a path. A user's corpus never takes a catalogue name."""
    if source in CATALOGUE:
        return source
    name = Path(source).resolve().name
    return f"your-{name}" if name in CATALOGUE else name


def load_groups(parameters: Mapping[str, Any]) -> pd.DataFrame:
    """The groups in an order that their text alone decides."""
    source, columns = parameters["groups"], parameters.get("groups_columns")
    if source in CATALOGUE and not CATALOGUE[source].bundled:
        fetch(source)  # Its checksums fix its content, so its name can stand for that.
        groups = remember(read_groups, source, columns=columns)
    else:
        groups = read_groups(source, columns=columns)
    if mismatch := language_mismatch(groups["text"].tolist(), parameters["language"]):
        raise InputError(mismatch)
    return groups.sort_values("text", ignore_index=True)


def load_documents(parameters: Mapping[str, Any]) -> pd.DataFrame:
    documents = read_documents(
        parameters["documents"],
        columns=parameters.get("documents_columns"),
        topic=parameters.get("topic"),
        regions=parameters.get("regions"),
    )
    return documents.sort_values(["topic", "document", "sentence"], ignore_index=True)


def read_lines(path: str) -> list[str]:
    """A file of sentences to shorten, line for line, empty ones too."""
    lines = re.split(r"\r\n|\r|\n", read_text(Path(path)))
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_SENTENCE_CHARACTERS:
            what = f"{path}, line {number}: a sentence has {len(line):,} characters"
            raise over_limit(what, "MAX_SENTENCE_CHARACTERS", "give one sentence a line")
    return lines[:-1] if lines[-1] == "" else lines


def check_inputs(parameters: Mapping[str, Any]) -> None:
    """Read every input once, so that a bad one stops the run before any notebook starts."""
    if "groups" in parameters:
        load_groups(parameters)
    if parameters.get("sentences"):
        read_lines(parameters["sentences"])
    if "documents" in parameters:
        documents = load_documents(parameters)
        if parameters.get("labels", "auto") not in ("auto", "none"):
            read_labels(parameters["labels"], documents, columns=parameters.get("labels_columns"))
