"""Shortening by edits that have evidence: learned from paraphrase groups, or written in a small table."""

from paraphrase_lab.shortening.edits.model import STYLES, EditModel, train_edits

__all__ = ["STYLES", "EditModel", "train_edits"]
