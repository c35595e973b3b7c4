"""Rotations as 3x3 matrices. A body at rest faces -y, with its left side towards +x."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

X, Y, Z = np.eye(3)
SIDES = {"left": 1, "right": -1}  # the sign of x on that side


def unit(vectors: ArrayLike) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)


def about(axis: np.ndarray, degrees: float) -> np.ndarray:
    """About X, a positive angle leans a body forwards; about Z, it turns the body to its left."""
    return Rotation.from_rotvec(unit(axis) * degrees, degrees=True).as_matrix()


def frame(along: np.ndarray, across: np.ndarray) -> np.ndarray:
    """The rotation that takes X to `along`, and Y as near to `across` as it can."""
    x = unit(along)
    y = unit(across - x * (across @ x))
    return np.stack([x, y, np.cross(x, y)], axis=1)


def level(rotation: np.ndarray) -> np.ndarray:
    """The rotation's turn about the vertical alone."""
    return frame(rotation[:, 0] * [1, 1, 0], np.cross(Z, rotation[:, 0]))
