from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from contact_perception import InputError
from contact_perception.sources.ros_image import ENCODINGS, decode_message

ORANGE = {"r": 200, "g": 120, "b": 40}
Y, U, V = 133, 80, 168  # the same colour by BT.601


def message(rows, encoding, width, height, padding=0, big=False):
    data = np.pad(rows.reshape(len(rows), -1).view(np.uint8), ((0, 0), (0, padding)))
    fields = {"width": width, "height": height, "step": data.shape[1], "is_bigendian": big}
    return SimpleNamespace(encoding=encoding, data=data.tobytes(), **fields)


@given(
    st.sampled_from(["rgb", "bgr", "rgba", "bgra"]),
    st.sampled_from(["u1", "<u2", ">u2"]),
    st.integers(0, 7),
    st.tuples(st.integers(1, 9), st.integers(1, 9)),
)
def test_order_depth_endianness_and_padding_do_not_matter(order, kind, padding, shape):
    rgba = np.random.default_rng(0).integers(0, 256, (*shape, 4))
    size = np.dtype(kind).itemsize
    rows = (rgba[..., ["rgba".index(c) for c in order]] << 8 * (size - 1)).astype(kind, order="C")
    sent = message(rows, f"{order}{8 * size}", *shape[::-1], padding, kind == ">u2")
    assert (decode_message(sent) == rgba[..., :3]).all()


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_bayer_patterns(pattern):
    rows = np.tile(np.array([ORANGE[c] for c in pattern], np.uint8).reshape(2, 2), (4, 4))
    assert (decode_message(message(rows, f"bayer_{pattern}8", 8, 8)) == [*ORANGE.values()]).all()


@pytest.mark.parametrize(
    ("encoding", "rows"),
    [
        ("yuv422", [[U, Y, V, Y]] * 2),
        ("uyvy", [[U, Y, V, Y]] * 2),
        ("yuv422_yuy2", [[Y, U, Y, V]] * 2),
        ("yuyv", [[Y, U, Y, V]] * 2),
        ("nv21", [[Y, Y], [Y, Y], [V, U]]),
    ],
)
def test_yuv_orders(encoding, rows):
    rgb = decode_message(message(np.array(rows, np.uint8), encoding, 2, 2))
    assert abs(rgb - np.array([*ORANGE.values()])).max() <= 3


@given(
    st.sampled_from([*ENCODINGS, "32FC1", ""]), *[st.integers(0, 7)] * 2, *[st.integers(0, 70)] * 2
)
def test_any_message_decodes_at_its_size_or_is_refused(encoding, width, height, step, rows):
    fields = {"width": width, "height": height, "step": step, "is_bigendian": False}
    try:
        rgb = decode_message(SimpleNamespace(encoding=encoding, data=bytes(step * rows), **fields))
    except InputError:
        return
    assert rgb.shape == (height, width, 3)


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_a_compressed_bayer_mosaic_gets_its_colours(pattern):
    rows = np.tile(np.array([ORANGE[c] for c in pattern], np.uint8).reshape(2, 2), (4, 4))
    sent = SimpleNamespace(
        format=f"bayer_{pattern}8; png compressed ", data=cv2.imencode(".png", rows)[1]
    )
    assert (decode_message(sent) == [*ORANGE.values()]).all()
