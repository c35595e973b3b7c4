"""HOT as it is released: `.odgt` lists of pictures, with their masks in sibling folders."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Literal

import numpy as np
from PIL import Image
from tqdm import tqdm

from contact_perception.body.parts import PARTS
from contact_perception.errors import InputError
from contact_perception.files import json_lines
from contact_perception.sources.pictures import check_size, read_picture

Subset = Literal["annotated", "generated", "full"]
LISTS = {"annotated": "hot", "generated": "prox", "full": "all"}
MOST_NAMED = 20  # faults in one error


@dataclass(frozen=True)
class Entry:
    image: Path
    annotation: Path

    @property
    def segments(self) -> Path:
        return self.sibling("segments")

    def sibling(self, folder: str, ending: str = ".png") -> Path:
        return self.annotation.parents[1] / folder / (self.annotation.stem + ending)

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return read_labels(self.annotation).shape

    def picture(self) -> np.ndarray:
        """Upright, unless the masks were drawn without regard to its EXIF tag."""
        rgb = read_picture(self.image)
        return rgb if rgb.shape[:2] == self.shape else read_picture(self.image, upright=False)


def find_root(data: Path) -> Path | None:
    """The folder of the lists and of `HOT-Annotated/` or `HOT-Generated/`."""
    return next((root for root in (data, data / "hot") if any(root.glob("*_*.odgt"))), None)


class Hot(dict[str, list[Entry]]):
    """The entries of `train`, `validation` and `test`, each read and checked when first used."""

    def __init__(self, data: Path, subset: Subset) -> None:
        if not (root := find_root(data)):
            raise InputError(f"{data} holds no .odgt lists: copy HOT's beside its HOT-* folders")
        self._root, self._prefix = root, LISTS[subset]

    def __missing__(self, split: str) -> list[Entry]:
        self[split] = _checked(_read_list(self._list(split)), split)
        return self[split]

    def check(self) -> list[str]:
        """Name a bad file now, not hours later. Returns the training pictures' names."""
        _ = self["validation"], self._list("test").exists() and self["test"]
        return [entry.image.name for entry in self["train"]]

    def _list(self, split: str) -> Path:
        return self._root / f"{self._prefix}_{split}.odgt"


def _checked(entries: list[Entry], split: str) -> list[Entry]:
    with ThreadPoolExecutor() as pool:
        checked = tqdm(pool.map(_fault, entries), f"Checking {split}", len(entries), disable=None)
        faults = [fault for fault in checked if fault]
    if faults:
        count = f"{len(faults)} of the {len(entries)} entries of the {split} list cannot be used:"
        raise InputError("\n  ".join([count, *faults[:MOST_NAMED]]))
    return entries


def read_labels(path: Path) -> np.ndarray:
    """Part ids (height, width) uint8."""
    try:
        with Image.open(path, formats=["PNG"]) as image:
            check_size(*image.size)
            labels = np.atleast_3d(np.asarray(image))[..., 0]
            if image.mode == "P":
                # The index is the id, unless an optimiser has made a palette of the ids as greys.
                colours = np.asarray(image.convert("RGB"))
                if colours.max() <= len(PARTS) and (colours == colours[..., :1]).all():
                    labels = colours[..., 0]
    except (OSError, SyntaxError, ValueError, InputError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    if labels.max() > len(PARTS):
        raise InputError(f"{path}: it holds the label {labels.max()}, and HOT's end at 17")
    return labels.astype(np.uint8)


def _read_list(path: Path) -> list[Entry]:
    entries = []
    for place, row in json_lines(path):
        try:
            files = (PureWindowsPath(row[key]).as_posix() for key in ("fpath_img", "fpath_segm"))
            entries.append(Entry(*(path.parent.absolute() / file for file in files)))
        except (KeyError, TypeError) as error:
            raise InputError(f"{place}: expected fpath_img and fpath_segm ({error!r})") from error
    if not entries:
        raise InputError(f"{path} lists no pictures")
    return entries


def _fault(entry: Entry) -> str:
    try:
        height, width = entry.picture().shape[:2]
        shapes = {entry.annotation: entry.shape, entry.segments: read_labels(entry.segments).shape}
    except InputError as error:
        return str(error)
    wrong = (
        f"{path}: it is {shape[1]}x{shape[0]}, and its picture is {width}x{height}"
        for path, shape in shapes.items()
        if shape != (height, width)
    )
    return next(wrong, "")
