"""ROS's message types and ours, as `rosbags` has them."""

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


def _make(kind: str, **fields: Any) -> Any:
    return typestore().types[kind.replace("/", "/msg/")](**fields)


messages = Messages(_make)


def header(nanoseconds: int, frame_id: str) -> Any:
    seconds, rest = divmod(nanoseconds, 10**9)
    stamp = _make("builtin_interfaces/Time", sec=seconds, nanosec=rest)
    return _make("std_msgs/Header", stamp=stamp, frame_id=frame_id)
