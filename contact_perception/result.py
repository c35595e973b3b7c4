"""What the pipeline says about a frame. Image coordinates are pixels of that frame."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from contact_perception.body.mesh import Body
from contact_perception.models.sighting import Thresholds

NO_OBJECT = 255

Box = tuple[float, float, float, float]  # x, y, width, height
Position = tuple[float, ...]  # x, y, z: metres in the camera's optical frame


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


@dataclass(frozen=True)
class Region:
    """The pixels of the mask that belong to one contact."""

    person_id: int
    part: str
    box: Box
    area: float  # square pixels


@dataclass(frozen=True, eq=False)
class ContactResult:
    width: int
    height: int
    people: list[Person]
    regions: list[Region]
    coarse_mask: np.ndarray  # `mask`, at a size whose cost does not grow with the camera's

    @cached_property
    def mask(self) -> np.ndarray:
        """(height, width) uint8 HOT part ids; 0 is no contact."""
        size = (self.width, self.height)
        return cv2.resize(self.coarse_mask, size, interpolation=cv2.INTER_NEAREST_EXACT)
