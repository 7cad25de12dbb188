"""Every notebook parameter: its one default, and what it may be."""

import difflib
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from rapidfuzz.distance import OSA

from paraphrase_lab.corpora.catalogue import CATALOGUE, named_corpus
from paraphrase_lab.corpora.sources import catalogue_name
from paraphrase_lab.errors import InputError
from paraphrase_lab.files import paths_behind
from paraphrase_lab.smt.schedule import SCHEDULE, parse_schedule
from paraphrase_lab.text.words import check_language

LISTS = ("more_text", "regions", "runs")
COLUMNS = ("groups_columns", "documents_columns", "labels_columns")
NAMED_FILES = ("outputs", "variants", "systems")
BACKSLASHES = "A backslash between double quotes is an escape, so write paths with / instead."
_CORPUS_PARTS = {"groups": 1, "test_groups": 1, "more_text": 1, "documents": 2}
_COLUMNS = 'a mapping such as {"text": "sentence"}'
_LIST = 'a list such as ["a", "b"], or a,b'
_SWITCH = "true or false"


def _refuse_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("pydantic would read True as 1")
    return value


Text = Annotated[str, Field(pattern=r"\S")]
Number = Annotated[float, BeforeValidator(_refuse_boolean)]
Whole = Annotated[int, BeforeValidator(_refuse_boolean)]


