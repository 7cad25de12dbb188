"""The file of a saved `Shortener`. Change what is written only with a new FORMAT and a reader for the old."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from paraphrase_lab.files import load_model, save_model
from paraphrase_lab.finch import Deleter
from paraphrase_lab.shortening.edits import EditModel
from paraphrase_lab.shortening.phrase_model import PhraseModel
from paraphrase_lab.shortening.rules import Rule, Slot
from paraphrase_lab.smt.calibration import Calibration
from paraphrase_lab.smt.channel import Channel, ChannelTables
from paraphrase_lab.smt.language_model import LanguageModel
from paraphrase_lab.smt.search import Ngrams
from paraphrase_lab.smt.searcher import Model
from paraphrase_lab.text.inflection import Tagged
from paraphrase_lab.text.words import Word

FORMAT = 2  # It adds the edit model. The other methods still write 1, which every version opens.


def write(path: str | Path, fields: dict[str, Any]) -> None:
    """Save the `Shortener` that has these fields."""
    model: Model | EditModel = fields["model"]
    settings = fields | {"weights": dict(fields["weights"]), "calibration": asdict(fields["calibration"])}
    del settings["model"]
    if isinstance(model, EditModel):
        return save_model(path, "Shortener", FORMAT, settings | {"edits": model.to_json()}, {})
    settings["language_model_words"] = model.language_model.words
    arrays = model.language_model.ngrams._asdict()
    if isinstance(model, Channel):
        settings["words"] = model.words
        arrays |= model.tables._asdict()
    elif isinstance(model, PhraseModel):
        settings |= {"rules": model.rules, "tags": model.tags, "guarded": model.guarded}
        settings["rare_joins"] = sorted(model.rare_joins)
    save_model(path, "Shortener", 1, settings, arrays)


def read(path: str | Path) -> dict[str, Any]:
    """Return the fields of the saved `Shortener`."""
    _, settings, arrays = load_model(path, "Shortener", FORMAT)
    names = ("method", "language", "weights", "compression", "cluster_threshold")
    fields = {name: settings.get(name) for name in names}
    return fields | {"model": _model(settings, arrays), "calibration": Calibration(**settings["calibration"])}


def _model(settings: dict[str, Any], arrays: dict[str, Any]) -> Model | EditModel:
    if settings["method"] == "edits":
        return EditModel.from_json(settings["edits"])
    language_model = LanguageModel(
        settings["language_model_words"], Ngrams(*(arrays[key] for key in Ngrams._fields))
    )
    model: Model = Deleter(language_model)
    if settings["method"] == "ibm4":
        tables = ChannelTables(*(arrays[key] for key in ChannelTables._fields))
        model = Channel(settings["words"], tables, language_model)
    elif settings["method"] == "phrase":
        rules = [
            Rule(tuple(long), tuple(map(_part, short)), *counts) for long, short, *counts in settings["rules"]
        ]
        rare_joins = frozenset(map(tuple, settings["rare_joins"]))
        model = PhraseModel(rules, language_model, settings["tags"], settings["guarded"], rare_joins)
    return model


def _part(fields: list[Any]) -> Tagged | Slot:
    return Tagged(Word(*fields[0]), *fields[1:]) if isinstance(fields[0], list) else Slot(*fields)
