"""Bodies by name: Anny ships with the package, SMPL and SMPL-X come from the user's own files."""

from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from contact_perception.body.mesh import ANNY, Body
from contact_perception.body.transfer import nearest_vertices
from contact_perception.errors import InputError
from contact_perception.pickles import load_data

# Vertices, where to get the model, and the usual name of its file.
LICENSED = {
    "smpl": (6890, "https://smpl.is.tue.mpg.de", "basicmodel_neutral_lbs_10_207_0_v1.1.0.pkl"),
    "smplx": (10475, "https://smpl-x.is.tue.mpg.de", "SMPLX_NEUTRAL.npz"),
}
MESH_KEYS = ("v_template", "f")


def read_model(name: str, file: str, keys: tuple[str, ...]) -> dict[str, np.ndarray]:
    """Arrays of a `.pkl` or `.npz` model file. A mesh file has `MESH_KEYS` only."""
    count, site, usual = LICENSED[name]
    remedy = (
        f"Register at {site}, download and unpack the model, and give {usual} as the body file."
    )
    if not file:
        raise InputError(f"the {name} body may not be redistributed. {remedy}")
    try:
        arrays = _read(Path(file).expanduser(), keys)
    except KeyError as error:
        raise InputError(f"{file} lacks the body model's {error}. {remedy}") from error
    except (OSError, ValueError, TypeError, IndexError, EOFError, BadZipFile) as error:
        raise InputError(f"cannot read {file}: {error}. {remedy}") from error
    vertices, faces = arrays["v_template"], arrays["f"]
    if vertices.shape != (count, 3):
        raise InputError(
            f"{file} has {len(vertices):,} vertices, but {name} has {count:,}. {remedy}"
        )
    if not (np.isfinite(vertices).all() and faces.size and 0 <= faces.min() <= faces.max() < count):
        raise InputError(f"{file} holds no sound triangle mesh. {remedy}")
    return arrays


def _read(path: Path, keys: tuple[str, ...]) -> dict[str, np.ndarray]:
    with path.open("rb") as file:
        match path.suffix.lower():
            case ".pkl":
                found = load_data(file)
            case ".npz":
                found = np.load(file)
            case ".obj" | ".ply" as suffix:
                import trimesh

                options = {"process": False, "maintain_order": True, "skip_materials": True}
                mesh = trimesh.load_mesh(file, file_type=suffix[1:], **options)
                found = {"v_template": mesh.vertices, "f": mesh.faces}
            case _:
                raise ValueError("it is not a .pkl, .npz, .obj or .ply file")
        return {key: np.asarray(found[key]) for key in keys}


def load_body(name: str, file: str = "") -> Body:
    """SMPL's and SMPL-X's vertices get their parts from the nearest of Anny's."""
    anny = Body.load(ANNY)
    if name == "anny":
        return anny
    if name not in LICENSED:
        raise InputError(f"unknown body {name!r}: use anny, {' or '.join(LICENSED)}")
    points, faces = read_model(name, file, MESH_KEYS).values()
    _, tall, deep = np.ptp(points, axis=0)
    if tall > deep:  # y is up, as in the model's own files; Blender exports z up, as we have it
        points = points[:, [0, 2, 1]] * [1, -1, 1]
    if not 1 < np.ptp(points[:, 2]) < 2.5:  # centimetres or millimetres
        points = points / 10 ** np.round(np.log10(max(np.ptp(points[:, 2]), 1e-9) / 1.7))
    grounded = (points - [0, 0, points[:, 2].min()]).astype(np.float32)
    body = Body(name, grounded, faces.astype(np.int32), np.zeros(len(points), np.uint8))
    try:
        return replace(body, parts=anny.parts[nearest_vertices(anny, body)])
    except InputError as error:
        raise InputError(f"{file}: {error}") from error
