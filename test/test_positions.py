import io
import struct
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from PIL import Image

from contact_perception import Depth, InputError
from contact_perception.positions import locate
from contact_perception.sources.ros_depth import DepthBuffer, decode_depth

MATRIX = np.array([[500.0, 0, 255.5], [0, 400, 255.5], [0, 0, 1]])
MILLIMETRES = np.array([[0, 1500, 2250], [800, 9000, 0]], np.uint16)


def positions(result, pixels):
    (person,) = locate(result, Depth(pixels, MATRIX, (512, 512))).people
    return [person.position, *(contact.position for contact in person.contacts)]


@pytest.fixture(scope="module")
def result(pipeline, photo):
    return pipeline(photo)


def test_a_contact_lies_on_its_pixels_ray_in_either_unit_and_any_size(result):
    found = positions(result, np.full((512, 512), 2000, np.uint16))
    assert found == positions(result, np.full((128, 128), 2, np.float32))
    x, y = result.people[0].contacts[0].point
    assert found[1] == pytest.approx(((x - 256) / 250, (y - 256) / 200, 2))


@pytest.mark.parametrize("hole", [0, np.nan, np.inf, -1, 9])
def test_a_hole_or_the_wall_behind_gives_no_position(result, hole):
    pixels = np.full((512, 512), 2, np.float32)
    x, y = map(int, result.people[0].contacts[0].point)
    pixels[y - 20 : y + 20, x - 20 : x + 20] = hole
    person, contact, *_ = positions(result, pixels)
    assert (person[2], contact) == (2, None)
    assert not any(positions(result, np.zeros((4, 4), np.uint16)))


def test_distortion_is_undone():
    point, distortion = np.array([[0.9, -0.6, 2]]), np.array([-0.2, 0.05, 0, 0, 0])
    pixel = cv2.projectPoints(point, np.zeros(3), np.zeros(3), MATRIX, distortion)[0].ravel()
    depth = Depth(MILLIMETRES, MATRIX, (512, 512), distortion)
    assert depth.position((pixel + 0.5) / 512, 2) == pytest.approx(point[0], abs=2e-3)
    assert replace(depth, distortion=np.zeros(4), fisheye=True).position(np.full(2, 0.5), 2) == (
        0,
        0,
        2,
    )


def raw(pixels, encoding, padding=0):
    data = np.pad(pixels.view(np.uint8), ((0, 0), (0, padding)))
    big = pixels.dtype.byteorder == ">"
    return SimpleNamespace(
        encoding=encoding,
        width=3,
        height=2,
        step=data.shape[1],
        is_bigendian=big,
        data=data.tobytes(),
    )


def compressed(pixels, kind, header=b""):
    Image.fromarray(pixels).save(png := io.BytesIO(), "PNG")
    return SimpleNamespace(format=kind, data=header + png.getvalue())


def inverse():
    """As compressed_depth_image_transport writes 32FC1, with its default settings."""
    scale = 100 * 101
    offset = 1 - scale / 10
    pixels = np.where(MILLIMETRES, scale / (MILLIMETRES.clip(1) / 1000) + offset, 0).astype(
        np.uint16
    )
    return compressed(pixels, "32FC1; compressedDepth png", struct.pack("<iff", 0, scale, offset))


@pytest.mark.parametrize(
    "message",
    [
        raw(MILLIMETRES, "16UC1", padding=3),
        raw(MILLIMETRES.astype(">u2"), "mono16"),
        raw((MILLIMETRES / 1000).astype("f4"), "32FC1"),
        raw((MILLIMETRES / 1000).astype(">f4"), "32FC1", padding=2),
        compressed(MILLIMETRES, "16UC1; compressedDepth", bytes(12)),
        compressed(MILLIMETRES, "png"),
        inverse(),
    ],
)
def test_every_kind_of_depth_gives_the_same_metres(message):
    cells = (np.argwhere(np.ones((2, 3)))[:, ::-1] + 0.5) / [3, 2]
    metres = Depth(decode_depth(message), MATRIX, (3, 2)).metres(cells)
    assert metres == pytest.approx([np.nan, 1.5, 2.25, 0.8, 9, np.nan], abs=0.01, nan_ok=True)


def test_the_buffer_says_what_is_amiss():
    buffer, roi = DepthBuffer("image_raw"), SimpleNamespace(width=0, x_offset=0, y_offset=0)
    info = {"width": 3, "height": 2, "roi": roi, "d": [], "distortion_model": ""}
    steps = {
        "no depth image": lambda: None,
        "late: the nearest is 0.40 s": lambda: buffer.add(0.6, lambda: None),
        "no camera info": lambda: buffer.add(1.02, lambda: raw(MILLIMETRES, "rgb8")),
        "no calibration": lambda: setattr(buffer, "info", SimpleNamespace(k=np.zeros(9), **info)),
        "unknown depth encoding": lambda: setattr(buffer.info, "k", MATRIX.ravel()),
    }
    for cause, step in steps.items():
        step()
        with pytest.raises(InputError, match=cause):
            buffer.at(1.0, [])
    buffer.add(0.99, lambda: raw(MILLIMETRES, "16UC1"))
    assert (buffer.at(1.0, []).pixels == MILLIMETRES).all()
