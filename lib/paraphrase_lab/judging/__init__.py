"""Blind sheets, stored judgements and agreement."""
