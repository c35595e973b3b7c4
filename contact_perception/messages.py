"""Results as ROS messages, for rclpy and for bags alike. Imports no ROS."""

import struct
from collections.abc import Callable
from typing import Any, get_args

import numpy as np

from contact_perception.body.parts import PART_ID, PARTS
from contact_perception.result import (
    Box,
    Contact,
    ContactResult,
    Event,
    ModelInfo,
    Person,
    Position,
    Reason,
)

FORMAT_VERSION = 1  # ModelInfo's
ENCODINGS = {("uint8", 3): "rgb8", ("uint8", 2): "mono8", ("uint16", 2): "16UC1"}


def seconds_of(stamp: Any) -> float:
    return stamp.sec + stamp.nanosec / 1e9


def nanoseconds_of(stamp: Any) -> int:
    return stamp.sec * 10**9 + stamp.nanosec


def serialized_time(data: bytes) -> float:
    """The stamp of a CDR message that starts with a header, without unpacking the rest."""
    seconds, nanoseconds = struct.unpack_from("<iI" if data[1] & 1 else ">iI", data, 4)
    return seconds + nanoseconds / 1e9


class Messages:
    """`make("package/Type", **fields)` builds one message; arrays reach it as NumPy's."""

    def __init__(self, make: Callable[..., Any]) -> None:
        self.make = make

    def image(self, header: Any, pixels: np.ndarray) -> Any:
        return self.make(
            "sensor_msgs/Image",
            header=header,
            height=pixels.shape[0],
            width=pixels.shape[1],
            encoding=ENCODINGS[pixels.dtype.name, pixels.ndim],
            is_bigendian=0,
            step=pixels[0].nbytes,
            data=pixels.ravel().view(np.uint8),
        )

    def semantics(self, header: Any, result: ContactResult) -> Any:
        people = [
            self.make(
                "contact_msgs/SemanticContact",
                **self._identity(person),
                parts=[self._part_contact(contact) for contact in person.contacts],
                unknown_parts=person.unknown,
                part_probability=np.asarray(person.part_probability, np.float32),
                outline=[self._point(*point) for point in person.outline.tolist()],
                **self._position(person.position),
            )
            for person in result.people
        ]
        size = {"image_width": result.width, "image_height": result.height}
        return self.make("contact_msgs/SemanticContactArray", header=header, people=people, **size)

    def vertices(self, header: Any, result: ContactResult, body: str) -> Any:
        people = [
            self.make(
                "contact_msgs/VertexContact",
                **self._identity(person),
                probability=np.asarray(person.vertex_probability, np.float32),
                object=person.vertex_object,
            )
            for person in result.people
        ]
        return self.make("contact_msgs/VertexContactArray", header=header, body=body, people=people)

    def hot_mask(self, header: Any, result: ContactResult) -> Any:
        regions = [
            self.make(
                "contact_msgs/HotRegion",
                person_id=region.person_id,
                part_id=PART_ID[region.part],
                part=region.part,
                box=self._box(region.box),
                area=region.area,
            )
            for region in result.regions
        ]
        mask = self.image(header, result.mask)
        return self.make("contact_msgs/HotMask", header=header, mask=mask, regions=regions)

    def event(self, header: Any, event: Event) -> Any:
        seconds, rest = divmod(round(event.duration * 1e6) * 1000, 10**9)
        return self.make(
            "contact_msgs/ContactEvent",
            header=header,
            type=("begin", "end").index(event.type),
            reason=get_args(Reason).index(event.reason),
            person_id=event.person_id,
            contact=self._part_contact(event.contact),
            duration=self.make("builtin_interfaces/Duration", sec=seconds, nanosec=rest),
        )

    def info(self, info: ModelInfo) -> Any:
        return self.make(
            "contact_msgs/ModelInfo",
            format_version=FORMAT_VERSION,
            model=info.model,
            weights=info.weights,
            weights_sha256=info.weights_sha256,
            device=info.device,
            backend=info.backend,
            body=info.body.name,
            vertex_count=len(info.body.parts),
            vertex_part=info.body.parts,
            part_names=list(PARTS),
            object_names=list(info.objects),
            person_threshold=float(info.thresholds.person),
            contact_threshold=float(info.thresholds.contact),
        )

    def _identity(self, person: Person) -> dict[str, Any]:
        """The fields that agree across topics."""
        return {"id": person.id, "box": self._box(person.box), "score": person.score}

    def _part_contact(self, contact: Contact) -> Any:
        return self.make(
            "contact_msgs/PartContact",
            part_id=PART_ID[contact.part],
            part=contact.part,
            object=contact.object,
            probability=contact.probability,
            point=self._point(*contact.point),
            **self._position(contact.position),
        )

    def _box(self, box: Box) -> Any:
        return self.make("contact_msgs/Box", x=box[0], y=box[1], width=box[2], height=box[3])

    def _point(self, x: float, y: float) -> Any:
        return self.make("contact_msgs/ImagePoint", x=x, y=y)

    def _position(self, position: Position | None) -> dict[str, Any]:
        x, y, z = position or (0.0, 0.0, 0.0)
        point = self.make("geometry_msgs/Point", x=x, y=y, z=z)
        return {"has_position": position is not None, "position": point}
