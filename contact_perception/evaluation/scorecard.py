"""Every score that a frame's truth allows, by the metric code that training uses."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from contact_perception import boxes
from contact_perception.bags.results import Said
from contact_perception.evaluation.labels import label_of
from contact_perception.evaluation.masks import MaskScores
from contact_perception.evaluation.parts import PartScores
from contact_perception.evaluation.vertices import VertexScores, by_object, overlap
from contact_perception.result import NO_OBJECT, ContactResult, Person

OUTPUTS = ("semantics", "vertices", "hot_mask")


class Scorecard:
    def __init__(
        self, objects: Sequence[str], true_objects: Sequence[str], distances: np.ndarray | None
    ) -> None:
        """With geodesic `distances`, vertices are scored by DAMON's protocol."""
        self.parts, self._masks, self._vertices = (
            PartScores(),
            MaskScores(),
            VertexScores(distances),
        )
        self._objects, self._true_objects, self._damon = (
            objects,
            true_objects,
            distances is not None,
        )
        self._errors: list[float] = []  # of positions, in metres
        self._scored: set[str] = set()
        self.notes: dict[str, None] = {}

    def update(self, said: ContactResult, truth: Said, offered: Collection[str] = OUTPUTS) -> float:
        """Returns how bad the frame is: wrong parts and people, plus each other F1's shortfall."""
        true, badness = truth.result((said.height, said.width)), 0.0
        both = set(offered) & set(truth.messages)
        pairs = (
            {0: 0} if self._damon and said.people else boxes.match(_corners(true), _corners(said))
        )
        if "semantics" in both:
            self._scored.add("parts")
            badness += self.parts.update(
                _corners(true), list(map(label_of, true.people)), said.people
            )
            for i, j in pairs.items():
                self._add_positions(said.people[j], true.people[i])
        if "hot_mask" in both:
            self._scored.add("mask")
            badness += self._masks.update(said.mask, true.coarse_mask, truth.pixels("people"))
        for index, person in enumerate(true.people) if "vertices" in both else ():
            layers = [
                mesh.object for mesh in truth.messages["vertices"].people if mesh.id == person.id
            ]
            if layers:
                badness += self._add_vertices(
                    said.people[pairs[index]] if index in pairs else None, person, layers
                )
        return badness

    def compute(self) -> dict[str, dict[str, float]]:
        kinds: dict[str, Any] = {
            "parts": self.parts,
            "vertices": self._vertices,
            "mask": self._masks,
        }
        scores = {name: kind.compute() for name, kind in kinds.items() if name in self._scored}
        if self._errors:
            median, worst = 100 * np.quantile(self._errors, [0.5, 0.9])
            scores["positions"] = {
                "median_error_cm": median,
                "p90_error_cm": worst,
                "contacts": len(self._errors),
            }
        return scores

    def _add_positions(self, said: Person, true: Person) -> None:
        places = {contact.part: contact.position for contact in true.contacts}
        for contact in said.contacts:
            if contact.position and (place := places.get(contact.part)):
                self._errors.append(float(np.linalg.norm(np.subtract(contact.position, place))))

    def _add_vertices(self, said: Person | None, true: Person, layers: list[np.ndarray]) -> float:
        """A vertex that touches several things has one of them in each of the `layers`."""
        contact = true.vertex_probability >= 0.5
        objects = said.vertex_object if said else np.full(len(contact), NO_OBJECT)
        if len(objects) != len(contact):
            self.notes[
                f"vertices are not scored: the truth has {len(contact)}, the model {len(objects)}"
            ] = None
            return 0
        touching = objects != NO_OBJECT
        if not (self._damon or contact.any() or touching.any()):
            return 0  # the protocol would give this right answer an F1 of 0
        self._scored.add("vertices")
        self._vertices.update(touching, contact)
        named: dict[str, np.ndarray] = {}
        for layer in layers:
            for name, own in by_object(layer, self._true_objects).items():
                named[name] = np.union1d(named.get(name, own), own)
        self._vertices.update_objects(by_object(objects, self._objects), named, len(contact))
        return 1 - overlap(touching, contact)["f1"]


def _corners(result: ContactResult) -> np.ndarray:
    return boxes.from_xywh(np.array([person.box for person in result.people]).reshape(-1, 4))
