"""A pinhole camera."""

from dataclasses import dataclass

import numpy as np

from contact_training.render.geometry import Z, about, frame


@dataclass(frozen=True, eq=False)
class Camera:
    position: np.ndarray
    rotation: np.ndarray  # its columns point right, down and forwards
    focal: float  # pixels
    size: tuple[int, int]  # width, height

    @classmethod
    def aimed(
        cls, position: np.ndarray, at: np.ndarray, view: float, roll: float, size: tuple[int, int]
    ) -> "Camera":
        """`view` is the angle across the picture's longer side; both angles are in degrees."""
        forwards, down, left = frame(at - position, -Z).T
        rotation = about(forwards, roll) @ np.c_[-left, down, forwards]
        return cls(position, rotation, max(size) / 2 / np.tan(np.radians(view / 2)), size)

    @property
    def matrix(self) -> np.ndarray:
        """As in OpenCV and `CameraInfo`: the centre of the top left pixel is (0, 0)."""
        x, y = (np.array(self.size) - 1) / 2
        return np.array([[self.focal, 0, x], [0, self.focal, y], [0, 0, 1]])

    def optical(self, points: np.ndarray) -> np.ndarray:
        return (points - self.position) @ self.rotation

    def pixels(self, optical: np.ndarray) -> np.ndarray:
        """Where points of the optical frame appear; far outside, if they are behind the camera."""
        ahead = optical[..., 2:] > 0.01
        projected = optical @ self.matrix[:2].T / optical[..., 2:].clip(0.01)
        return np.where(ahead, projected, -1e5)

    def shows(self, pixels: np.ndarray) -> np.ndarray:
        return ((pixels > -0.5) & (pixels < np.array(self.size) - 0.5)).all(-1)

    def rays(self) -> np.ndarray:
        """One a pixel, row by row, each a metre deep: a hit's multiple of it is its depth."""
        rows, columns = np.indices(self.size[::-1], np.float32).reshape(2, -1)
        pixels = np.stack([columns, rows, np.ones_like(rows)], axis=1)
        return pixels @ (self.rotation @ np.linalg.inv(self.matrix)).T.astype(np.float32)
