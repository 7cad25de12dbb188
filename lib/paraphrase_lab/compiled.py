"""How loops are compiled, and how they share the cores."""

import gc
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])
_ALWAYS, _INLINED = {"error_model": "numpy", "no_cfunc_wrapper": True}, {"_nrt": False, "forceinline": True}


def kernel(function: Function, **options: Any) -> Function:
    """Compile with numba. Kernels that call each other must share a file, or its cache goes stale."""
    options = {"nogil": True, **_ALWAYS, **options}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # No folder is writable, so compile in every process.
        return cast(Function, numba.njit(**options)(function))


def step(function: Function) -> Function:
    """A kernel that allocates no array. Inlined and without reference counts, it is free to call."""
    return kernel(function, **_INLINED)


def inner(function: Function) -> Function:
    """A step that only kernels call. Python's way in would take longer to compile than the step itself."""
    return cast(Function, register_jitable(**_INLINED, **_ALWAYS)(function))


@contextmanager
def without_collecting() -> Iterator[None]:
    """For making millions of small objects that hold no cycles: looking for some would take longer."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def in_threads(function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    """The results in the items' order, so that their sum does not depend on the number of threads."""
    with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as pool:  # type: ignore[attr-defined]
        return list(pool.map(function, items))
