"""A recording as people have it: ROS 1 or 2, split, compressed, moved, or cut off."""

import re
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from rosbags import rosbag1, rosbag2
from rosbags.rosbag2.reader import zstd  # type: ignore[attr-defined]

from contact_perception.bags import salvage
from contact_perception.bags.files import bag_files, storage_of
from contact_perception.bags.salvage import Record
from contact_perception.bags.types import from_ros1, header, typestore
from contact_perception.errors import InputError

ZSTD = b"\x28\xb5\x2f\xfd"
SCANS = {".mcap": salvage.scan_mcap, ".bag": salvage.scan_ros1, ".db3": salvage.scan_sqlite}
Read = Callable[[Collection[str]], Iterator[Record]]


class Recording(ExitStack):
    """Use it in `with`. `problems` has every reason found so far to think it incomplete."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path, self.problems = path, dict[str, None]()
        self.kinds: dict[str, str] = {}
        self.counts: Counter[str] = Counter()
        self._parts: list[tuple[Path, Read]] = []
        with ExitStack() as undo:
            undo.push(self)
            self._scratch = Path(self.enter_context(tempfile.TemporaryDirectory()))
            files = bag_files(path)
            for file in files:
                self._open(file)
            if not self.counts:
                raise InputError("; ".join([f"{path} holds no messages", *self.problems]))
            self._check_against_metadata(files)
            self._ros1 = storage_of(files[0]) == ".bag"
            undo.pop_all()

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        for file, read in self._parts if self.kinds.keys() & topics else ():
            try:
                yield from read(topics)
            except Exception:  # damage surfaces as anything, from three formats' parsers
                self._cut_off(file)

    def unpack(self, record: Record) -> Any:
        """As a ROS 2 message. One without a stamp gets the time at which it was recorded."""
        try:
            if self._ros1:
                message = from_ros1(record.data, record.kind)
            else:
                data = zstd.decompress(record.data) if record.data[:4] == ZSTD else record.data
                # Given a view, it does not copy the pixels.
                message = typestore().deserialize_cdr(memoryview(data), record.kind)
        except Exception as error:
            raise InputError(f"a message on {record.topic} is damaged: {error}") from error
        if (own := getattr(message, "header", None)) and not (own.stamp.sec or own.stamp.nanosec):
            message.header = header(record.logged, own.frame_id)
        return message

    def first(self, topic: str) -> Any:
        """The topic's first message that can be read, or None."""
        for record in self.records([topic]):
            with suppress(InputError):
                return self.unpack(record)
        return None

    def _cut_off(self, file: Path) -> None:
        self.problems[f"{file.name} is cut off or damaged"] = None

    def _open(self, file: Path) -> None:
        # Under a plain name: rosbags goes by the suffix, and puts the path into a URI as it is.
        plain = self._scratch / f"{len(self._parts)}{storage_of(file)}"
        if file.suffix == ".zstd":
            self._decompress(file, plain)
        else:
            plain.symlink_to(file.resolve(strict=True))
        try:
            if salvage.journals(file):
                raise EOFError
            kind = rosbag1.Reader if plain.suffix == ".bag" else rosbag2.Reader
            reader: Any = self.enter_context(kind(plain))
        except Exception:
            self._salvage(file, plain)
            return
        self._parts.append((file, partial(_read_indexed, reader)))
        for connection in (c for c in reader.connections if c.msgcount):
            self.kinds[connection.topic] = connection.msgtype
            self.counts[connection.topic] += connection.msgcount

    def _decompress(self, file: Path, plain: Path) -> None:
        with zstd.open(file) as packed, plain.open("wb") as out:
            try:
                out.writelines(iter(partial(packed.read1, 2**16), b""))
            except (EOFError, zstd.ZstdError):
                self._cut_off(file)

    def _salvage(self, file: Path, plain: Path) -> None:
        self._cut_off(file)
        if plain.is_symlink() and plain.suffix == ".db3":
            plain = salvage.copy_sqlite(file, plain.with_stem(f"{plain.stem}-copy"))
        scan = partial(SCANS[plain.suffix], plain)
        self._parts.append((file, lambda topics: (r for r in scan() if r.topic in topics)))
        with suppress(Exception):
            for record in scan():
                self.kinds[record.topic] = record.kind
                self.counts[record.topic] += 1

    def _check_against_metadata(self, files: list[Path]) -> None:
        try:
            told = yaml.safe_load((files[0].parent / "metadata.yaml").read_bytes())
            told = told["rosbag2_bagfile_information"]
            names = {re.split(r"[/\\]", name)[-1] for name in told["relative_file_paths"]}
            count = int(told["message_count"])
        except (OSError, yaml.YAMLError, KeyError, TypeError, ValueError):
            if storage_of(files[0]) == ".db3":  # the other formats' own ends tell
                self.problems["there is no metadata.yaml, so the recorder may have died"] = None
            return
        mine = self.path.is_dir() or files[0].name in names
        if mine and storage_of(files[0]) != ".bag" and (held := self.counts.total()) < count:
            self.problems[f"it holds {held} of the {count} messages that metadata.yaml lists"] = (
                None
            )


def _read_indexed(reader: Any, topics: Collection[str]) -> Iterator[Record]:
    if chosen := [connection for connection in reader.connections if connection.topic in topics]:
        for connection, logged, data in reader.messages(chosen):
            yield Record(connection.topic, connection.msgtype, logged, data)
