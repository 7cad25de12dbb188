"""From a run's parameters to its input tables."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from paraphrase_lab.corpora.catalogue import CATALOGUE
from paraphrase_lab.corpora.documents import read_documents
from paraphrase_lab.corpora.groups import read_groups


def corpus_name(source: str) -> str:
    """A catalogue name, or the last part of a path. A user's corpus never takes a catalogue name."""
    if source in CATALOGUE:
        return source
    name = Path(source).resolve().name
    return f"your-{name}" if name in CATALOGUE else name


def load_groups(parameters: Mapping[str, Any]) -> pd.DataFrame:
    """The groups in an order that their text alone decides."""
    groups = read_groups(parameters["groups"], columns=parameters.get("groups_columns"))
    return groups.sort_values("text", ignore_index=True)


def load_documents(parameters: Mapping[str, Any]) -> pd.DataFrame:
    documents = read_documents(
        parameters["documents"],
        columns=parameters.get("documents_columns"),
        topic=parameters.get("topic"),
        regions=parameters.get("regions"),
    )
    return documents.sort_values(["topic", "document", "sentence"], ignore_index=True)
