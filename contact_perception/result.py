"""What the pipeline says about a frame. Image coordinates are pixels of that frame."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import cv2
import numpy as np

from contact_perception.body.mesh import Body
from contact_perception.body.parts import PARTS
from contact_perception.models.sighting import Thresholds

NO_OBJECT = 255

Box = tuple[float, float, float, float]  # x, y, width, height
Position = tuple[float, ...]  # x, y, z: metres in the camera's optical frame
Reason = Literal["observed", "out_of_view", "person_left", "interrupted"]  # as in ContactEvent


@dataclass(frozen=True)
class ModelInfo:
    """What produced some results, and the tables that explain them."""

    model: str
    body: Body
    objects: tuple[str, ...]
    thresholds: Thresholds
    weights: str = ""
    weights_sha256: str = ""
    device: str = ""
    backend: str = ""


@dataclass(frozen=True)
class Contact:
    part: str
    probability: float  # that of the part's likeliest vertex
    object: str
    point: tuple[float, float]  # x, y
    position: Position | None = None


@dataclass(frozen=True, eq=False)
class Person:
    id: int
    box: Box
    score: float
    outline: np.ndarray  # (n, 2) x, y around the largest visible piece; may be empty
    contacts: list[Contact]
    unknown: list[str]  # parts that are cut off or hidden, and so never in `contacts`
    part_probability: np.ndarray  # (17,) in the order of PARTS; 0 for unknown parts
    vertex_probability: np.ndarray  # (V,) float32; 0 on unknown parts
    vertex_object: np.ndarray  # (V,) uint8 index into the model's objects; NO_OBJECT if free
    position: Position | None = None

    @classmethod
    def blank(cls, id: int, box: Box, score: float) -> "Person":
        """Someone of whom only the box is known."""
        parts, vertices = np.zeros(len(PARTS), np.float32), np.zeros(0, np.float32)
        return cls(
            id, box, score, np.zeros((0, 2)), [], [], parts, vertices, vertices.astype(np.uint8)
        )

    def touching(self, contacts: list[Contact], unknown: list[str]) -> "Person":
        said = {contact.part: contact.probability for contact in contacts}
        probability = np.array([said.get(part, 0) for part in PARTS], np.float32)
        return replace(self, contacts=contacts, unknown=unknown, part_probability=probability)


@dataclass(frozen=True)
class Region:
    """The pixels of the mask that belong to one contact."""

    person_id: int
    part: str
    box: Box
    area: float  # square pixels


@dataclass(frozen=True)
class Event:
    type: Literal["begin", "end"]
    reason: Reason
    person_id: int
    contact: Contact  # for an end, as it was last seen
    time: float  # seconds, of the frame that decided it, or else of the last frame
    duration: float  # seconds since the begin


@dataclass(frozen=True, eq=False)
class ContactResult:
    width: int
    height: int
    people: list[Person]
    regions: list[Region]
    coarse_mask: np.ndarray  # `mask`, at a size whose cost does not grow with the camera's
    events: list[Event] = field(default_factory=list)  # only from a `Tracker`

    @cached_property
    def mask(self) -> np.ndarray:
        """(height, width) uint8 HOT part ids; 0 is no contact."""
        size = (self.width, self.height)
        return cv2.resize(self.coarse_mask, size, interpolation=cv2.INTER_NEAREST_EXACT)
