"""Read the released `.npz` files. Their rows align across keys."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from zipfile import BadZipFile

import numpy as np
from PIL import Image

from contact_perception.body.files import load_body
from contact_perception.body.mesh import Body
from contact_perception.errors import InputError
from contact_perception.objects import DAMON_OBJECTS
from contact_perception.pickles import load_data

RELEASE = Path("datasets/Release_Datasets")
DatasetName = Literal["damon", "rich", "prox"]
FILES = {
    "damon": {"train": "hot_dca_trainval.npz", "test": "hot_dca_test.npz"},
    "rich": {
        "train": "rich_train_smplx_cropped_bmp.npz",
        "test": "rich_test_smplx_cropped_bmp.npz",
    },
    "prox": {"train": "prox_train_smplx_ds4.npz", "test": "prox_val_smplx_ds4.npz"},
}
OPTIONAL_FILES = ("polygon_2d_contact", "scene_seg", "part_seg", "posed_vertices")
SMPL_KEYS = ("pose", "shape", "transl")


@dataclass(frozen=True, eq=False)
class Row:
    name: str  # `imgname`
    image: Path
    contact: np.ndarray  # (V,) bool
    by_object: dict[str, np.ndarray] | None  # vertex indices; None without object labels
    files: dict[str, Path]  # those of OPTIONAL_FILES that exist
    camera: np.ndarray | None  # (3, 3)
    smpl: tuple[np.ndarray, ...] | None  # SMPL_KEYS; None where the poses are SMPL-X's


def find_root(data: Path) -> Path | None:
    """The folder that holds `datasets/`, given it or one on the way down to a release file."""
    data = data.absolute()
    above = [folder for folder in data.parents[:3] if data.is_relative_to(folder / "datasets")]
    return next((folder for folder in (data, *above) if (folder / RELEASE).is_dir()), None)


def release_body(root: Path, body_file: str) -> Body:
    """SMPL, unless the release names a body of its own, as rendered scenes do."""
    own = root / RELEASE / "damon" / "body.npz"
    return Body.load(own) if own.exists() else load_body("smpl", body_file)


def read_rows(root: Path, dataset: str, split: str, vertices: int) -> list[Row]:
    path = root / RELEASE / dataset / FILES[dataset][split]
    try:
        with path.open("rb") as file, np.load(file) as archive:
            rows = _rows(archive, root, vertices, has_smpl=dataset == "damon")
    except KeyError as error:
        raise InputError(f"{path} lacks a required key: {error}") from error
    except (OSError, ValueError, TypeError, AttributeError, EOFError, BadZipFile) as error:
        raise InputError(f"cannot read {path}: {error}") from error
    if missing := [row.image for row in rows if not row.image.is_file()]:
        raise InputError(f"{len(missing)} images that {path} lists are missing, first {missing[0]}")
    return rows


def split_off_validation(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """A tenth, in blocks, because neighbouring rows can show the same scene."""
    if len(rows) < 10:
        raise InputError(f"training needs at least 10 images, not {len(rows)}")
    held = np.arange(len(rows)) // max(1, len(rows) // 200) % 10 == 9
    return [rows[i] for i in np.flatnonzero(~held)], [rows[i] for i in np.flatnonzero(held)]


def read_labels(path: Path, size: int) -> np.ndarray:
    """One channel of a mask, stretched to a square without inventing values."""
    try:
        with Image.open(path, formats=["PNG"]) as image:
            resized = np.asarray(image.resize((size, size), Image.Resampling.NEAREST))
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"cannot read {path}: {error}") from error
    return (resized if resized.ndim == 2 else resized[..., 0]).astype(np.int64)


def _column(archive: Any, key: str) -> Any:
    with archive.zip.open(f"{key}.npy") as file:
        np.lib.format.read_magic(file)
        dtype = np.lib.format.read_array_header_1_0(file)[2]
        return load_data(file) if dtype.hasobject else archive[key]


def _rows(archive: Any, root: Path, vertices: int, has_smpl: bool) -> list[Row]:
    optional = [*OPTIONAL_FILES, "cam_k", "contact_label_objectwise", *SMPL_KEYS * has_smpl]
    keys = ["imgname", "contact_label", *(key for key in optional if key in archive)]
    columns = {key: _column(archive, key) for key in keys}
    labels, count = columns["contact_label"], len(columns["imgname"])
    if labels.shape != (count, vertices):
        raise ValueError(
            f"contact_label is {labels.shape}, not {count} rows of {vertices} vertices"
        )
    if uneven := [key for key, column in columns.items() if len(column) != count]:
        raise ValueError(f"{uneven[0]} does not have one row an image")
    columns["contact_label"] = labels >= 0.5

    def row(values: dict[str, Any]) -> Row:
        name, by_object = str(values["imgname"]), values.get("contact_label_objectwise")
        paths = {key: root / str(values[key]) for key in OPTIONAL_FILES if key in values}
        return Row(
            name=name,
            image=root / name,
            contact=values["contact_label"],
            by_object=None if by_object is None else _by_object(by_object, vertices),
            files={key: path for key, path in paths.items() if path.is_file()},
            camera=values.get("cam_k"),
            smpl=tuple(values[k] for k in SMPL_KEYS) if values.keys() >= {*SMPL_KEYS} else None,
        )

    return [row({key: column[i] for key, column in columns.items()}) for i in range(count)]


def _by_object(labels: dict[str, Any], vertices: int) -> dict[str, np.ndarray]:
    found = {
        name.replace(" ", "_"): np.array(own, np.int32).ravel() for name, own in labels.items()
    }
    for name, indices in found.items():
        if name not in DAMON_OBJECTS:
            raise ValueError(f"{name!r} is not one of DAMON's objects")
        if ((indices < 0) | (indices >= vertices)).any():
            raise ValueError(f"a label of {name} names a vertex outside 0 to {vertices - 1}")
    return found
