"""How loops are compiled, and how they share the cores."""

import gc
import pickle
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])
_ALWAYS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED = {"_nrt": False, "forceinline": True}


class _Cache(FunctionCache):
    """numba's cache, except that a file which a crash or a full disk cut short is compiled again."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except (pickle.UnpicklingError, EOFError):
            self.flush()
            return None


def kernel(function: Function, **options: Any) -> Function:
    """Return the function compiled. Kernels that call each other must share a file, for the cache."""
    options = {"nogil": True, **_ALWAYS, **options}
    compiled = numba.njit(**options)(function)
    with suppress(RuntimeError):  # No folder is writable, so compile in every process.
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """Return a kernel that allocates no array. Inlined and without reference counts, it is free to call."""
    return kernel(function, **_INLINED)


def inner(function: Function) -> Function:
    """Return a step that only kernels call. Python's way in takes longer to compile than the step itself."""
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
    """Return the results in the items' order, so that their sum does not depend on the number of threads."""
    with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as pool:  # type: ignore[attr-defined]
        return list(pool.map(function, items))
