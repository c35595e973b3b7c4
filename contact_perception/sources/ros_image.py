"""Decode the fields of `sensor_msgs/Image`, without ROS."""

from typing import Any

import cv2
import numpy as np

from contact_perception.errors import InputError
from contact_perception.sources.pictures import check_size, decode_picture

_COLOURS = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
    # OpenCV names a Bayer pattern by its second row and column, ROS by its first.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2RGB),
}
# Channels, bytes a channel, and the conversion to RGB.
ENCODINGS: dict[str, tuple[int, int, int | None]] = {
    **{
        f"{name}{8 * size}": (channels, size, conversion)
        for name, (channels, conversion) in _COLOURS.items()
        for size in (1, 2)
    },
    **dict.fromkeys(("yuv422", "uyvy"), (2, 1, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), (2, 1, cv2.COLOR_YUV2RGB_YUY2)),
    "nv21": (1, 1, cv2.COLOR_YUV2RGB_NV21),
}


def decode_message(message: Any) -> np.ndarray:
    """An `Image` or a `CompressedImage`, as (height, width, 3) uint8 RGB."""
    if hasattr(message, "format"):
        return decode_picture(memoryview(message.data))
    if message.encoding not in ENCODINGS:
        raise InputError(
            f"unknown encoding {message.encoding!r}: use one of {', '.join(ENCODINGS)}"
        )
    width, height, step = message.width, message.height, message.step
    check_size(width, height)
    channels, size, conversion = ENCODINGS[message.encoding]
    rows = height * 3 // 2 if message.encoding == "nv21" else height  # chroma lies below the luma
    row_bytes = width * channels * size
    if step < row_bytes or len(message.data) < rows * step:
        raise InputError(
            f"{len(message.data)} bytes with step {step} are too few for "
            f"{width}x{height} {message.encoding}"
        )
    data = np.frombuffer(message.data, np.uint8, rows * step).reshape(rows, step)
    high_byte = 0 if message.is_bigendian else size - 1
    pixels = data[:, high_byte:row_bytes:size].reshape(rows, width, channels)
    try:
        return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
    except cv2.error as error:
        raise InputError(
            f"{width}x{height} is not a possible size for {message.encoding}"
        ) from error
