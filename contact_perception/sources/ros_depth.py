"""Pair depth images and camera info with pictures, from the fields of their messages."""

import io
import struct
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image

from contact_perception.errors import InputError
from contact_perception.positions import Depth
from contact_perception.sources.pictures import check_size
from contact_perception.sources.ros_image import rows_of

TYPES = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
TOLERANCE = 0.05  # seconds between the stamps of a picture and its depth
KEPT = 16
HEADER = struct.Struct("<iff")  # of compressed_depth_image_transport: format, and two scales


def decode_depth(message: Any) -> np.ndarray:
    """An `Image` or a `CompressedImage`, as uint16 millimetres or float32 metres."""
    if hasattr(message, "format"):
        return _decompress(message.format, bytes(message.data))
    if message.encoding not in TYPES:
        raise InputError(f"unknown depth encoding {message.encoding!r}: use 16UC1 or 32FC1")
    kind = np.dtype((">" if message.is_bigendian else "<") + TYPES[message.encoding])
    return rows_of(message, message.height, kind.itemsize).view(kind)


def _decompress(kind: str, data: bytes) -> np.ndarray:
    if "rvl" in kind:
        raise InputError("RVL depth cannot be read: set compressedDepth's format to png")
    has_header = "compressedDepth" in kind
    try:
        image = Image.open(io.BytesIO(data[HEADER.size * has_header :]), formats=["PNG"])
        check_size(*image.size)
        pixels = np.asarray(image)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"compressed depth must be PNG, and {kind!r} is not") from error
    if not image.mode.startswith("I"):
        raise InputError(f"compressed depth must be 16-bit grey, not {image.mode}")
    if has_header and kind.startswith("32FC1"):  # stored as inverse depth
        _, scale, offset = HEADER.unpack_from(data)
        with np.errstate(all="ignore"):
            return np.where(pixels, scale / (pixels.astype(np.float32) - offset), np.nan)
    return pixels.astype(np.uint16)


def info_topic_of(image_topic: str) -> str:
    """Beside the image's, as ROS's cameras have it."""
    camera, slash, _ = image_topic.removesuffix("/compressed").rpartition("/")
    return f"{camera}{slash}camera_info"


class DepthBuffer:
    """The last few depth images, each unpacked only if a picture asks for it."""

    def __init__(self, image_topic: str) -> None:
        self.info: Any = None  # the newest CameraInfo
        self._rectified = "_rect" in image_topic
        self._recent: deque[tuple[float, Callable[[], Any]]] = deque(maxlen=KEPT)

    def add(self, time: float, unpack: Callable[[], Any]) -> None:
        self._recent.append((time, unpack))

    def recent(self) -> list[tuple[float, Callable[[], Any]]]:
        return list(self._recent)

    def at(self, time: float, earlier: list[tuple[float, Callable[[], Any]]]) -> Depth:
        """`earlier` is what was `recent` before a slow model ran. The error says what is amiss."""
        if not (candidates := earlier + self.recent()):
            raise InputError("no depth image has come")
        stamp, unpack = min(candidates[::-1], key=lambda candidate: abs(candidate[0] - time))
        if abs(stamp - time) > TOLERANCE:
            side = "late" if stamp < time else "early"
            raise InputError(f"depth is {side}: the nearest is {abs(stamp - time):.2f} s off")
        if (info := self.info) is None:
            raise InputError("no camera info has come")
        matrix = (
            np.reshape(info.p, (3, 4))[:, :3] if self._rectified else np.reshape(info.k, (3, 3))
        )
        if not (
            np.isfinite([*matrix.flat, *info.d]).all()
            and min(matrix[0, 0], matrix[1, 1], info.width, info.height) > 0
        ):
            raise InputError("the camera info has no calibration")
        roi, fisheye = info.roi, info.distortion_model == "equidistant"
        size = (roi.width, roi.height) if roi.width else (info.width, info.height)
        matrix = matrix - np.outer([roi.x_offset, roi.y_offset, 0], [0, 0, 1])
        given = np.array([] if self._rectified else info.d, float)
        distortion = np.r_[given, np.zeros(14)][: 4 if fisheye and given.size else 14]
        return Depth(decode_depth(unpack()), matrix, size, distortion, len(distortion) == 4)
