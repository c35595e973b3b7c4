"""Every score that a frame's truth allows, by the metric code that training uses."""

import math
from array import array
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from contact_perception import boxes
from contact_perception.bags.results import Said
from contact_perception.evaluation.labels import label_of
from contact_perception.evaluation.masks import MaskScores
from contact_perception.evaluation.parts import PartScores, corners
from contact_perception.evaluation.vertices import VertexScores, by_object, overlap
from contact_perception.positions import Depth
from contact_perception.result import NO_OBJECT, ContactResult, Person

HIDDEN = 0.1  # metres from the surface that the camera sees, beyond which a contact is not visible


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
        self._errors = {"": array("f"), "visible_": array("f")}  # of positions, in centimetres
        self._scored: set[str] = set()
        self.notes: dict[str, None] = {}

    def update(
        self, said: ContactResult, truth: Said, offered: Collection[str], depth: Depth | None
    ) -> tuple[float, ContactResult]:
        """Returns how bad the frame is, and its truth as a result.

        Badness is wrong parts and people, plus each other F1's shortfall.
        """
        true, badness = truth.result((said.height, said.width)), 0.0
        true_boxes = corners(true.people)
        both = set(offered) & set(truth.messages)
        pairs = (
            {0: 0} if self._damon and said.people else boxes.match(true_boxes, corners(said.people))
        )
        if "semantics" in both:
            self._scored.add("parts")
            badness += self.parts.update(true_boxes, list(map(label_of, true.people)), said.people)
            for i, j in pairs.items():
                self._add_positions(
                    said.people[j], true.people[i], depth, (said.width, said.height)
                )
        if "hot_mask" in both:
            self._scored.add("mask")
            badness += self._masks.update(said.mask, true.coarse_mask, truth.pixels("people"))
        for index, person in enumerate(true.people) if "vertices" in both else ():
            layers = [mesh for mesh in truth.messages["vertices"].people if mesh.id == person.id]
            if layers:
                badness += self._add_vertices(
                    said.people[pairs[index]] if index in pairs else None, person, layers
                )
        return badness, true

    def compute(self) -> dict[str, dict[str, float]]:
        kinds: dict[str, Any] = {
            "parts": self.parts,
            "vertices": self._vertices,
            "mask": self._masks,
        }
        scores = {name: kind.compute() for name, kind in kinds.items() if name in self._scored}
        for which, errors in self._errors.items():
            if errors:
                figures = [*np.quantile(errors, [0.5, 0.9]).tolist(), len(errors)]
                names = (which + name for name in ("median_error_cm", "p90_error_cm", "contacts"))
                scores.setdefault("positions", {}).update(zip(names, figures, strict=True))
        return scores

    def _add_positions(
        self, said: Person, true: Person, depth: Depth | None, size: tuple[int, int]
    ) -> None:
        truths = {contact.part: contact for contact in true.contacts}
        for contact in said.contacts:
            if contact.position and (own := truths.get(contact.part)) and own.position:
                error = 100 * math.dist(contact.position, own.position)
                self._errors[""].append(error)
                surface = depth.metres(np.divide([own.point], size))[0] if depth else np.nan
                if abs(surface - own.position[2]) <= HIDDEN:
                    self._errors["visible_"].append(error)

    def _add_vertices(self, said: Person | None, true: Person, layers: list[Any]) -> float:
        """A vertex that touches several things has one of them in each of the `layers`.

        One with a score of 0 only names its objects, as some of DAMON's labels do.
        """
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
            for name, own in by_object(layer.object, self._true_objects).items():
                own = own if layer.score else own[:0]
                named[name] = np.union1d(named.get(name, own), own)
        self._vertices.update_objects(by_object(objects, self._objects), named, len(contact))
        return 1 - overlap(touching, contact)["f1"]
