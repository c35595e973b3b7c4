"""Boxes as rows of left, top, right, bottom."""

import numpy as np

CONTEXT = 0.2


def from_xywh(boxes: np.ndarray) -> np.ndarray:
    return np.concatenate([boxes[..., :2], boxes[..., :2] + boxes[..., 2:]], axis=-1)


def area(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., 2:] - boxes[..., :2]).clip(0).prod(-1)


def overlaps(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Intersection over union of every pair, (len(a), len(b))."""
    a, b = a[:, None], b[None]
    corners = [np.maximum(a[..., :2], b[..., :2]), np.minimum(a[..., 2:], b[..., 2:])]
    shared = area(np.concatenate(corners, axis=-1))
    return shared / (area(a) + area(b) - shared).clip(1e-9)


def match(truth: np.ndarray, found: np.ndarray, least: float = 0.5) -> dict[int, int]:
    """Pair boxes one to one, best overlap first: index in `truth` to index in `found`."""
    iou = overlaps(truth, found)
    pairs: dict[int, int] = {}
    for i, j in sorted(np.argwhere(iou >= least).tolist(), key=lambda pair: -iou[tuple(pair)]):
        if i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


def crop_window(box: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Whole pixels around a person, with room for what they touch, inside a frame of that size."""
    margin = CONTEXT * (box[2:] - box[:2]).max()
    low = np.floor(box[:2] - margin).clip(0, np.subtract(size, 1))
    return np.r_[low, np.ceil(box[2:] + margin).clip(low + 1, size)].astype(int)
