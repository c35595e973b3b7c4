"""A scene's contacts as its picture shows them."""

from dataclasses import dataclass

import cv2
import numpy as np

from contact_perception.body.parts import PART_ID, PARTS
from contact_perception.objects import OBJECTS, OTHER, SUPPORTING
from contact_perception.result import NO_OBJECT, Contact, ContactResult, Person, Region
from contact_training.render.rig import rig
from contact_training.render.scenes import Scene
from contact_training.render.solids import Prop
from contact_training.render.touch import touched
from contact_training.render.tracer import Shot

HALO = 0.03  # the mask covers this much around a vertex in contact
HIDDEN = 0.1  # anything else this far in front of a vertex hides it
LEAST_PIXELS = 40  # of a person, for the picture to show them
# COCO-panoptic's contiguous ids for what is not among its 80 things.
STUFF = {"door": 86, "window": 115, "ceiling": 118, "cabinet": 120, "floor": 122, "wall": 131}


@dataclass(frozen=True, eq=False)
class Subject:
    """A person whom the picture shows."""

    person: Person  # as a perfect model would report them: nothing on parts out of view
    activity: str
    vertices: np.ndarray  # in the camera's optical frame
    vertex_object: np.ndarray  # on the whole body, in view or not
    mask: np.ndarray  # the HOT mask of this person alone


@dataclass(frozen=True, eq=False)
class Truth:
    subjects: list[Subject]
    result: ContactResult
    people: np.ndarray  # each pixel's person id, or 0
    parts: np.ndarray
    classes: np.ndarray  # COCO-panoptic's


def object_of(prop: Prop) -> int:
    name = SUPPORTING if prop.name == "floor" else OTHER if prop.name in STUFF else prop.name
    return OBJECTS.index(name)


def find_truth(scene: Scene, shot: Shot) -> Truth:
    """A person's id is their place in the scene, from 1."""
    ids = (shot.person + 1).astype(np.uint8)
    shown = np.flatnonzero(np.bincount(ids.ravel())[1:] >= LEAST_PIXELS)
    painter = _Painter(scene, shot)
    subjects = [painter.subject(index) for index in shown.tolist()]
    people = [subject.person for subject in subjects]
    result = ContactResult(*scene.camera.size, people, painter.regions(people), painter.mask)
    classes = [STUFF.get(prop.name) or OBJECTS.index(prop.name) - 2 for prop in scene.props]
    return Truth(
        subjects, result, ids, shot.part, np.array(classes, np.uint8)[shot.prop] * (ids == 0)
    )


def _box(mask: np.ndarray) -> tuple[float, float, float, float]:
    x, y, width, height = map(float, cv2.boundingRect(mask.view(np.uint8)))
    return x, y, width, height


def _outline(mask: np.ndarray) -> np.ndarray:
    rings, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    ring = cv2.approxPolyDP(max(rings, key=cv2.contourArea), 0.8, closed=True)[:, 0]
    return ring.astype(np.float32) + 0.5


class _Painter:
    """No contact can be seen directly, so the mask looks through the person's own body."""

    def __init__(self, scene: Scene, shot: Shot) -> None:
        self._scene, self._shot, self._camera = scene, shot, scene.camera
        self.mask, self._owner = np.zeros((2, *shot.depth.shape), np.uint8)
        self._depth = np.full(shot.depth.shape, np.inf)

    def subject(self, index: int) -> Subject:
        act, props, parts = self._scene.people[index], self._scene.props, rig().body.parts
        objects = np.array([*map(object_of, props), NO_OBJECT], np.uint8)[touched(act, props)]
        optical = self._camera.optical(act.vertices)
        in_view = np.bincount(parts[self._seen(index, optical)], minlength=len(PARTS) + 1) > 0
        touching = in_view[parts] & (objects != NO_OBJECT)

        patches = {part: touching & (parts == part) for part in np.unique(parts[touching]).tolist()}
        mask = np.zeros_like(self.mask)
        for part in sorted(patches, key=lambda part: -optical[patches[part], 2].mean()):
            mask[self._paint(index, part, optical[patches[part]])] = part
        own = self._shot.person == index
        person = Person(
            id=index + 1,
            box=_box(own),
            score=1.0,
            outline=_outline(own),
            contacts=[self._contact(part, optical[p], objects[p]) for part, p in patches.items()],
            unknown=[part for part in PARTS if not in_view[PART_ID[part]]],
            part_probability=np.array([PART_ID[part] in patches for part in PARTS], np.float32),
            vertex_probability=touching.astype(np.float32),
            vertex_object=np.where(touching, objects, NO_OBJECT).astype(np.uint8),
            position=tuple(optical[parts == PART_ID["chest"]].mean(0).tolist()),
        )
        return Subject(person, act.name, optical.astype(np.float32), objects, mask)

    def regions(self, people: list[Person]) -> list[Region]:
        regions = []
        for person in people:
            for contact in person.contacts:
                own = (self._owner == person.id) & (self.mask == PART_ID[contact.part])
                if own.any():
                    regions.append(Region(person.id, contact.part, _box(own), float(own.sum())))
        return regions

    def _contact(self, part: int, optical: np.ndarray, objects: np.ndarray) -> Contact:
        centre, name = optical.mean(0), OBJECTS[np.bincount(objects).argmax()]
        x, y = (self._camera.pixels(centre) + 0.5).tolist()
        return Contact(PARTS[part - 1], 1.0, name, (x, y), tuple(centre.tolist()))

    def _seen(self, person: int, optical: np.ndarray) -> np.ndarray:
        pixels = self._camera.pixels(optical)
        seen = self._camera.shows(pixels)
        columns, rows = pixels[seen].round().astype(int).T
        seen[seen] = self._open(person, (rows, columns), optical[seen, 2])
        return seen

    def _open(self, person: int, at: tuple[np.ndarray, ...], depth: np.ndarray) -> np.ndarray:
        """Whether the pixels `at` show this person, or nothing that is well in front."""
        return (self._shot.person[at] == person) | (self._shot.depth[at] > depth - HIDDEN)

    def _paint(self, person: int, part: int, optical: np.ndarray) -> np.ndarray:
        """Return the patch's pixels. In the shared mask, the nearest patch wins each."""
        depth, canvas = optical[:, 2].mean(), np.zeros_like(self.mask)
        dots = self._camera.pixels(optical).round().astype(np.int32)[:, None].repeat(2, axis=1)
        width = round(2 * HALO * self._camera.focal / max(depth, 0.3))
        region = cv2.polylines(canvas, list(dots), False, [1], max(2, width)) > 0
        region[region] = self._open(person, region.nonzero(), depth)
        won = region & (depth < self._depth)
        self.mask[won], self._owner[won], self._depth[won] = part, person + 1, depth
        return region
