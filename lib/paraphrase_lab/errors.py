"""What the library raises or warns about when the input, not the code, is at fault."""

from collections.abc import Collection


class InputError(ValueError):
    """Bad input. The message is one line: the file, line or parameter, the cause and the remedy."""

    def _render_traceback_(self) -> list[str]:
        """Return what Jupyter shows in place of a traceback, which would only hide the message."""
        return [f"{type(self).__name__}: {self}"]


class TooSmall(InputError):
    """The corpus cannot support one step. A notebook explains this and goes on with the others."""


class InputWarning(UserWarning):
    """Part of the input was skipped, or its encoding was guessed. The message says which, and why."""

    places: tuple[str, ...] = ()  # every row or file meant, of which the message shows the first few


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Raise an InputError that lists the choices, unless `value` is one of them."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {value!r}; use one of {', '.join(map(repr, choices))}.")
