"""Pack a split of DAMON, HOT or the COCO photos into a bag with its truth."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from tqdm import tqdm

from contact_perception.bags.types import header, messages
from contact_perception.bags.writer import new_bag
from contact_perception.body.mesh import ANNY, Body
from contact_perception.evaluation.labels import truth_message
from contact_perception.files import atomic, require_unused
from contact_perception.models.sighting import Thresholds
from contact_perception.objects import OBJECTS
from contact_perception.result import NO_OBJECT, ContactResult, ModelInfo, Person
from contact_perception.sources.pictures import decode_picture, read_picture
from contact_training.coco.photos import load_split
from contact_training.damon import release as damon
from contact_training.damon.posing import can_pose, posed_vertices, project
from contact_training.hot import release as hot

PERIOD = 500_000_000  # nanoseconds from one photo to the next
Item = tuple[bytes, dict[str, Any]]  # a picture's file, and its truth by topic
UNSTAMPED = header(0, "")


def pack(data: Path, split: str, out: Path, subset: hot.Subset, body_file: str) -> None:
    require_unused(out)
    body = Body.load(ANNY)
    if root := damon.find_root(data):
        body = damon.release_body(root, body_file)
        kind, items = "damon", _damon(root, split, body, body_file)
    elif hot.find_root(data):
        kind, items = "hot", _hot(hot.Hot(data, subset)[split])
    else:
        kind, items = "coco", _coco(data, "train" if split == "train" else "val")
    info = messages.info(ModelInfo(f"truth/{kind}", body, OBJECTS, Thresholds()))
    with atomic(out) as draft, new_bag(draft) as bag:
        bag.write("/truth/info", PERIOD, info, latched=True)
        for index, (picture, truth) in enumerate(tqdm(items, unit="photo", disable=None), start=1):
            stamped = header(index * PERIOD, "camera_optical_frame")
            image = messages.make(
                "sensor_msgs/CompressedImage",
                header=stamped,
                format="png" if picture[1:4] == b"PNG" else "jpeg",
                data=np.frombuffer(picture, np.uint8),
            )
            bag.write("/camera/image_raw/compressed", index * PERIOD, image)
            for name, message in truth.items():
                bag.write(f"/truth/{name}", index * PERIOD, replace(message, header=stamped))


def _coco(data: Path, split: str) -> Iterator[Item]:
    for photo in load_split(data, split):
        people = [(np.r_[h.box[:2], h.box[2:] - h.box[:2]], h.label) for h in photo.humans]
        truth = truth_message(UNSTAMPED, (photo.width, photo.height), people)
        yield photo.path.read_bytes(), {"semantics": truth}


def _hot(entries: list[hot.Entry]) -> Iterator[Item]:
    for entry in entries:
        picture, mask = entry.image.read_bytes(), hot.read_labels(entry.annotation)
        if decode_picture(picture).shape[:2] != mask.shape:  # it must not be turned by its tag
            picture = cv2.imencode(".png", entry.picture()[..., ::-1])[1].tobytes()
        result = ContactResult(mask.shape[1], mask.shape[0], [], [], mask)
        people = (hot.read_labels(entry.segments) > 0).view(np.uint8)
        yield (
            picture,
            {
                "hot_mask": messages.hot_mask(UNSTAMPED, result),
                "people": messages.image(UNSTAMPED, people),
            },
        )


def _damon(root: Path, split: str, body: Body, body_file: str) -> Iterator[Item]:
    rows = damon.read_rows(root, "damon", "test" if split == "test" else "train", len(body.parts))
    for row in rows if split == "test" else damon.split_off_validation(rows)[split == "validation"]:
        height, width = read_picture(row.image).shape[:2]
        box = np.array([0, 0, width, height])
        if can_pose(row, body_file):
            box = project(row, posed_vertices(row, body_file), (width, height))[1]
        left, top, right, bottom = box.tolist()
        person = Person.blank(1, (left, top, right - left, bottom - top), 1.0)
        people = [
            replace(person, vertex_probability=row.contact, vertex_object=layer)
            for layer in _layers(row)
        ]
        # RHOBIN also counts an object that is named with no vertices: it gets a score of 0.
        for name in (name for name, indices in (row.by_object or {}).items() if not len(indices)):
            everywhere = np.full(len(row.contact), OBJECTS.index(name), np.uint8)
            people.append(replace(people[0], score=0.0, vertex_object=everywhere))
        result = ContactResult(width, height, people, [], np.zeros((1, 1), np.uint8))
        yield row.image.read_bytes(), {"vertices": messages.vertices(UNSTAMPED, result, body.name)}


def _layers(row: damon.Row) -> list[np.ndarray]:
    """A message has one object a vertex, so objects that overlap repeat the person."""
    layers = [np.full(len(row.contact), NO_OBJECT, np.uint8)]
    for name, indices in (row.by_object or {}).items():
        if (layers[-1][indices] != NO_OBJECT).any():
            layers.append(np.full_like(layers[0], NO_OBJECT))
        layers[-1][indices] = OBJECTS.index(name)
    return layers
