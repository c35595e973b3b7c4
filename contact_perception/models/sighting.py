"""What a model says about one person, before any threshold."""

from dataclasses import dataclass, replace

import numpy as np

from contact_perception.errors import InputError


@dataclass(frozen=True)
class Thresholds:
    """The least probability at which a person, a contact and a part in view are reported."""

    person: float = 0.5
    contact: float = 0.5
    in_view: float = 0.5

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value <= 1:
                raise InputError(f"the {name} threshold must be above 0 and at most 1, not {value}")


@dataclass(frozen=True, eq=False)
class Sighting:
    """Boxes are left, top, right, bottom, as fractions of the frame."""

    box: np.ndarray
    score: float
    vertex_probability: np.ndarray  # (V,)
    vertex_object: np.ndarray  # (V,) what each vertex would be touching
    in_view: np.ndarray  # (17,) probability
    region: np.ndarray  # the box that the two maps cover; may reach beyond the frame
    outline: np.ndarray  # (h, w) probability of being this person
    where: np.ndarray  # (17, h, w) evidence of each part's contact, at any scale

    def at_vertices(self, indices: np.ndarray) -> "Sighting":
        probability, objects = self.vertex_probability[indices], self.vertex_object[indices]
        return replace(self, vertex_probability=probability, vertex_object=objects)
