"""A row's body in front of its camera."""

from functools import cache

import numpy as np
import torch
from smplx.lbs import lbs

from contact_perception.body.files import read_model
from contact_perception.errors import InputError
from contact_training.damon.release import Row

SKINNING_KEYS = (
    "v_template",
    "f",
    "shapedirs",
    "posedirs",
    "J_regressor",
    "kintree_table",
    "weights",
)
SHAPES = 10


def can_pose(row: Row, body_file: str) -> bool:
    """A mere mesh of SMPL cannot be posed."""
    is_model = body_file.lower().endswith((".pkl", ".npz"))
    return row.camera is not None and ("posed_vertices" in row.files or bool(row.smpl and is_model))


def posed_vertices(row: Row, body_file: str) -> np.ndarray:
    """(V, 3) in the camera's frame: x right, y down, z forwards."""
    if path := row.files.get("posed_vertices"):
        try:
            return np.load(path).reshape(len(row.contact), 3)
        except (ValueError, EOFError) as error:
            raise InputError(f"cannot read {path}: {error}") from error
    assert row.smpl is not None
    pose, shape, shift = (torch.tensor(values, dtype=torch.float32)[None] for values in row.smpl)
    with torch.autocast("cpu", enabled=False):
        vertices, _ = lbs(shape, pose, **_skinning(body_file))
    return (vertices[0] + shift).numpy()


@cache
def _skinning(body_file: str) -> dict[str, torch.Tensor]:
    """For `smplx`'s own posing. Its model classes would unpickle the file, which can run code."""
    arrays = read_model("smpl", body_file, SKINNING_KEYS)
    floats = {
        "v_template": arrays["v_template"],
        "shapedirs": arrays["shapedirs"][..., :SHAPES],
        "posedirs": arrays["posedirs"].reshape(arrays["v_template"].size, -1).T,
        "J_regressor": arrays["J_regressor"],
        "lbs_weights": arrays["weights"],
    }
    parents = torch.tensor([-1, *arrays["kintree_table"][0, 1:].tolist()])
    return {k: torch.tensor(v, dtype=torch.float32) for k, v in floats.items()} | {
        "parents": parents
    }


def project(row: Row, posed: np.ndarray, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Each vertex's pixel, and their box within a picture of this width and height."""
    projected = posed @ np.asarray(row.camera).T
    pixels = projected[:, :2] / projected[:, 2:].clip(0.01)
    low = pixels.min(0).clip(0, np.subtract(size, 1))
    return pixels, np.r_[low, pixels.max(0).clip(low + 1, size)]