class Parameters(BaseModel):
    """A notebook's parameters, checked, and parsed where they came as text.

    A bad value raises InputError. Parameters of your own pass as they are, and are recorded with the rest.
    """

    model_config = ConfigDict(frozen=True, extra="allow", allow_inf_nan=False, coerce_numbers_to_str=True)

    groups: Text = "phrasebook"
    test_groups: Text | None = None
    groups_columns: dict[str, Any] | None = Field(None, description=_COLUMNS)
    language: Text = Field("ja", validate_default=True, description="a language code, such as 'en'")
    cluster_threshold: Annotated[Number, Field(gt=0)] | Literal["auto", "tuned", "none"] = Field(
        "auto", description="a number above 0, 'auto', 'tuned' or 'none'"
    )
    schedule: Text = Field(SCHEDULE, description=f"a schedule such as '{SCHEDULE}'")
    sentences: Text | None = None
    compression: Annotated[Number, Field(ge=0, lt=1)] | None = Field(
        None, description="a share from 0 to below 1, such as 0.2"
    )
    method: Literal["ibm4", "bigram", "phrase", "edits"] = Field(
        "ibm4", description="'ibm4', 'bigram', 'phrase' or 'edits'"
    )
    style: Literal["keep", "plain"] = Field("keep", description="'keep' or 'plain'")
    more_text: list[Text] | None = Field(None, description=_LIST)
    outputs: dict[Text, Text] | None = Field(None, description='a mapping such as {"mine": "shortened.txt"}')
    variants: dict[Text, Text] | None = Field(None, description='a mapping such as {"mine": "mine.py"}')
    per_group: Whole = Field(50, ge=2, description="a whole number from 2 up")
    ablations: bool = Field(False, description=_SWITCH)
    grades: Text = "auto"
    documents: Text = "essays"
    documents_columns: dict[str, Any] | None = Field(None, description=_COLUMNS)
    documents_language: Text = Field("en", description="a language code, such as 'en'")
    topic: Text | None = None
    regions: list[Text] | None = Field(None, description=_LIST)
    splitting: Annotated[Whole, Field(ge=1, le=2)] | None = Field(None, description="1 or 2")
    labels: Text = "auto"
    labels_columns: dict[str, Any] | None = Field(None, description=_COLUMNS)
    unlisted: Literal["unknown", "unrelated"] = Field("unknown", description="'unknown' or 'unrelated'")
    bandwidth: Number = Field(0.1, gt=0, description="a number above 0")
    score_threshold: Annotated[Number, Field(ge=0)] | Literal["auto"] = Field(
        "auto", description="a number from 0 up, or 'auto'"
    )
    sample_size: Whole = Field(400, ge=400, le=1200, description="a whole number of pairs from 400 to 1200")
    systems: dict[Text, Text | Callable[..., Any]] | None = Field(
        None, description='a mapping such as {"mine": "my_module:my_function", "theirs": "scores.csv"}'
    )
    top: Annotated[Whole, Field(ge=1)] | None = Field(
        200, description="a whole number of pairs, such as 200, or none"
    )
    measure: Text | Callable[..., Any] = Field("lexical", description="a measure's name, or module:function")
    parallel: bool | None = Field(None, description=_SWITCH)
    embeddings: bool = Field(False, description=_SWITCH)
    fragments: bool = Field(False, description=_SWITCH)
    encoding: Text | None = None
    judgements: Text = "judgements"
    judge: Text | None = None
    runs: list[Text] | None = Field(None, description=_LIST)
    seed: Whole = Field(0, ge=0, lt=2**32, description="a whole number from 0 to 4294967295")
    out: Text = "runs/default"

    def __init__(self, **given: Any) -> None:
        try:
            super().__init__(**given)
        except ValidationError as errors:
            error = errors.errors()[0]
            cause = error.get("ctx", {}).get("error")
            if isinstance(cause, InputError):
                raise cause from None
            name = str(error["loc"][0])
            wanted = Parameters.model_fields[name].description or "a name or a path"
            raise InputError(f"{name} is {given[name]!r}; give {wanted}.") from None

    def given(self) -> dict[str, Any]:
        """Return the parameters that were set, without the other notebooks' defaults."""
        return self.model_dump(exclude_unset=True)

    @field_validator("*", mode="before")
    @classmethod
    def _parse(cls, value: Any, info: ValidationInfo) -> Any:
        """Return the value as its field takes it. papermill's -p hands over lists and mappings as text."""
        name = str(info.field_name)
        if str(value).strip().lower() in ("", "none", "null"):
            return "none" if name in ("grades", "labels", "cluster_threshold") else None
        if isinstance(value, Path):
            return f"./{value}" if str(value) in CATALOGUE else str(value)
        if not isinstance(value, str):
            return value
        if name in LISTS and not value.lstrip().startswith("["):
            return [item.strip() for item in value.split(",")]
        if name in LISTS or name in NAMED_FILES:
            return read_yaml(value, f"{name} is {value!r}, which")
        if name in COLUMNS:
            return read_yaml(value, f"{name} is {value!r}, which", loader=yaml.SafeLoader)
        return value

    @field_validator("groups", "test_groups", "documents")
    @classmethod
    def _is_corpus(cls, value: str | None, info: ValidationInfo) -> str | None:
        return None if value is None else _corpus(str(info.field_name), value)

    @field_validator("more_text")
    @classmethod
    def _are_corpora(cls, values: list[str] | None) -> list[str] | None:
        return None if values is None else [_corpus("more_text", value) for value in values]

    @field_validator("grades", "labels")
    @classmethod
    def _is_judgements(cls, value: str, info: ValidationInfo) -> str:
        words = ["auto", "none"]
        return value if value in words else _existing(str(info.field_name), value, words)

    @field_validator("sentences")
    @classmethod
    def _is_file(cls, value: str | None) -> str | None:
        return None if value is None else _existing("sentences", value)

    @field_validator(*NAMED_FILES)
    @classmethod
    def _has_no_escape(cls, places: dict[str, Any] | None, info: ValidationInfo) -> dict[str, Any] | None:
        for place in (places or {}).values():
            if isinstance(place, str) and re.search(r"[\x00-\x1f\x85\u2028\u2029]", place):
                raise InputError(f"{info.field_name} names {place!r}. {BACKSLASHES}")
        return places

    @field_validator("out", "judgements")
    @classmethod
    def _is_folder(cls, value: str, info: ValidationInfo) -> str:
        path = _expanded(str(info.field_name), value)
        if any(part.is_file() for part in (path, *path.parents)):
            raise InputError(f"{info.field_name} is {value!r}, where a file is in the way; give a folder.")
        return str(path)

    @field_validator("runs")
    @classmethod
    def _are_runs(cls, folders: list[str] | None) -> list[str] | None:
        if folders is None:
            return None
        for folder in folders:
            if not (_expanded("runs", folder) / "results.json").is_file():
                raise InputError(f"runs names {folder!r}, which has no results.json; give a run's folder.")
        return [str(_expanded("runs", folder)) for folder in folders]

    @field_validator("language")
    @classmethod
    def _is_language(cls, value: str, info: ValidationInfo) -> str:
        """Return the code. A named corpus's own language takes the place of the default."""
        named = named_corpus(info.data["groups"]) if "groups" in info.data else None
        return named.language if named and value == "ja" else check_language(value)

    @field_validator("documents_language")
    @classmethod
    def _is_documents_language(cls, value: str) -> str:
        try:
            return check_language(value)
        except InputError as error:
            raise InputError(f"documents_{error}") from None

    @field_validator("schedule")
    @classmethod
    def _is_schedule(cls, value: str) -> str:
        parse_schedule(value)
        return value


