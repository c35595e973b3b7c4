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
    # What cv_bridge calls OpenCV's pictures when it is not told their encoding.
    "8UC1": (1, 1, cv2.COLOR_GRAY2RGB),
    "8UC3": (3, 1, cv2.COLOR_BGR2RGB),
    "8UC4": (4, 1, cv2.COLOR_BGRA2RGB),
    "nv21": (1, 1, cv2.COLOR_YUV2RGB_NV21),
}


def decode_message(message: Any) -> np.ndarray:
    """An `Image` or a `CompressedImage`, as (height, width, 3) uint8 RGB."""
    if hasattr(message, "format"):
        rgb, encoding = decode_picture(memoryview(message.data)), message.format.partition(";")[0]
        # image_transport compresses a Bayer mosaic as it is, as a grey picture.
        mosaic = (
            encoding.startswith("bayer") and encoding in ENCODINGS and "bgr" not in message.format
        )
        return _to_rgb(rgb[..., :1], encoding) if mosaic else rgb
    if message.encoding not in ENCODINGS:
        raise InputError(
            f"unknown encoding {message.encoding[:40]!r}: use one of {', '.join(ENCODINGS)}"
        )
    channels, size, _ = ENCODINGS[message.encoding]
    height = message.height
    rows = height * 3 // 2 if message.encoding == "nv21" else height  # chroma lies below the luma
    high_byte = 0 if message.is_bigendian else size - 1
    pixels = rows_of(message, rows, channels * size)[:, high_byte::size]
    return _to_rgb(pixels.reshape(rows, message.width, channels), message.encoding)


def rows_of(message: Any, rows: int, pixel_bytes: int) -> np.ndarray:
    """An `Image`'s bytes, without the padding of its rows."""
    width, height, step = message.width, message.height, message.step
    check_size(width, height)
    if step < width * pixel_bytes or len(message.data) < rows * step:
        raise InputError(
            f"{len(message.data)} bytes with step {step} are too few for "
            f"{width}x{height} {message.encoding}"
        )
    data = np.frombuffer(message.data, np.uint8, rows * step).reshape(rows, step)
    return data[:, : width * pixel_bytes]


def _to_rgb(pixels: np.ndarray, encoding: str) -> np.ndarray:
    conversion = ENCODINGS[encoding][2]
    try:
        return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
    except cv2.error as error:
        size = f"{pixels.shape[1]}x{pixels.shape[0]}"
        raise InputError(f"{size} is not a possible size for {encoding}") from error
