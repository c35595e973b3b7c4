"""Write a `.npz` file row by row, so that it need never be in memory."""

import pickle
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

Column = tuple[np.dtype, tuple[int, ...], Iterable[Any]]  # type, shape of a row, rows


class _Reduced:
    """Pickles as the given recipe says."""

    def __init__(self, *recipe: Any) -> None:
        self._recipe = recipe

    def __reduce__(self) -> tuple[Any, ...]:
        return self._recipe


def write_npz(path: Path, count: int, columns: dict[str, Column]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, (dtype, shape, rows) in columns.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                layout = {"descr": dtype.str, "fortran_order": False, "shape": (count, *shape)}
                np.lib.format.write_array_header_1_0(file, layout)
                if dtype.hasobject:
                    pickler = pickle.Pickler(file, protocol=3)
                    pickler.fast = True  # keeps no reference to the rows that it has written
                    lazy = _Reduced(list, (), None, iter(rows))
                    pickler.dump(_Reduced(np.ndarray, ((0,),), (1, (count,), dtype, False, lazy)))
                else:
                    file.writelines(np.asarray(row, dtype).tobytes() for row in rows)