def read_yaml(text: str, subject: str, *, loader: Any = yaml.BaseLoader) -> Any:
    """Return the content of YAML or JSON, by default with every scalar as the text that was typed."""

    class UniqueKeys(loader):
        def construct_mapping(self, node: Any, deep: bool = False) -> Any:
            names = [key.value for key, _ in node.value]
            for name in names:
                if names.count(name) > 1:
                    raise InputError(f"{subject} gives {name!r} twice; keep one.")
            return super().construct_mapping(node, deep)

    try:
        return yaml.load(text, UniqueKeys)
    except InputError:
        raise
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}" if mark and "\n" in text else ""
        remedy = BACKSLASHES if "\\" in text else "Check its brackets, quotes and indentation."
        raise InputError(f"{subject} is not valid YAML or JSON{place}. {remedy}") from None


def _corpus(name: str, value: str) -> str:
    """Return the name of one of our corpora, or the path of the user's."""
    named = [corpus.name for corpus in CATALOGUE.values() if corpus.part == _CORPUS_PARTS[name]]
    corpus = named_corpus(value)
    if corpus is None or corpus.name not in named:
        return _existing(name, value, named)
    catalogue_name(value, corpus.part)  # It refuses a name that a folder of the user's has too.
    return value


def _existing(name: str, value: str, words: Collection[str] = ()) -> str:
    """Return the path, spelt so that it cannot be taken for one of our corpora or for one of `words`."""
    path = _expanded(name, value)
    if paths_behind(value):
        return f"./{path}" if str(path) in CATALOGUE or str(path) in words else str(path)
    guess = "".join(f" Did you mean {word!r}?" for word in difflib.get_close_matches(value, words, n=1))
    others = f", or one of {', '.join(words)}" if words else ""
    raise InputError(f"{name} is {value!r}, which does not exist; give an existing path{others}.{guess}")


def _expanded(name: str, value: str) -> Path:
    try:
        return Path(value).expanduser()
    except RuntimeError:
        raise InputError(f"{name} is {value!r}, but no user has that home; give the full path.") from None


def near_miss(name: str) -> str | None:
    """Return the parameter that `name` is a slip for, if any. A plural, such as seeds, is somebody's own."""
    known = Parameters.model_fields
    if name in known or name.removesuffix("s") in known:
        return None
    for parameter in known:
        allowed_edits = 2 if len(parameter) > 8 else 1
        if OSA.distance(name.lower(), parameter) <= allowed_edits:
            return parameter
    return None


def refuse_near_misses(namespace: Mapping[str, Any], *, own: Collection[str] = ()) -> None:
    """Return nothing, or raise InputError if a variable's name is a slip for a parameter's.

    papermill only warns of -p bandwith 0.2, and runs on with the default. Pass globals() as the namespace,
    and list in own any similar names that you mean.
    """
    exempt = {"In", "Out", *own, *namespace.get("__annotations__", ())}
    after_setup = False
    for name, value in list(namespace.items()):
        if isinstance(value, Parameters):
            after_setup = True  # The kernel has run before, so the later cells' variables follow.
        if name in exempt or not isinstance(value, str | float | int | list | dict | None):
            continue
        meant = near_miss(name)
        if meant is None or meant not in namespace:
            continue
        # Those cells have ordinary words, such as `document` and `judged` or, beside `out`, `cut`.
        if after_setup and (meant[:-1] in name or len(meant) <= 3):
            continue
        raise InputError(
            f"There is no parameter {name!r}; did you mean {meant!r}? Correct it, and restart the kernel or "
            f"run `del {name}`. If the name is your own, pass own=[{name!r}] to refuse_near_misses."
        )
