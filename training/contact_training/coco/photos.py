"""Read COCO's annotations and join the contact labels to their people."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from contact_perception import boxes
from contact_perception.errors import InputError
from contact_perception.evaluation.parts import Label
from contact_perception.files import json_lines
from contact_perception.models.pihot.priors import Priors
from contact_perception.objects import OBJECTS
from contact_perception.sources.pictures import read_picture

SHIPPED_LABELS = Path(__file__).parent / "labels"
POSTURES = (
    "stand", "sit", "ride", "lie_back", "lie_front", "lie_side", "kneel", "air", "other", "unknown",
)  # fmt: skip
PHOTOS_PER_EMPTY_ONE = 9
RASTER = (96, 96)

Json = dict[str, Any]


@dataclass(frozen=True)
class Raster:
    """A person's exact masks, kept small."""

    window: np.ndarray  # left, top, right, bottom in pixels
    contact: np.ndarray  # HOT's part ids
    outline: np.ndarray

    @classmethod
    def around(cls, box: np.ndarray, contact: np.ndarray, outline: np.ndarray) -> "Raster":
        window = boxes.crop_window(box, (contact.shape[1], contact.shape[0]))
        left, top, right, bottom = window
        crops = (mask[top:bottom, left:right].astype(np.uint8) for mask in (contact, outline))
        how = cv2.INTER_NEAREST_EXACT
        return cls(window, *(cv2.resize(crop, RASTER, interpolation=how) for crop in crops))

    def at(self, pixels: np.ndarray) -> list[np.ndarray]:
        """Both masks at the photo's pixels (H, W, 2)."""
        low, high = self.window.reshape(2, 2)
        x, y = ((pixels - low) / (high - low) * RASTER - 0.5).astype(np.float32).transpose(2, 0, 1)
        return [cv2.remap(mask, x, y, cv2.INTER_NEAREST) for mask in (self.contact, self.outline)]


@dataclass
class Human:
    box: np.ndarray  # left, top, right, bottom in pixels
    keypoints: np.ndarray  # (17, 2) in COCO's order; NaN where not annotated
    outline: list[np.ndarray]  # polygons, each (n, 2)
    label: Label | None = None
    # Where a posed body gives them exactly: `limbs.capsules`, and the vertices in contact.
    capsules: tuple[np.ndarray, np.ndarray] | None = None
    vertices: np.ndarray | None = None
    raster: Raster | None = None


@dataclass
class Photo:
    path: Path
    width: int
    height: int
    humans: list[Human] = field(default_factory=list)
    crowds: list[np.ndarray] = field(default_factory=list)
    things: list[tuple[str, np.ndarray]] = field(default_factory=list)  # class and box
    priors: Callable[[], Priors] | None = None  # reads PIHOT's cues, where the photo has them
    read: Callable[[], np.ndarray] | None = None  # in place of `read_picture`
    rendered: bool = False

    def picture(self) -> np.ndarray:
        return self.read() if self.read else read_picture(self.path)

    def truth(self) -> tuple[np.ndarray, list[Label | None]]:
        """Everyone's box and label."""
        corners = np.array([human.box for human in self.humans]).reshape(-1, 4)
        return corners, [human.label for human in self.humans]


