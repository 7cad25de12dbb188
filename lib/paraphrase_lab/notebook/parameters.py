"""Every notebook parameter: its one default, and what it may be."""

from collections.abc import Callable, Mapping
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator
from rapidfuzz.distance import OSA

from paraphrase_lab.corpora.catalogue import CATALOGUE
from paraphrase_lab.errors import InputError
from paraphrase_lab.smt.schedule import SCHEDULE, parse_schedule
from paraphrase_lab.text.words import check_language

Text = Annotated[str, Field(pattern=r"\S", description="a name or a path")]
Positive = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, lt=1)]
Score = Annotated[float, Field(ge=0)]
_MAPPING = 'a mapping such as {"text": "sentence"}'
_OUTPUTS = 'a mapping such as {"mine": "shortened.txt"}'
_LIST = 'a list such as ["a", "b"], or a,b'
_SYSTEMS = 'a mapping such as {"mine": "my_module:my_function", "theirs": "scores.csv"}'
_NOTHING = ("", "none", "null")


class Parameters(BaseModel):
    """A notebook's parameters, checked, and parsed where they came as text. Your own pass as they are."""

    model_config = ConfigDict(frozen=True, extra="allow", allow_inf_nan=False, coerce_numbers_to_str=True)

    groups: Text = "phrasebook"
    test_groups: Text | None = None
    groups_columns: dict[str, Any] | None = Field(None, description=_MAPPING)
    language: Text = Field("ja", validate_default=True)
    cluster_threshold: Positive | Literal["auto", "tuned", "none"] = Field(
        "auto", description="a number above 0, 'auto', 'tuned' or 'none'"
    )
    schedule: Text = SCHEDULE
    sentences: Text | None = None
    compression: Share | None = Field(None, description="a share from 0 to below 1, such as 0.2")
    method: Literal["ibm4", "bigram", "phrase", "edits"] = Field(
        "ibm4", description="'ibm4', 'bigram', 'phrase' or 'edits'"
    )
    style: Literal["keep", "plain"] = Field("keep", description="'keep' or 'plain'")
    more_text: list[Text] | None = Field(None, description=_LIST)
    outputs: dict[Text, Text] | None = Field(None, description=_OUTPUTS)
    variants: dict[Text, Text] | None = Field(None, description=_OUTPUTS)
    per_group: int = Field(50, ge=2, description="a whole number from 2 up")
    ablations: bool = Field(False, description="true or false")
    grades: Text = "auto"
    documents: Text = "essays"
    documents_columns: dict[str, Any] | None = Field(None, description=_MAPPING)
    documents_language: Text = "en"
    topic: Text | None = None
    regions: list[Text] | None = Field(None, description=_LIST)
    splitting: Annotated[int, Field(ge=1, le=2)] | None = Field(None, description="1 or 2")
    labels: Text = "auto"
    labels_columns: dict[str, Any] | None = Field(None, description=_MAPPING)
    unlisted: Literal["unknown", "unrelated"] = Field("unknown", description="'unknown' or 'unrelated'")
    bandwidth: Positive = Field(0.1, description="a number above 0")
    score_threshold: Score | Literal["auto"] = Field("auto", description="a number from 0 up, or 'auto'")
    sample_size: int = Field(400, ge=400, le=1200, description="a whole number of pairs from 400 to 1200")
    systems: dict[Text, Text | Callable[..., Any]] | None = Field(None, description=_SYSTEMS)
    top: int = Field(200, ge=1, description="a whole number of pairs, such as 200")
    measure: Text | Callable[..., Any] = "lexical"
    parallel: bool | None = Field(None, description="true or false")
    embeddings: bool = Field(False, description="true or false")
    fragments: bool = Field(False, description="true or false")
    encoding: Text | None = None
    judgements: Text = "judgements"
    judge: Text | None = None
    runs: list[Text] | None = Field(None, description=_LIST)
    seed: int = Field(0, ge=0, lt=2**32, description="a whole number from 0 to 4294967295")
    out: Text = "runs/default"

    def __init__(self, **given: Any) -> None:
        try:
            super().__init__(**given)
        except ValidationError as errors:
            error = errors.errors()[0]
            name, cause = str(error["loc"][0]), error.get("ctx", {}).get("error")
            wanted = Parameters.model_fields[name].description or "a name or a path"
            raise InputError(cause or f"{name} is {given[name]!r}; give {wanted}.") from None

    def given(self) -> dict[str, Any]:
        """Those that were set, without the other notebooks' defaults."""
        return self.model_dump(exclude_unset=True)

    @field_validator("*", mode="before")
    @classmethod
    def _parse(cls, value: Any, info: ValidationInfo) -> Any:
        """papermill's `-p` hands over lists and mappings as text, and makes None of "None"."""
        name = str(info.field_name)
        if isinstance(value, bool) and cls.model_fields[name].annotation not in (bool, bool | None):
            return [value]  # No other field takes this, where pydantic would read True as 1.
        if str(value).lower() in _NOTHING:
            return "none" if name in ("grades", "labels", "cluster_threshold") else None
        kind = cls.model_fields[name].description
        if not isinstance(value, str) or kind not in (_MAPPING, _LIST, _SYSTEMS, _OUTPUTS):
            return str(value) if isinstance(value, Path) else value
        if kind == _LIST and not value.lstrip().startswith("["):
            return [item.strip() for item in value.split(",")]
        try:
            return yaml.load(value, yaml.BaseLoader if kind == _LIST else yaml.SafeLoader)
        except yaml.YAMLError:
            raise InputError(f"{name} is {value!r}, not valid JSON or YAML; check its brackets.") from None

    @field_validator("groups", "documents", "grades", "labels", "sentences")
    @classmethod
    def _exists(cls, value: str | None, info: ValidationInfo) -> str | None:
        name = str(info.field_name)
        part = {"groups": 1, "documents": 2}.get(name)
        words = [corpus.name for corpus in CATALOGUE.values() if corpus.part == part]
        words += ["auto", "none"] * (name in ("grades", "labels"))
        if value is None or value in words:
            return value
        path = Path(value).expanduser()
        if not path.exists() and not any(part.is_file() for part in path.parents):  # It may lead into a zip.
            others = f", or one of {', '.join(words)}" if words else ""
            raise InputError(f"{name} is {value!r}, which does not exist; give an existing path{others}.")
        return f"./{path}" if str(path) in CATALOGUE or str(path) in words else str(path)  # essays/ is yours.

    @field_validator("out", "judgements")
    @classmethod
    def _is_folder(cls, value: str, info: ValidationInfo) -> str:
        path = Path(value).expanduser()
        if any(part.is_file() for part in (path, *path.parents)):
            raise InputError(f"{info.field_name} is {value!r}, where a file is in the way; give a folder.")
        return str(path)

    @field_validator("runs")
    @classmethod
    def _are_runs(cls, folders: list[str] | None) -> list[str] | None:
        for folder in folders or []:
            if not (Path(folder).expanduser() / "results.json").is_file():
                raise InputError(f"runs names {folder!r}, which has no results.json; give a run's folder.")
        return folders and [str(Path(folder).expanduser()) for folder in folders]

    @field_validator("language")
    @classmethod
    def _is_language(cls, value: str, info: ValidationInfo) -> str:
        """A named corpus's own language takes the place of the default."""
        named = CATALOGUE.get(info.data.get("groups", ""))
        return named.language if named and value == "ja" else check_language(value)

    @field_validator("schedule")
    @classmethod
    def _is_schedule(cls, value: str) -> str:
        parse_schedule(value)
        return value


def near_miss(name: str) -> str | None:
    """The parameter that `name` is a slip for. A plural, such as `seeds`, is somebody's own."""
    known = Parameters.model_fields
    if name in known or name.removesuffix("s") in known:
        return None
    return next((each for each in known if OSA.distance(name.lower(), each) <= 1 + (len(each) > 8)), None)


def refuse_near_misses(namespace: Mapping[str, Any]) -> None:
    """papermill only warns of `-p bandwith 0.2`, and runs on with the default. This stops it.

    It looks at the values that a notebook set before its `Parameters`, unless it gave them a type.
    """
    for name, value in takewhile(lambda item: not isinstance(item[1], Parameters), list(namespace.items())):
        plain = isinstance(value, str | float | int | list | dict | None)
        own = name in ("In", "Out", *namespace.get("__annotations__", ()))
        if plain and not own and (meant := near_miss(name)) in namespace:
            remedy = f"If it is your own, give it a type, as in `{name}: {type(value).__name__} = ...`."
            raise InputError(f"There is no parameter {name!r}; did you mean {meant!r}? {remedy}")
