"""Safe and fast access to PDFium's C interface.

A page takes thousands of calls, and through the typed bindings most of their time goes on converting
arguments. The helpers here drive one function over many arguments without a Python loop.
"""

import ctypes
import os
import threading
from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice, repeat
from typing import Any

import numpy as np
import pypdfium2.raw  # type: ignore[import-untyped]

from urlctx.extractors.pdf.model import Floats, Ints

pdfium: Any = pypdfium2.raw
Handle = Any

# PDFium is not thread-safe, even across documents. Hold this for every call, and close every handle
# under it, never from the garbage collector.
LOCK = threading.RLock()
if hasattr(os, "register_at_fork"):
    # A child must not inherit PDFium in the middle of a call, nor a lock that nobody will release.
    os.register_at_fork(
        before=LOCK.acquire,
        after_in_parent=LOCK.release,
        after_in_child=LOCK._at_fork_reinit,  # type: ignore[attr-defined]
    )

_BATCH = 4096
_SLOT = 6  # floats in the largest structure that is asked for, a matrix


@cache
def bare(name: str, result: Any = ctypes.c_int) -> Callable[..., Any]:
    """A quick PDFium function that neither checks its arguments nor lets go of the interpreter lock.

    Pointers must be passed as ctypes objects: a plain integer would be cut to 32 bits.
    """
    address = ctypes.cast(getattr(pdfium, name), ctypes.c_void_p).value
    function = ctypes.PYFUNCTYPE(result)(address or 0)
    function.argtypes = None  # type: ignore[assignment]
    return function


def pointers(addresses: Ints) -> list[Handle]:
    """Addresses that PDFium returned, in a form that can be passed back."""
    return list(map(ctypes.c_void_p.from_param, addresses.tolist()))


def each(handle: Handle) -> Iterable[Handle]:
    """The same first argument for every call."""
    return repeat(ctypes.c_void_p.from_param(ctypes.cast(handle, ctypes.c_void_p).value))


def integers(name: str, *arguments: Iterable[Any], result: Any = ctypes.c_int) -> Ints:
    """The function's result for each set of arguments. Ask for `c_ssize_t` to get addresses."""
    return np.fromiter(map(bare(name, result), *arguments), np.int64)


@cache
def _scratch() -> tuple[Any, list[list[Handle]]]:
    memory = (ctypes.c_float * (_BATCH * _SLOT))()
    fields = [
        [ctypes.byref(memory, 4 * (row * _SLOT + field)) for row in range(_BATCH)] for field in range(4)
    ]
    return np.ctypeslib.as_array(memory).reshape(_BATCH, _SLOT), fields


def floats(name: str, count: int, width: int, *arguments: Iterable[Any], outputs: int = 1) -> Floats:
    """The `width` floats that each of `count` calls writes through its last `outputs` arguments."""
    scratch, fields = _scratch()
    streams = [iter(argument) for argument in arguments]
    found = np.empty((count, width))
    for done in range(0, count, _BATCH):
        size = min(_BATCH, count - done)
        scratch[:size] = 0
        batch = [islice(stream, size) for stream in streams]
        sum(map(bare(name), *batch, *fields[:outputs]))
        found[done : done + size] = scratch[:size, :width]
    return np.nan_to_num(found, copy=False, posinf=0, neginf=0) if not np.isfinite(found).all() else found


def wide_string(function: Callable[..., int], *arguments: Any) -> str:
    """The result of a function that ends in a UTF-16 buffer and its size, and returns the size it needs."""
    size = function(*arguments, None, 0)
    if size <= 2:
        return ""
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    function(*arguments, buffer, size)
    return bytes(buffer)[: size - 2].decode("utf-16-le", "ignore")
