"""Read a bag file from its start, for recordings that have lost their end and so their index.

Each reader yields what it can, and then raises whatever the damage causes.
"""

import io
import os
import shutil
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO, NamedTuple

from rosbags.rosbag1 import reader as ros1
from rosbags.rosbag2 import storage_mcap as mcap
from rosbags.typesys.msg import normalize_msgtype


class Record(NamedTuple):
    topic: str
    kind: str  # such as sensor_msgs/msg/Image
    logged: int  # nanoseconds
    data: bytes


def _take(file: BinaryIO, layout: str, end: int) -> bytes:
    """Bytes that follow their own length, or as many of them as there are."""
    (size,) = struct.unpack(layout, file.read(struct.calcsize(layout)))
    return file.read(min(size, end - file.tell()))


def scan_mcap(path: Path) -> Iterator[Record]:
    schemas: dict[int, str] = {}
    channels: dict[int, tuple[str, str]] = {}

    def records(file: BinaryIO, end: int) -> Iterator[Record]:
        while file.tell() < end:
            code, size = struct.unpack("<BQ", file.read(9))
            data = file.read(min(size, end - file.tell()))
            body = io.BytesIO(data)
            if code == 6:  # a chunk; one that is not compressed is of use even in part
                *_, whole, crc = struct.unpack("<QQQI", body.read(28))
                compression, inner = mcap.read_string(body), _take(body, "<Q", len(data))
                inner = mcap.decompress(inner, compression, whole, crc) if compression else inner
                yield from records(io.BytesIO(inner), len(inner))
            if len(data) < size:
                raise EOFError
            if code == 3:
                (schema,) = struct.unpack("<H", body.read(2))
                schemas[schema] = mcap.read_string(body)
            elif code == 4:
                channel, schema = struct.unpack("<HH", body.read(4))
                channels[channel] = mcap.read_string(body), schemas.get(schema, "")
            elif code == 5:
                channel, _, logged, _ = struct.unpack("<HIQQ", body.read(22))
                yield Record(*channels[channel], logged, body.read())

    with path.open("rb") as file:
        if file.read(8) == b"\x89MCAP0\r\n":
            yield from records(file, path.stat().st_size)


def scan_ros1(path: Path) -> Iterator[Record]:
    connections: dict[int, tuple[str, str]] = {}

    def records(file: BinaryIO, end: int) -> Iterator[Record]:
        while file.tell() < end:
            header = ros1.Header.read(file)
            code = header.get_uint8("op")
            if code == ros1.RecordType.CHUNK:
                if (compression := header.get_string("compression")) == "none":
                    file.seek(4, os.SEEK_CUR)  # its records follow, even if its size is not yet in
                else:
                    inner = ros1.decompressors[compression](_take(file, "<I", end))
                    yield from records(io.BytesIO(inner), len(inner))
            elif code == ros1.RecordType.CONNECTION:
                kind = normalize_msgtype(ros1.Header.read(file).get_string("type"))
                connections[header.get_uint32("conn")] = header.get_string("topic"), kind
            else:
                data = ros1.read_bytes(file, min(ros1.read_uint32(file), end))
                if code == ros1.RecordType.MSGDATA:
                    yield Record(
                        *connections[header.get_uint32("conn")], header.get_time("time"), data
                    )

    with path.open("rb") as file:
        if file.read(13) == b"#ROSBAG V2.0\n":
            yield from records(file, path.stat().st_size)


def scan_sqlite(path: Path) -> Iterator[Record]:
    """`path` must be a copy: SQLite finishes a journal by writing."""
    with closing(sqlite3.connect(path, check_same_thread=False)) as database:
        database.execute("PRAGMA writable_schema = ON")  # or a short file is refused outright
        topics = {
            n: (name, kind)
            for n, name, kind in database.execute("SELECT id, name, type FROM topics")
        }
        following = "SELECT id, topic_id, timestamp, data FROM messages WHERE id = ?"
        number = database.execute("SELECT min(id) FROM messages").fetchone()[0]
        while number is not None:  # row by row, because a cursor reads ahead into the damage
            number, topic, logged, data = database.execute(following, [number]).fetchone()
            yield Record(*topics[topic], logged, data)
            number = database.execute(
                "SELECT min(id) FROM messages WHERE id > ?", [number]
            ).fetchone()[0]


def journals(path: Path) -> list[Path]:
    """What SQLite left beside a file that was not closed."""
    beside = (path.with_name(path.name + ending) for ending in ("-wal", "-journal"))
    return [file for file in beside if file.is_file() and file.stat().st_size]


def copy_sqlite(path: Path, to: Path) -> Path:
    for file in (path, *journals(path)):
        shutil.copyfile(file, to.with_name(to.name + file.name.removeprefix(path.name)))
    return to
