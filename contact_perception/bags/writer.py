"""Write a ROS 2 MCAP bag that holds its own message definitions."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rosbags import interfaces as qos
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from contact_perception.bags.types import messages, typestore
from contact_perception.messages import nanoseconds_of
from contact_perception.result import ContactResult, Event

OUTPUTS = ("semantics", "vertices", "hot_mask")
FOREVER = qos.QosTime(0, 0)
LATCHED = qos.Qos(
    history=qos.QosHistory.KEEP_LAST,
    depth=1,
    reliability=qos.QosReliability.RELIABLE,
    durability=qos.QosDurability.TRANSIENT_LOCAL,
    deadline=FOREVER,
    lifespan=FOREVER,
    liveliness=qos.QosLiveliness.AUTOMATIC,
    liveliness_lease_duration=FOREVER,
    avoid_ros_namespace_conventions=False,
)


class BagWriter:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._connections: dict[str, qos.Connection] = {}

    def write(self, topic: str, nanoseconds: int, message: Any, *, latched: bool = False) -> None:
        kind, store = message.__msgtype__, typestore()
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(
                topic, kind, typestore=store, offered_qos_profiles=[LATCHED] if latched else []
            )
        data = store.serialize_cdr(message, kind)
        self._writer.write(self._connections[topic], nanoseconds, data)

    def write_result(
        self,
        prefix: str,
        header: Any,
        result: ContactResult,
        info: Any,
        topics: Collection[str] = OUTPUTS,
        last: Any = None,
    ) -> None:
        """On the node's `topics` under `prefix`, at the header's time.

        `info` is a ModelInfo message, and `last` the header of the result before.
        """
        time = nanoseconds_of(header.stamp)
        if f"{prefix}/info" not in self._connections:
            self.write(f"{prefix}/info", time, info, latched=True)
        for event in result.events:
            self.write_events(
                prefix, last if last and event.reason == "interrupted" else header, [event]
            )
        for name, arguments in {"semantics": (), "vertices": (info.body,), "hot_mask": ()}.items():
            if name in topics:
                self.write(
                    f"{prefix}/{name}", time, getattr(messages, name)(header, result, *arguments)
                )

    def write_events(self, prefix: str, header: Any, events: list[Event]) -> None:
        for event in events:
            self.write(
                f"{prefix}/events", nanoseconds_of(header.stamp), messages.event(header, event)
            )


@contextmanager
def new_bag(folder: Path) -> Iterator[BagWriter]:
    writer = Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP)
    writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
    with writer:
        yield BagWriter(writer)
