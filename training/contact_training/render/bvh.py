"""Read motion capture in the BVH format."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from contact_perception.errors import InputError

MOST_BYTES = 128 * 2**20
CHANNELS = {f"{axis}{kind}" for axis in "xyz" for kind in ("position", "rotation")}


@dataclass
class Joint:
    name: str
    parent: int  # -1 for the root
    offset: np.ndarray
    channels: list[str]


@dataclass(frozen=True, eq=False)
class Motion:
    """By joint name, in the file's own axes and units. An end site is named `PARENT/end`."""

    rest: dict[str, np.ndarray]  # positions when every channel is zero
    positions: dict[str, np.ndarray]  # (frames, 3)
    rotations: dict[str, np.ndarray]  # (frames, 3, 3)
    frame_time: float


def read_bvh(path: Path) -> Motion:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise ValueError(f"it is larger than {MOST_BYTES >> 20} MB")
        words = iter(path.read_text("utf-8-sig", "replace").lower().split())
        return _motion(_hierarchy(words), words)
    except StopIteration:
        raise InputError(f"cannot read {path} as BVH: it ends before its first frame") from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path} as BVH: {error}") from error


def _expect(words: Iterator[str], *wanted: str) -> None:
    for word in wanted:
        if (found := next(words)) != word:
            raise ValueError(f"expected {word.upper()}, found {found[:30]!r}")


def _hierarchy(words: Iterator[str]) -> list[Joint]:
    _expect(words, "hierarchy", "root")
    joints: list[Joint] = []
    word, parent = "joint", -1
    while parent >= 0 or not joints:
        if word in ("joint", "end"):
            name = " ".join(iter(words.__next__, "{")).rpartition(":")[2]  # without its namespace
            name = f"{joints[parent].name}/end" if word == "end" else name
            _expect(words, "offset")
            joints.append(Joint(name, parent, np.array([float(next(words)) for _ in "xyz"]), []))
            parent = len(joints) - 1
        elif word == "channels":
            joints[parent].channels = [next(words) for _ in range(int(next(words)))]
            if strangers := set(joints[parent].channels) - CHANNELS:
                raise ValueError(f"{joints[parent].name} has the unknown channel {min(strangers)}")
        elif word == "}":
            parent = joints[parent].parent
        else:
            raise ValueError(f"unexpected {word[:30]!r} in the joint {joints[parent].name}")
        word = next(words)
    _expect(iter([word]), "motion")
    return joints


def _motion(joints: list[Joint], words: Iterator[str]) -> Motion:
    _expect(words, "frames:")
    frames = int(next(words))
    _expect(words, "frame", "time:")
    frame_time, values = float(next(words)), np.fromiter(map(float, words), float)
    width = sum(len(joint.channels) for joint in joints)
    if not 0 < frames * width == len(values):
        raise ValueError(f"it has {len(values)} values for {frames} frames of {width} channels")
    numbers = np.concatenate([values, [frame_time], *(joint.offset for joint in joints)])
    if not np.isfinite(numbers).all() or frame_time <= 0:
        raise ValueError("its numbers must be finite, and its frame time above 0")

    columns = iter(values.reshape(frames, width).T)
    rest, positions, rotations = {-1: np.zeros(3)}, {-1: np.zeros(3)}, {-1: np.eye(3)}
    for index, joint in enumerate(joints):
        offset, turned = np.tile(joint.offset, (frames, 1)), Rotation.identity(frames)
        for channel, column in zip(joint.channels, columns, strict=False):
            if channel.endswith("position"):
                offset[:, "xyz".index(channel[0])] = column
            else:
                turned = turned * Rotation.from_euler(channel[0], column[:, None], degrees=True)
        above = rotations[joint.parent]
        rest[index] = rest[joint.parent] + joint.offset
        positions[index] = positions[joint.parent] + (above @ offset[..., None])[..., 0]
        rotations[index] = above @ turned.as_matrix()
    tables = rest, positions, rotations
    by_name = [{joint.name: table[i] for i, joint in enumerate(joints)} for table in tables]
    return Motion(by_name[0], by_name[1], by_name[2], frame_time)
