"""Rendered scenes as photos for the onboard model, with every target exact."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from tqdm import tqdm

from contact_perception import boxes
from contact_perception.body.mesh import ANNY, Body
from contact_perception.body.parts import PARTS
from contact_perception.errors import InputError
from contact_perception.objects import OBJECTS
from contact_perception.result import NO_OBJECT
from contact_training.coco.photos import Human, Photo
from contact_training.hot.release import Entry, Hot, read_labels
from contact_training.hot.rendered import true_priors
from contact_training.onboard.masked import masked_human

HALO = np.ones((15, 15), np.uint8)  # a contact's pixels reach a little beyond its person
LEAST_THING = 30  # pixels


def load_scenes(folder: Path) -> list[Photo]:
    """The training split of what `contact-train render` wrote."""
    if not (folder / "scenes").is_dir():
        raise InputError(f"recipe.rendered: {folder} is not from `contact-train render`")
    entries, body = Hot(folder, "full")["train"], Body.load(ANNY)
    return [_photo(entry, folder, body) for entry in tqdm(entries, "Reading scenes", disable=None)]


def _photo(entry: Entry, folder: Path, body: Body) -> Photo:
    contact, parts = read_labels(entry.annotation), read_labels(entry.segments)
    people, classes = (np.asarray(Image.open(entry.sibling(name))) for name in ("people", "scene"))
    owner = np.where(people, people, cv2.dilate(people, HALO))
    humans: list[Human] = []
    with np.load(folder / "scenes" / f"{entry.image.stem}.npz") as record:
        for number, box, objects in zip(record["id"], record["box"], record["object"], strict=True):
            touching, own = objects != NO_OBJECT, owner == number
            things = {
                PARTS[part - 1]: OBJECTS[
                    np.bincount(objects[touching & (body.parts == part)]).argmax()
                ]
                for part in np.unique(body.parts[touching])
            }
            humans.append(masked_human(boxes.from_xywh(box), parts * own, contact * own, things))
            humans[-1].vertices = touching
    things_in_view = [("person", human.box) for human in humans] + _things(classes)
    height, width = contact.shape
    return Photo(
        entry.image,
        width,
        height,
        humans,
        [],
        things_in_view,
        partial(true_priors, entry),
        rendered=True,
    )


def _things(classes: np.ndarray) -> list[tuple[str, np.ndarray]]:
    """A box for each patch of one of COCO's 80 classes, but people."""
    found = []
    for index in np.flatnonzero(np.bincount(classes.ravel())[1:80]) + 1:
        patches = cv2.connectedComponentsWithStats((classes == index).view(np.uint8))[2][1:]
        found += [
            (OBJECTS[index + 2], boxes.from_xywh(p[:4])) for p in patches if p[4] >= LEAST_THING
        ]
    return found
