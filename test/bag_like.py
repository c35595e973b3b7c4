"""Small bags in every format, written as recorders write them."""

from dataclasses import fields, is_dataclass

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin
from rosbags.typesys import Stores, get_typestore

from contact_perception.bags.types import header, messages, typestore
from contact_perception.messages import nanoseconds_of

FORMATS = [
    "mcap",
    "mcap storage",
    "mcap file",
    "sqlite3",
    "sqlite3 message",
    "sqlite3 file",
    "ros1",
    "ros1 lz4",
]


def image(seconds, pixels):
    return messages.image(header(round(seconds * 1e9), "eye"), pixels)


def noise(number):
    return np.random.default_rng(number).integers(0, 256, (240, 320, 3), np.uint8)


def write_bag(path, items, kind="mcap"):
    """`items` are pairs of a topic and a message. Returns the bag's path."""
    storage, _, compression = kind.partition(" ")
    store, connections = typestore(), {}
    if storage == "ros1":
        store, writer = (
            get_typestore(Stores.ROS1_NOETIC),
            rosbag1.Writer(path := path.with_suffix(".bag")),
        )
        _ = compression and writer.set_compression(writer.CompressionFormat.LZ4)
    else:
        writer = rosbag2.Writer(path, version=8, storage_plugin=StoragePlugin[storage.upper()])
        _ = compression and writer.set_compression(
            CompressionMode[compression.upper()], CompressionFormat.ZSTD
        )
    with writer:
        for number, (topic, message) in enumerate(items):
            name, time = message.__msgtype__, nanoseconds_of(message.header.stamp) or number + 1
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, name, typestore=store)
            data = (
                store.serialize_ros1(_old(message, store), name)
                if storage == "ros1"
                else store.serialize_cdr(message, name)
            )
            writer.write(connections[topic], time, data)
    return path


def _old(message, store):
    if not is_dataclass(message):
        return message
    kind = store.types[message.__msgtype__]
    return kind(**{f.name: _old(getattr(message, f.name.lower(), 0), store) for f in fields(kind)})
