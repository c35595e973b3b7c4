"""ROS's message types and ours, as `rosbags` has them."""

from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from contact_perception.messages import Messages


@cache
def typestore() -> Typestore:
    store, ours = get_typestore(Stores.ROS2_JAZZY), {}
    for path in (Path(__file__).parent / "msg").glob("*.msg"):
        ours.update(get_types_from_msg(path.read_text(), f"contact_msgs/msg/{path.stem}"))
    store.register(ours)
    return store


def _make(kind: str, **values: Any) -> Any:
    return typestore().types[kind.replace("/", "/msg/")](**values)


messages = Messages(_make)


@cache
def _ros1_typestore() -> Typestore:
    return get_typestore(Stores.ROS1_NOETIC)


def from_ros1(data: bytes, kind: str) -> Any:
    """ROS 2 dropped the header's `seq`, and writes CameraInfo's matrices in lower case."""

    def convert(old: Any) -> Any:
        if not hasattr(old, "__msgtype__"):
            return old
        new: Any = typestore().types[old.__msgtype__]
        values = {name.lower(): value for name, value in vars(old).items()}
        return new(**{field.name: convert(values[field.name]) for field in fields(new)})

    return convert(_ros1_typestore().deserialize_ros1(data, kind))


def header(nanoseconds: int, frame_id: str) -> Any:
    seconds, rest = divmod(nanoseconds, 10**9)
    stamp = _make("builtin_interfaces/Time", sec=seconds, nanosec=rest)
    return _make("std_msgs/Header", stamp=stamp, frame_id=frame_id)
