"""Shortening by edits that have evidence: learned from paraphrase groups, or written in a small table."""

from paraphrase_lab.shortening.edits.model import STYLES, EditModel, train_edits
from paraphrase_lab.shortening.edits.sentence import Edit

__all__ = ["STYLES", "Edit", "EditModel", "train_edits"]
