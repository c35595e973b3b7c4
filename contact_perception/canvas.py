"""Paints the contacts of all people into one HOT mask."""

import cv2
import numpy as np

from contact_perception.body.parts import PART_ID, PARTS
from contact_perception.result import Region

LONGEST_SIDE = 640  # finer than any model's own maps
SHARE_OF_PEAK = 0.5


def canvas_shape(frame_shape: tuple[int, ...]) -> tuple[int, int]:
    shrink = min(1, LONGEST_SIDE / max(frame_shape[:2]))
    return max(1, round(frame_shape[0] * shrink)), max(1, round(frame_shape[1] * shrink))


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.frame_size = np.array([width, height])
        self._size = np.array(canvas_shape((height, width))[::-1])
        self._pixel = self.frame_size / self._size
        self.labels = np.zeros(self._size[::-1], np.uint8)
        self._strength = np.zeros(self._size[::-1], np.float32)
        self._stroke = np.full(self._size[::-1], -1, np.int16)
        self._strokes: list[tuple[int, str, tuple[slice, slice]]] = []

    def paint(
        self, person_id: int, part: str, evidence: np.ndarray, region: np.ndarray
    ) -> tuple[float, float]:
        """Paint the blob around the peak of `evidence`, a map over `region`; return its centre.

        Where contacts overlap, a pixel goes to the one whose peak it is nearer in strength.
        """
        corners = region.reshape(2, 2) * self._size
        low = np.floor(corners[0]).clip(0, self._size - 1).astype(int)
        high = np.ceil(corners[1]).clip(low + 1, self._size).astype(int)
        step = evidence.shape[::-1] / (corners[1] - corners[0])
        to_map = np.c_[np.diag(step), (low + 0.5 - corners[0]) * step - 0.5]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        strength = cv2.warpAffine(
            evidence, to_map, (high - low).tolist(), flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        _, peak, _, at = cv2.minMaxLoc(strength)
        blob = (strength >= SHARE_OF_PEAK * peak).astype(np.uint8)
        x, y, width, height = cv2.floodFill(blob, None, at, [2])[3]
        inside = blob[y : y + height, x : x + width] == 2
        strength = (strength[y : y + height, x : x + width] + 1e-30) / (peak + 1e-30) * inside

        x, y = x + low[0], y + low[1]
        window = np.s_[y : y + height, x : x + width]
        won = strength > self._strength[window]
        self._strength[window][won] = strength[won]
        self.labels[window][won] = PART_ID[part]
        self._stroke[window][won] = len(self._strokes)
        self._strokes.append((person_id, part, window))
        mass = [strength.sum(0) @ np.arange(width), strength.sum(1) @ np.arange(height)]
        centre = (mass / strength.sum() + [x + 0.5, y + 0.5]) * self._pixel
        return float(centre[0]), float(centre[1])

    def cover(self, labels: np.ndarray, person_ids: np.ndarray) -> None:
        """Replace all that was painted by a model's own mask, given whose each pixel is."""
        owned = (person_ids.astype(np.int64) * 256 + labels)[labels > 0]
        keys, strokes = np.unique(owned, return_inverse=True)
        self.labels, self._stroke[:] = labels, -1
        self._stroke[labels > 0] = strokes
        everywhere = np.s_[0 : labels.shape[0], 0 : labels.shape[1]]
        self._strokes = [(key // 256, PARTS[key % 256 - 1], everywhere) for key in keys.tolist()]

    def regions(self) -> list[Region]:
        regions = []
        for index, (person_id, part, (rows, columns)) in enumerate(self._strokes):
            own = (self._stroke[rows, columns] == index).astype(np.uint8)
            if count := cv2.countNonZero(own):
                box = np.add(cv2.boundingRect(own), [columns.start, rows.start, 0, 0])
                x, y, width, height = (box * np.tile(self._pixel, 2)).tolist()
                area = float(count * self._pixel.prod())
                regions.append(Region(person_id, part, (x, y, width, height), area))
        return regions
