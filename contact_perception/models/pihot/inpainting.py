"""Take the people out of a picture: cut a hole around them, and fill it."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from contact_perception.errors import InputError
from contact_perception.models.preprocess import resize
from contact_perception.models.sighting import Sighting

HOLE = (480, 640)  # rows and columns, stretched over the picture
SMOOTH_FILL = (120, 160)  # OpenCV's fill has no detail to lose, and costs by the pixel
LAMA_SIZE = (512, 512)

# A picture and a hole to the filled picture, at whatever size suits the inpainter.
Inpainter = Callable[[np.ndarray, np.ndarray], np.ndarray]


def silhouettes(people: Sequence[Sighting]) -> np.ndarray:
    """Everyone's outline in one mask."""
    mask = np.zeros(HOLE, np.uint8)
    for person in people:
        mask |= person.outline_over(HOLE) > 0.5
    return mask


def cut_hole(mask: np.ndarray, shape: tuple[int, ...], dilation: float) -> np.ndarray:
    """Dilate a mask of people by a square on the picture, which has this `shape`."""
    kernel = (dilation * max(shape[:2]) * np.divide(HOLE, shape[:2])).round().clip(1, HOLE)
    return cv2.dilate(_cover(mask, HOLE), np.ones(kernel.astype(int), np.uint8))


def paste(rgb: np.ndarray, hole: np.ndarray, fill: np.ndarray) -> np.ndarray:
    """The person-free picture, at the size of `rgb`."""
    size = rgb.shape[:2]
    return cv2.copyTo(resize(fill, size), _cover(hole, size), rgb.copy())


def fill_smoothly(rgb: np.ndarray, hole: np.ndarray) -> np.ndarray:
    return cv2.inpaint(resize(rgb, SMOOTH_FILL), _cover(hole, SMOOTH_FILL), 3, cv2.INPAINT_TELEA)


class Lama:
    """LaMa from the bytes of its ONNX file."""

    def __init__(self, onnx: bytes, device: str) -> None:
        from contact_perception.models.onnx import open_session

        grey = np.full((*LAMA_SIZE, 3), 128, np.uint8)
        try:
            self._session = open_session(onnx, device)
            kept = self(grey, np.zeros(HOLE, np.uint8))
            if kept.shape != grey.shape or abs(kept.mean() - 128) > 16:
                raise ValueError("it changes a picture that has no hole")
        except Exception as error:  # ONNX Runtime's exceptions share no other base
            raise InputError(
                "the LaMa file must be ONNX that takes `image` (1, 3, 512, 512) and `mask` "
                f"(1, 1, 512, 512) from 0 to 1, and gives a picture from 0 to 255: {error}"
            ) from error

    def __call__(self, rgb: np.ndarray, hole: np.ndarray) -> np.ndarray:
        image = resize(rgb, LAMA_SIZE).transpose(2, 0, 1)[None].astype(np.float32) / 255
        mask = _cover(hole, LAMA_SIZE)[None, None].astype(np.float32)
        filled = self._session.run(None, {"image": image, "mask": mask})[0][0]
        return np.ascontiguousarray(filled.transpose(1, 2, 0).round().clip(0, 255), np.uint8)


def _cover(mask: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """A mask at another size, as 0 and 1. It grows where it must, so that no person shows."""
    return (resize((mask > 0).view(np.uint8) * np.uint8(255), size) > 0).view(np.uint8)
