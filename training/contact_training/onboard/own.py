"""The onboard model on a user's own pictures, which have part labels and nothing else."""

import json
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from lightning import Callback
from torch.utils.data import DataLoader
from tqdm import tqdm

from contact_perception import boxes
from contact_perception.errors import InputError
from contact_perception.evaluation.parts import corners
from contact_perception.files import json_lines
from contact_perception.pipeline import Pipeline
from contact_perception.sources.pictures import read_picture
from contact_training.coco.photos import Human, Photo, parse_label
from contact_training.onboard.data import OnboardData, one_by_one

LABELS = "contact.jsonl"
HELD_OUT = 5  # one picture in so many


class OnboardOnOwn(OnboardData):
    @cached_property
    def _splits(self) -> tuple[list[Photo], list[Photo]]:
        """The last by name are held out together, because neighbours in a video are near copies."""
        labels, detector = read_own_labels(self._data), Pipeline()
        photos = [
            _photo(self._data / name, labels[name], detector)
            for name in tqdm(sorted(labels), "Finding people", disable=None)
        ]
        held = len(photos) // HELD_OUT
        return photos[:-held], photos[-held:]

    @cached_property
    def _train(self) -> list[Photo]:
        return self._splits[0]

    def validation(self) -> tuple[DataLoader[Any], list[Callback]]:
        return one_by_one(self._splits[1]), []


def read_own_labels(folder: Path) -> dict[str, list[Human]]:
    """The people of each picture. A line without a box says that there are none."""
    people: dict[str, list[Human]] = defaultdict(list)
    for place, row in json_lines(folder / LABELS):
        name = row.get("image_id")
        if not isinstance(name, str) or not (folder / name).is_file():
            raise InputError(f"{place}: image_id {json.dumps(name)} is no file in {folder}")
        own = people[name]
        if set(row) & {"bbox", "contact"}:
            box, label = parse_label(place, {"posture": "unknown", "unknown": []} | row)
            own.append(Human(box, np.full((17, 2), np.nan), [], label))
    if len(people) < HELD_OUT:
        raise InputError(f"{folder / LABELS} labels {len(people)} pictures; it takes {HELD_OUT}")
    return people


def _photo(path: Path, humans: list[Human], detector: Pipeline) -> Photo:
    """Bystanders have no labels, and the model must not learn to overlook them."""
    rgb = read_picture(path)
    height, width = rgb.shape[:2]
    labelled = np.array([human.box for human in humans]).reshape(-1, 4)
    if (
        boxes.area(labelled.clip(0, [width, height] * 2)) < np.maximum(boxes.area(labelled) / 2, 16)
    ).any():
        raise InputError(
            f"{path}: a bbox is not x, y, width and height in its {width}x{height} pixels"
        )
    found = corners(detector(rgb).people if humans else [])
    others = np.delete(found, list(boxes.match(labelled, found, 0.3).values()), axis=0)
    return Photo(
        path, width, height, humans + [Human(box, np.full((17, 2), np.nan), []) for box in others]
    )
