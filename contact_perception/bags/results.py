"""Results that are already in messages, truth or a node's, looked up by their frames' stamps."""

import sqlite3
from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np

from contact_perception.bags.recording import Recording
from contact_perception.bags.types import typestore
from contact_perception.body.parts import PARTS
from contact_perception.errors import InputError
from contact_perception.messages import nanoseconds_of, seconds_of
from contact_perception.result import Contact, ContactResult, Event, Person, Reason, Region
from contact_perception.sources.ros_image import rows_of

KINDS = {
    "semantics": "contact_msgs/msg/SemanticContactArray",
    "vertices": "contact_msgs/msg/VertexContactArray",
    "hot_mask": "contact_msgs/msg/HotMask",
    "events": "contact_msgs/msg/ContactEvent",
    "people": "sensor_msgs/msg/Image",  # truth only: how many people cover each pixel
}
TOLERANCE = 10**6  # nanoseconds between two stamps that count as the same
ONE_CLOCK = 60 * 10**9  # a longer delay means that stamps and recorder went by different clocks


@dataclass(frozen=True)
class Said:
    """One frame's messages, under the names of KINDS."""

    messages: dict[str, Any]
    events: list[Any]
    latency: float | None  # seconds

    def pixels(self, name: str) -> np.ndarray | None:
        image = getattr(self.messages.get(name), "mask", self.messages.get(name))
        return None if image is None else rows_of(image, image.height, 1)

    def result(self, shape: tuple[int, ...]) -> ContactResult:
        listed = {name: getattr(message, "people", []) for name, message in self.messages.items()}
        meshes = {mesh.id: mesh for mesh in reversed(listed.get("vertices", []))}
        described = {person.id: person for person in listed.get("semantics", [])}
        people = [_person(described.get(n), meshes.get(n)) for n in described or sorted(meshes)]
        mask, hot = self.pixels("hot_mask"), self.messages.get("hot_mask")
        if mask is not None and (mask.shape != shape[:2] or mask.max() > len(PARTS)):
            raise InputError(f"its mask is not {shape[1]}x{shape[0]} part ids, as its picture asks")
        regions = (
            [Region(r.person_id, r.part, _box(r.box), r.area) for r in hot.regions] if hot else []
        )
        mask = np.zeros((1, 1), np.uint8) if mask is None else mask
        return ContactResult(
            shape[1], shape[0], people, regions, mask, list(map(_event, self.events))
        )


class ResultStore:
    """On disk, so that neither the bag's length nor the order of its messages matters."""

    def __init__(self) -> None:
        self.info: Any = None  # a ModelInfo
        self._database = sqlite3.connect("", check_same_thread=False)  # a temporary file
        self._database.executescript(
            "CREATE TABLE said (name, stamp, latency, data); CREATE INDEX at ON said (name, stamp)"
        )

    @classmethod
    def of(cls, bag: Recording, prefix: str) -> "ResultStore":
        """A damaged message is left out, so its frame counts as unmatched."""
        store, names = cls(), {f"{prefix}/{name}": name for name in KINDS}
        topics = [topic for topic, name in names.items() if bag.kinds.get(topic) == KINDS[name]]
        store.info = bag.first(f"{prefix}/info")
        for record in bag.records(topics):
            try:
                message = bag.unpack(record)
            except InputError as error:
                bag.problems[str(error).partition(":")[0]] = None
                continue
            delay = record.logged - nanoseconds_of(message.header.stamp)
            store.add(names[record.topic], message, delay / 1e9 if 0 <= delay < ONE_CLOCK else None)
        return store

    def add(self, name: str, message: Any, latency: float | None = None) -> None:
        data = typestore().serialize_cdr(message, KINDS[name])
        row = name, nanoseconds_of(message.header.stamp), latency, data
        self._database.execute("INSERT INTO said VALUES (?, ?, ?, ?)", row)

    def take(self, stamp: Any) -> Said | None:
        """Each message is taken once, so a recording that repeats its stamps still pairs up."""
        near = "SELECT rowid, latency, data FROM said WHERE name = ? AND stamp BETWEEN ? AND ?"
        time, found, latencies = nanoseconds_of(stamp), {}, []
        for name, kind in KINDS.items():
            query = f"{near} ORDER BY abs(stamp - ?), rowid LIMIT {-1 if name == 'events' else 1}"
            rows = self._database.execute(
                query, (name, time - TOLERANCE, time + TOLERANCE, time)
            ).fetchall()
            self._database.executemany(
                "DELETE FROM said WHERE rowid = ?", [row[:1] for row in rows]
            )
            found[name] = [typestore().deserialize_cdr(data, kind) for *_, data in rows]
            latencies += [latency for _, latency, _ in rows if name != "events"]
        events, messages = found.pop("events"), {name: own[0] for name, own in found.items() if own}
        return Said(messages, events, latencies[0]) if messages else None

    def frames_left(self) -> int:
        query = (
            "SELECT count(*) AS n FROM said WHERE name != 'events' GROUP BY name ORDER BY n DESC"
        )
        return (self._database.execute(query).fetchone() or [0])[0]

    def close(self) -> None:
        self._database.close()


def _box(box: Any) -> tuple[float, float, float, float]:
    return box.x, box.y, box.width, box.height


def _position(message: Any) -> tuple[float, ...] | None:
    at = message.position
    return (at.x, at.y, at.z) if message.has_position else None


def _contact(part: Any) -> Contact:
    if part.part not in PARTS:
        raise InputError(f"{part.part!r} is not a part")
    return Contact(
        part.part, part.probability, part.object, (part.point.x, part.point.y), _position(part)
    )


def _event(event: Any) -> Event:
    return Event(
        "end" if event.type else "begin",
        get_args(Reason)[event.reason],
        event.person_id,
        _contact(event.contact),
        seconds_of(event.header.stamp),
        seconds_of(event.duration),
    )


def _person(described: Any, mesh: Any) -> Person:
    either = described or mesh
    person = Person.blank(either.id, _box(either.box), either.score)
    if mesh:
        person = replace(person, vertex_probability=mesh.probability, vertex_object=mesh.object)
    if not described:
        return person
    contacts = list(map(_contact, described.parts))
    return replace(
        person.touching(contacts, described.unknown_parts),
        outline=np.array([(point.x, point.y) for point in described.outline]).reshape(-1, 2),
        position=_position(described),
        **(
            {"part_probability": described.part_probability}
            if len(described.part_probability) == len(PARTS)
            else {}
        ),
    )
