"""Write a ROS 2 MCAP bag that holds its own message definitions."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rosbags import interfaces as qos
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from contact_perception.bags.types import messages, typestore
from contact_perception.result import ContactResult, ModelInfo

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
        self, prefix: str, header: Any, result: ContactResult, info: ModelInfo
    ) -> None:
        """On the node's topics under `prefix`, at the header's time."""
        time = header.stamp.sec * 10**9 + header.stamp.nanosec
        if f"{prefix}/info" not in self._connections:
            self.write(f"{prefix}/info", time, messages.info(info), latched=True)
        self.write(f"{prefix}/semantics", time, messages.semantics(header, result))
        self.write(f"{prefix}/vertices", time, messages.vertices(header, result, info.body.name))
        self.write(f"{prefix}/hot_mask", time, messages.hot_mask(header, result))


@contextmanager
def new_bag(folder: Path) -> Iterator[BagWriter]:
    writer = Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP)
    writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
    with writer:
        yield BagWriter(writer)
