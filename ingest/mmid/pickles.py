"""MMID's CNN features: a pickled matrix for each word, read without running anything.

The few classes that are allowed load as inert stand-ins, so the file's contents never reach NumPy's
or SciPy's own unpickling. The matrix is then built from the raw bytes, once they are checked.
"""

import io
import pickle
import re
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

MOST_PICKLE_BYTES, MOST_STEPS, MOST_VALUES = 64 << 20, 5000, 1 << 24
_ALLOWED = re.compile(
    r"scipy\.sparse\._?(csr|csc|coo) \1_(matrix|array)"
    r"|numpy (dtype|ndarray)|numpy\._?core\.multiarray (_reconstruct|scalar)"
    r"|copy_?reg _reconstructor|(__builtin__|builtins) (object|bytes)|_codecs encode"
)
# Sets and big buffers: no matrix needs them, and they can be made to exhaust time or memory.
_FORBIDDEN = (
    pickle.ADDITEMS + pickle.FROZENSET + pickle.BYTEARRAY8 + pickle.EXT1 + pickle.EXT2 + pickle.EXT4
)


class RefusedPickleError(Exception):
    pass


def load_matrix(data: bytes) -> NDArray[Any]:
    try:
        loaded = _Unpickler(io.BytesIO(data), encoding="latin-1").load()
        return _matrix(loaded)
    except RefusedPickleError:
        raise
    except Exception:  # Bad bytes surface as a dozen unrelated types.
        raise RefusedPickleError("damaged pickle") from None


class _StandIn:
    name: ClassVar[str]
    arguments: tuple[Any, ...]
    state: Any

    def __new__(cls, *arguments: Any) -> Any:
        if cls.name == "_reconstructor":
            return arguments[0]()
        made = super().__new__(cls)
        made.arguments = arguments
        return made

    def __setstate__(self, state: Any) -> None:
        self.state = state


def _guarded(code: int, step: Callable[[Any], None]) -> Callable[[Any], None]:
    def guarded(unpickler: Any) -> None:
        unpickler.steps += 1
        stack = unpickler.stack
        keys = (
            stack[-2:-1]
            if code in pickle.SETITEM
            else stack[::2]
            if code in pickle.SETITEMS + pickle.DICT
            else ()
        )
        # Hashing a deeply shared tuple would take for ever.
        if (
            unpickler.steps > MOST_STEPS
            or code in _FORBIDDEN
            or not all(isinstance(key, str) for key in keys)
        ):
            raise RefusedPickleError("pickle is not a plain matrix")
        step(unpickler)

    return guarded


class _Unpickler(pickle._Unpickler):
    """Python's own, since the one in C lets a few bytes claim gigabytes for its memo."""

    steps = 0
    dispatch = {code: _guarded(code, step) for code, step in pickle._Unpickler.dispatch.items()}  # noqa: RUF012

    def find_class(self, module: str, name: str) -> type:
        if not _ALLOWED.fullmatch(f"{module} {name}"):
            raise RefusedPickleError("pickle names a class that is not allowed")
        return type(name, (_StandIn,), {"name": name})


def _matrix(loaded: Any) -> NDArray[Any]:
    from scipy import sparse

    dense = loaded.name == "_reconstruct"
    shape = loaded.state[1] if dense else loaded.state.get("_shape") or loaded.state["shape"]
    rows, columns = (
        int(_array(side).item() if isinstance(side, _StandIn) else side) for side in shape
    )
    if not (rows >= 0 and columns > 0 and max(rows, 1) * columns <= MOST_VALUES):
        raise RefusedPickleError("matrix too large")
    if dense:
        return _array(loaded).reshape(rows, columns, order="F" if loaded.state[3] else "C")
    state, kind = loaded.state, loaded.name[:3]
    if kind == "coo":
        places = state.get("coords") or (state["row"], state["col"])
        matrix = sparse.coo_matrix(
            (_array(state["data"]), tuple(map(_array, places))), (rows, columns)
        )
    else:
        parts = tuple(_array(state[name]) for name in ("data", "indices", "indptr"))
        matrix = {"csr": sparse.csr_matrix, "csc": sparse.csc_matrix}[kind](parts, (rows, columns))
        matrix.check_format(full_check=True)
    values: NDArray[Any] = matrix.toarray()
    return values


def _array(loaded: Any) -> NDArray[Any]:
    """An array's or a scalar's values, flat."""
    dtype, raw = loaded.arguments if loaded.name == "scalar" else (loaded.state[2], loaded.state[4])
    if isinstance(raw, _StandIn):
        raw = raw.arguments[0] if raw.arguments else b""
    code, order = dtype.arguments[0], dtype.state[1]
    if not (re.fullmatch("f[48]|[iu][1248]", code) and order in ("<", ">", "|")):
        raise RefusedPickleError("pickle is not a plain matrix")
    values = np.frombuffer(raw.encode("latin-1") if isinstance(raw, str) else raw, order + code)
    return values.astype(code)