def load_split(root: Path, split: str) -> list[Photo]:
    """Read `train` or `val` from `SPLIT.json` beside `SPLIT/`, or from COCO's official files."""
    own_labels = root / f"contact_{split}.jsonl"
    label_file = own_labels if own_labels.exists() else SHIPPED_LABELS / own_labels.name
    labels = _read_labels(label_file)
    own, official = root / f"{split}.json", root / "annotations"
    if not own.exists() and not official.is_dir():
        raise InputError(f"{root} holds neither {split}.json nor COCO's annotations/ folder")
    try:
        if own.exists():
            photos = _read_photos(_read_json(own), root / split)
        else:
            photos = _official_photos(root, split, set(labels))
    except (KeyError, TypeError, ValueError) as error:
        source = own if own.exists() else official
        raise InputError(f"{source} is not in COCO's format: {error!r}") from error

    for image_id, entries in labels.items():
        if image_id not in photos:
            raise InputError(f"{label_file} labels image {image_id}, which {root} does not list")
        humans = photos[image_id].humans
        pairs = boxes.match(np.array([box for box, _ in entries]), photos[image_id].truth()[0])
        if len(pairs) < len(entries):
            raise InputError(f"{label_file}: a label of image {image_id} overlaps no person's box")
        for entry, human in pairs.items():
            humans[human].label = entries[entry][1]
    for photo in photos.values():
        if not photo.path.is_file():
            raise InputError(f"{photo.path} is missing")
    return list(photos.values())


def _read_json(path: Path) -> Json:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {error}") from error


def parse_label(place: str, row: Json) -> tuple[np.ndarray, Label]:
    try:
        label = Label(row["posture"], dict(row["contact"]), frozenset(row["unknown"]))
        box = boxes.from_xywh(np.asarray_chkfinite(row["bbox"], float).reshape(4))
        strangers = label.strangers() | {label.posture} - set(POSTURES)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{place} is not a contact label: {error!r}") from error
    if strangers:
        raise InputError(f"{place}: unknown part, object or posture {strangers}")
    return box, label


def _read_labels(path: Path) -> dict[int, list[tuple[np.ndarray, Label]]]:
    labels = defaultdict(list)
    for place, row in json_lines(path):
        if not (number := str(row.get("image_id"))).isdecimal():
            raise InputError(f"{place}: image_id must be a whole number, not {number}")
        labels[int(number)].append(parse_label(place, row))
    if not labels:
        raise InputError(f"{path} holds no labels")
    return labels


def _read_photos(coco: Json, folder: Path) -> dict[int, Photo]:
    names = {entry["id"]: entry["name"].replace(" ", "_") for entry in coco["categories"]}
    photos = {
        image["id"]: Photo(folder / image["file_name"], image["width"], image["height"])
        for image in coco["images"]
    }
    for annotation in coco["annotations"]:
        photo, name = photos[annotation["image_id"]], names[annotation["category_id"]]
        box = boxes.from_xywh(np.array(annotation["bbox"], float))
        photo.things.append((name if name in OBJECTS else "other", box))
        if name == "person" and annotation.get("iscrowd"):
            photo.crowds.append(box)
        elif name == "person":
            points = np.array(annotation.get("keypoints") or [0] * 51, float).reshape(17, 3)
            outline = [np.reshape(ring, (-1, 2)) for ring in annotation.get("segmentation") or []]
            keypoints = np.where(points[:, 2:] > 0, points[:, :2], np.nan)
            photo.humans.append(Human(box, keypoints, outline))
    return photos


def _official_photos(root: Path, split: str, labelled: set[int]) -> dict[int, Photo]:
    """The labelled photos, wherever COCO put them, and a share of photos with nobody in them."""
    chosen: dict[int, Photo] = {}
    empty: dict[int, Photo] = {}
    for subset in ("train2017", "val2017"):
        coco = _read_json(root / "annotations" / f"instances_{subset}.json")
        poses = _read_json(root / "annotations" / f"person_keypoints_{subset}.json")
        keypoints = {entry["id"]: entry["keypoints"] for entry in poses["annotations"]}
        for annotation in coco["annotations"]:
            annotation["keypoints"] = keypoints.get(annotation["id"])
        for image_id, photo in _read_photos(coco, root / subset).items():
            if image_id in labelled:
                chosen[image_id] = photo
            elif subset == f"{split}2017" and not photo.humans and not photo.crowds:
                empty[image_id] = photo
    return chosen | {i: empty[i] for i in sorted(empty)[: len(chosen) // PHOTOS_PER_EMPTY_ONE]}
