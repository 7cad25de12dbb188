"""From a run's parameters to its input tables, and to the places of its judgements."""

import os
from pathlib import Path

import pandas as pd

from paraphrase_lab.corpora.catalogue import CATALOGUE, fetch
from paraphrase_lab.corpora.decoding import read_text
from paraphrase_lab.corpora.documents import read_documents
from paraphrase_lab.corpora.groups import read_groups
from paraphrase_lab.corpora.labels import read_labelled
from paraphrase_lab.corpora.limits import MAX_SENTENCE_CHARACTERS, over_limit
from paraphrase_lab.errors import InputError
from paraphrase_lab.files import resource
from paraphrase_lab.notebook.memo import remember
from paraphrase_lab.notebook.parameters import Parameters
from paraphrase_lab.text.words import language_mismatch


def corpus_name(source: str) -> str:
    """A catalogue name, or the last part of a path. A user's corpus never takes a catalogue name."""
    if source in CATALOGUE:
        return source
    name = Path(source).resolve().name
    return f"your-{name}" if name in CATALOGUE else name


def load_groups(parameters: Parameters) -> pd.DataFrame:
    """The groups in an order that their text alone decides."""
    source, columns = parameters.groups, parameters.groups_columns
    if source in CATALOGUE and not CATALOGUE[source].bundled:
        fetch(source)  # Its checksums fix its content, so its name can stand for that.
        groups = remember(read_groups, source, columns=columns)
    else:
        groups = read_groups(source, columns=columns, encoding=_encoding(parameters, source))
    if mismatch := language_mismatch(groups["text"].tolist(), parameters.language):
        raise InputError(mismatch)
    return groups.sort_values("text", ignore_index=True)


def load_documents(parameters: Parameters) -> pd.DataFrame:
    """The documents, cut into the sentences that the user's labels, if any, refer to."""
    source, options = parameters.documents, parameters.model_dump(include={"topic", "regions", "splitting"})
    if parameters.labels in ("auto", "none"):
        encoding = _encoding(parameters, source)
        documents = read_documents(source, columns=parameters.documents_columns, encoding=encoding, **options)
    else:
        options |= parameters.model_dump(include={"documents_columns", "labels_columns", "encoding"})
        documents, _ = read_labelled(source, parameters.labels, **options)
    return documents.sort_values(["topic", "document", "sentence"], ignore_index=True)


def _encoding(parameters: Parameters, source: str) -> str | None:
    return None if source in CATALOGUE else parameters.encoding


def read_lines(path: str, encoding: str | None = None) -> list[str]:
    """A file of sentences, line for line, empty ones too."""
    lines = read_text(Path(path), encoding).split("\n")
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_SENTENCE_CHARACTERS:
            what = f"{path}, line {number}: a sentence has {len(line):,} characters"
            raise over_limit(what, "MAX_SENTENCE_CHARACTERS", "give one sentence a line")
    return lines[:-1] if lines[-1] == "" else lines


def read_more_text(parameters: Parameters) -> pd.DataFrame | None:
    """The groups of `more_text`. A `.txt` file has a sentence a line, each a group of its own."""
    tables = []
    for number, source in enumerate(parameters.more_text or []):
        if source.lower().endswith(".txt"):
            lines = filter(str.strip, read_lines(str(Path(source).expanduser()), parameters.encoding))
            table = pd.DataFrame(enumerate(lines), columns=["group", "text"])
        else:
            table = read_groups(source, encoding=_encoding(parameters, source))[["group", "text"]]
        if language_mismatch(table["text"].tolist(), parameters.language):
            raise InputError(f"more_text names {source}, which is not in the groups' language; leave it out.")
        tables.append(table.assign(group=f"{number}/" + table["group"].astype(str)))
    return pd.concat(tables, ignore_index=True) if tables else None


def read_outputs(parameters: Parameters, count: int) -> dict[str, list[str]]:
    """The lines of each file of `outputs`, under a name that none of our own rows has."""
    found = {}
    for name, path in (parameters.outputs or {}).items():
        lines = read_lines(str(Path(path).expanduser()), parameters.encoding)
        if len(lines) < count or any(map(str.strip, lines[count:])):
            raise InputError(
                f"{path} has {len(lines):,} lines for {count:,} test sources; give one for each line "
                "of tables/05_test_sources.txt, from a run with the same groups and seed."
            )
        found[f"{name} (yours)"] = [line.strip() for line in lines[:count]]
    return found


def shipped(*parts: str) -> list[Path]:
    """The file of the project's `data` folder, in a list that is empty if there is none."""
    return [path for path in [resource("data", *parts)] if path.is_file()]


def judgement_places(parameters: Parameters, corpus: str, task: str) -> tuple[Path, list[Path]]:
    """The folder of the user's sheets for this task, and their judgements that lie elsewhere.

    JupyterLab runs a notebook in its own folder, so anywhere in a checkout the default means the same places.
    """
    homes = [Path.cwd()]
    if parameters.judgements == "judgements" and Path.cwd().is_relative_to(resource()):
        homes = [resource(), resource("notebooks"), Path.cwd()]
    folders = [home / parameters.judgements / corpus / task for home in dict.fromkeys(homes)]
    main, *others = [folder for folder in folders if folder.is_dir()] or folders[:1]
    elsewhere = [path for folder in others for path in sorted(folder.glob("[!.~]*.*"))]
    return main if Path(parameters.judgements).is_absolute() else Path(os.path.relpath(main)), elsewhere
