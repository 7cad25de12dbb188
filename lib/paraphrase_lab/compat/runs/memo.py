from collections.abc import Callable
from typing import Any


def start_ahead(function: Callable[..., Any], *args: Any, **kwargs: Any) -> None:
    """It only ever saved time: the `remember` that follows computes the same."""
