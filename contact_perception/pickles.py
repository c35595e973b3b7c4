"""Read the pickles in DAMON's and SMPL's files without running anything that they name.

NumPy, SciPy and chumpy objects are loaded as inert records, and rebuilt from their bytes here.
"""

import pickle
from typing import IO, Any

import numpy as np
from scipy import sparse

RECORDED = {
    "numpy": {"_reconstruct", "_frombuffer", "ndarray", "dtype", "scalar"},
    "scipy": {"csc_matrix", "csr_matrix"},
    "chumpy": {"Ch"},
}


class _Record:
    name = ""
    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


def _empty_dict(*_: Any) -> dict[Any, Any]:
    return {}


_PLAIN = {
    "list": list,
    "set": set,
    "bytes": lambda: b"",
    "encode": lambda text, _: text.encode("latin1"),  # how Python 3 writes bytes for Python 2
    "object": None,
    "_reconstructor": lambda kind, *_: kind(),
    "OrderedDict": lambda items=(): dict(items),
    "defaultdict": _empty_dict,
}
_PLAIN_MODULES = {"builtins", "__builtin__", "_codecs", "copyreg", "copy_reg", "collections"}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if name in RECORDED.get(module.partition(".")[0], ()):
            return type(name, (_Record,), {"name": name})
        if module in _PLAIN_MODULES and name in _PLAIN:
            return _PLAIN[name]
        raise ValueError(f"its pickle asks for {module}.{name}, which is not plain data")


def load_data(file: IO[bytes]) -> Any:
    """Raises ValueError for anything but containers, numbers, text and arrays."""
    try:
        return _rebuild(_Unpickler(file, encoding="latin1").load())
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise ValueError(str(error) or repr(error)) from error


def _rebuild(value: Any) -> Any:
    if isinstance(value, dict):
        return {_rebuild(key): _rebuild(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [_rebuild(item) for item in value]
    if not isinstance(value, _Record):
        return value
    match value.name:
        case "dtype":
            return np.dtype(value.arguments[0]).newbyteorder(value.state[1])
        case "scalar":
            return _array(*value.arguments).item()
        case "_frombuffer":
            data, dtype, shape, order = value.arguments
            return _array(dtype, data).reshape(shape, order=order)
        case "_reconstruct" | "ndarray":
            _, shape, dtype, fortran, data = value.state
            return _array(dtype, data).reshape(shape, order="F" if fortran else "C")
        case "Ch":
            return _rebuild(value.state["x"])
    state = _rebuild(value.state)
    arrays = state["data"], state["indices"], state["indptr"]
    matrix = getattr(sparse, value.name)(arrays, shape=tuple(state["_shape"]))
    matrix.check_format(full_check=True)
    return matrix.toarray()


def _array(dtype: _Record, data: Any) -> np.ndarray:
    if isinstance(data, list):
        return np.fromiter(map(_rebuild, data), object, len(data))
    return np.frombuffer(data.encode("latin1") if isinstance(data, str) else data, _rebuild(dtype))
