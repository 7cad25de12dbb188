"""From a run's parameters to its input tables, and to the places of its judgements."""

import os
import re
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
from rapidfuzz.distance import LCSseq
from rapidfuzz.process import cdist

from paraphrase_lab.corpora import decoding
from paraphrase_lab.corpora.catalogue import CATALOGUE, fetch, named_corpus
from paraphrase_lab.corpora.documents import read_documents
from paraphrase_lab.corpora.groups import read_groups, read_test_groups
from paraphrase_lab.corpora.limits import MAX_SENTENCE_CHARACTERS, over_limit
from paraphrase_lab.errors import InputError
from paraphrase_lab.files import resource
from paraphrase_lab.notebook.memo import remember
from paraphrase_lab.notebook.parameters import Parameters
from paraphrase_lab.text.words import language_mismatch, normalise, require_language

ORDER_SAMPLE = 300  # The most lines of a file of outputs whose order is checked
LINE_FOR_LINE = "give one output for each line of tables/05_test_sources.txt, in its order"


def corpus_name(source: str) -> str:
    """Return a named corpus's name, or the last part of a path, which never passes for such a name."""
    if corpus := named_corpus(source):
        return corpus.name
    name = Path(source).resolve().name.replace("*", "").replace("?", "").rstrip(".") or "corpus"
    return f"your-{name}" if name in CATALOGUE else name


def load_groups(parameters: Parameters) -> pd.DataFrame:
    """Return the groups, in an order that their text alone decides."""
    source = parameters.groups
    corpus = named_corpus(source)
    if corpus and not corpus.bundled:
        fetch(corpus.name)  # Its checksums fix its content, so its name can stand for that.
        groups = remember(read_groups, source, columns=parameters.groups_columns)
    else:
        groups = read_groups(
            source,
            columns=parameters.groups_columns,
            encoding=_encoding(parameters, source),
            language=parameters.language,
        )
    require_language(groups["text"].tolist(), parameters.language)
    return groups.sort_values("text", ignore_index=True)


def load_test_groups(parameters: Parameters) -> pd.DataFrame | None:
    """Return the test groups in their file's order, or None where the groups are to be split."""
    corpus = named_corpus(parameters.groups)
    own_test_set = parameters.groups if corpus and corpus.test_set else None
    source = parameters.test_groups or own_test_set
    if source is None:
        return None
    groups = read_test_groups(
        source,
        columns=None if named_corpus(source) else parameters.groups_columns,
        encoding=_encoding(parameters, source),
        language=parameters.language,
    )
    if language_mismatch(groups["text"].tolist(), parameters.language):
        raise InputError(f"test_groups is {source!r}, which is not in the language {parameters.language!r}.")
    return groups


def load_documents(parameters: Parameters) -> pd.DataFrame:
    """Return the documents' sentences, sorted by topic, document and number."""
    try:
        documents = read_documents(
            parameters.documents,
            columns=parameters.documents_columns,
            topic=parameters.topic,
            regions=parameters.regions,
            encoding=_encoding(parameters, parameters.documents),
            splitting=parameters.splitting,
            language=parameters.documents_language,
        )
    except InputError as error:
        if str(error).startswith("language is"):  # In the notebooks, `language` is Part 1's.
            raise InputError(re.sub(r"\blanguage (?=is|to)", "documents_language ", str(error))) from None
        raise
    return documents.sort_values(["topic", "document", "sentence"], ignore_index=True)


def _encoding(parameters: Parameters, source: str) -> str | None:
    return None if named_corpus(source) else parameters.encoding


def read_lines(path: str, encoding: str | None = None, *, language: str | None = None) -> list[str]:
    """Return a file's sentences, line for line, empty ones too."""
    lines = decoding.read_lines(path, encoding, language=language)
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_SENTENCE_CHARACTERS:
            what = f"{path}, line {number}: a sentence has {len(line):,} characters"
            raise over_limit(what, "MAX_SENTENCE_CHARACTERS", "give one sentence a line")
    return lines


