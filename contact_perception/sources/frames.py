"""Photos, folders, videos and webcams as frames. A failure is yielded, so the rest still comes."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from contact_perception.bags.files import storage_of
from contact_perception.errors import InputError
from contact_perception.positions import Depth
from contact_perception.sources.pictures import check_size, read_picture

# HEIC and AVIF cannot be read; they are listed so that a folder's photos are not silently left out.
PICTURES = {
    ".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".webp", ".tif", ".tiff", ".ppm", ".pgm",
    ".heic", ".avif",
}  # fmt: skip
VIDEOS = {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".gif"}


@dataclass(frozen=True, eq=False)
class Frame:
    source: str
    index: int
    rgb: np.ndarray
    rate: float | None = None  # frames a second, in a video
    time: float | None = None  # seconds; a photo has none
    depth: Depth | None = None
    header: Any = None  # in a bag


def is_bag(path: Path) -> bool:
    return (path / "metadata.yaml").exists() if path.is_dir() else bool(storage_of(path))


def list_files(path: Path, bags: bool = False) -> list[Path]:
    """The file itself, or the pictures, videos and `bags` under a folder, but no hidden ones."""
    if not path.is_dir():
        return [path]
    found = (
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in PICTURES | VIDEOS or (bags and storage_of(file))
    )
    shown = (f for f in found if not any(p.startswith(".") for p in f.relative_to(path).parts))
    files = (file for file in shown if not file.is_dir())
    # The files of a ROS 2 bag count as one, their folder.
    whole = (f.parent if storage_of(f) and is_bag(f.parent) else f for f in files)
    # An empty folder stands for itself, so that reading it says what is wrong.
    return list(dict.fromkeys(whole)) or [path]


def count_frames(file: Path) -> int:
    if file.suffix.lower() not in VIDEOS:
        return 1
    return max(1, int(_open_video(file).get(cv2.CAP_PROP_FRAME_COUNT)))


def read_file(file: Path) -> Iterator[Frame | InputError]:
    try:
        if file.is_dir():
            raise InputError(f"{file}: no pictures or videos in this folder")
        if file.suffix.lower() in VIDEOS and file.exists():
            yield from _read_capture(_open_video(file), str(file))
        else:
            yield Frame(str(file), 0, read_picture(file))
    except InputError as error:
        yield error


def read_webcam(device: str) -> Iterator[Frame]:
    """`device` is a number, or a path such as /dev/video0."""
    capture = cv2.VideoCapture(int(device) if device.isdecimal() else device, cv2.CAP_V4L2)
    yield from _read_capture(capture, f"webcam {device}")
    raise InputError(f"webcam {device}: it stopped sending frames")


def _open_video(file: Path) -> cv2.VideoCapture:
    # An absolute path cannot be taken for a URL. Bytes, because a name need not be valid UTF-8.
    return cv2.VideoCapture(os.fsencode(file.absolute()), cv2.CAP_FFMPEG)  # type: ignore[call-overload]


def _read_capture(capture: cv2.VideoCapture, name: str) -> Iterator[Frame]:
    rate, promised = capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT)
    time = -math.inf
    try:
        for index in count():
            read, bgr = capture.read()
            if not read:
                break
            check_size(bgr.shape[1], bgr.shape[0])
            told = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000  # 0 for a frame that has no stamp
            time = told if told > time else time + 1 / max(rate, 1)
            rgb = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
            yield Frame(name, index, rgb, rate if rate > 0 else None, time)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    finally:
        capture.release()
    if index == 0:
        raise InputError(f"{name}: cannot read a frame from it")
    if promised - index > rate:  # some containers only estimate their length, so allow a second
        raise InputError(f"{name}: cannot read frame {index} of {promised:.0f}; is it cut off?")