def read_more_text(parameters: Parameters) -> pd.DataFrame | None:
    """Return the groups of `more_text`. A `.txt` file has a sentence a line, each a group of its own."""
    tables = []
    for number, source in enumerate(parameters.more_text or []):
        encoding = _encoding(parameters, source)
        if source.lower().endswith(".txt"):
            lines = filter(str.strip, read_lines(source, encoding, language=parameters.language))
            table = pd.DataFrame(enumerate(lines), columns=["group", "text"])
        else:
            table = read_groups(source, encoding=encoding, language=parameters.language)[["group", "text"]]
        if language_mismatch(table["text"].tolist(), parameters.language):
            raise InputError(f"more_text names {source}, which is not in the groups' language; leave it out.")
        tables.append(table.assign(group=f"{number}/" + table["group"].astype(str)))
    return pd.concat(tables, ignore_index=True) if tables else None


def read_output_file(path: str, parameters: Parameters) -> list[str]:
    """Return the lines of one file of `outputs`, after the checks that need no test sources."""
    lines = read_lines(path, parameters.encoding, language=parameters.language)
    filled = [line for line in lines if line.strip()]
    if not filled:
        raise InputError(f"{path} is blank, so its system may have failed; {LINE_FOR_LINE}.")
    if sum("\t" in line.strip() for line in filled) > len(filled) / 2:
        raise InputError(
            f"{path} has columns between tabs, such as a source and its output; keep the output."
        )
    return [unicodedata.normalize("NFKC", line).strip() for line in lines]  # as the groups are


def read_outputs(parameters: Parameters, test: pd.DataFrame) -> dict[str, list[str]]:
    """Return the lines of each file of `outputs`, under a name that none of our own rows has.

    `test` has a row for each test source, with the columns `source` and, if it is known, `group`.
    """
    found = {}
    for name, path in (parameters.outputs or {}).items():
        lines = read_output_file(path, parameters)
        if len(lines) < len(test) or any(lines[len(test) :]):
            raise InputError(
                f"{path} has {len(lines):,} lines for {len(test):,} test sources; {LINE_FOR_LINE}, "
                "from a run with the same groups and seed."
            )
        outputs = lines[: len(test)]
        if example := _misplaced_line(outputs, test):
            raise InputError(
                f"{path} is in another order than the test sources, or is for other sources: its line "
                f"{example[0]} fits source {example[1]} better than its own, and so do many; {LINE_FOR_LINE}."
            )
        found[f"{name} (yours)"] = outputs
    return found


def _misplaced_line(outputs: list[str], test: pd.DataFrame) -> tuple[int, int] | None:
    """Return the numbers of a line and of the source that it fits, if over a third of the lines are astray.

    A line's fit to a source is the share of its characters that the source has in the same order. It is
    astray if it fits the best source of another group far better than its own, and a tenth of them better.
    """
    sources = [normalise(text).casefold() for text in test["source"]]
    texts = pd.Series([normalise(text).casefold() for text in outputs])
    groups = test["group"].to_numpy() if "group" in test else np.arange(len(test))
    texts = texts[texts != ""].drop_duplicates()  # A system may fall back on one stock output.
    texts = texts.iloc[:: 1 + len(texts) // ORDER_SAMPLE]
    astray = []
    for (line, text), shared in zip(
        texts.items(), cdist(texts.tolist(), sources, scorer=LCSseq.similarity), strict=True
    ):
        own = shared[line] / len(text)
        fits = np.where(groups == groups[line], 0, shared / len(text))
        if fits.max() > own + 0.25 and np.mean(fits > own) > 0.1:
            astray.append((line + 1, int(fits.argmax()) + 1))
    return astray[0] if len(astray) > max(1, len(texts) / 3) else None


def shipped(*parts: str) -> list[Path]:
    """Return the file of the project's `data` folder, in a list that is empty if there is none."""
    path = resource("data", *parts)
    return [path] if path.is_file() else []


def judgement_places(parameters: Parameters, corpus: str, task: str) -> tuple[Path, list[Path]]:
    """Return the folder of the user's sheets for this task, and their other folders of judgements.

    JupyterLab runs a notebook in its own folder, so anywhere in a checkout the default means the same places.
    """
    homes = [Path.cwd()]
    if parameters.judgements == "judgements" and Path.cwd().is_relative_to(resource()):
        homes = [resource(), resource("notebooks"), Path.cwd()]
    folders = [home / parameters.judgements / corpus / task for home in dict.fromkeys(homes)]
    main, *others = [folder for folder in folders if folder.is_dir()] or folders[:1]
    if not Path(parameters.judgements).is_absolute():
        main = Path(os.path.relpath(main))
    return main, others
