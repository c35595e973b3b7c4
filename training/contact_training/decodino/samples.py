"""A row's picture and its targets."""

from typing import Any

import numpy as np
from torch.utils.data import Dataset

from contact_perception.body.mesh import Body
from contact_perception.errors import InputError
from contact_perception.models.preprocess import stretch
from contact_perception.sources.pictures import read_picture
from contact_training.damon.posing import can_pose, posed_vertices
from contact_training.damon.release import Row, read_labels
from contact_training.damon.scoring import object_cells
from contact_training.decodino.anchors import anchor_shares
from contact_training.decodino.augment import augment
from contact_training.decodino.captions import captions
from contact_training.decodino.losses import IGNORE
from contact_training.decodino.settings import DecoDinoSettings

# Each mask's loss, its key in the release, and its classes.
MASKS = {"scene": ("scene_seg", 133), "part": ("part_seg", 25)}
Key = tuple[int, int]  # the row, and the seed of its augmentation


def teaches(row: Row, loss: str, body_file: str) -> bool:
    """Whether the row has what this optional loss needs."""
    if loss == "anchoring":
        return "polygon_2d_contact" in row.files and can_pose(row, body_file)
    return row.by_object is not None if loss == "semantic" else MASKS[loss][0] in row.files


class Samples(Dataset[dict[str, Any]]):
    """A plain index gives the picture as it is; a `Key` augments it and adds the targets."""

    def __init__(self, rows: list[Row], settings: DecoDinoSettings, body: Body) -> None:
        self._rows, self._settings, self._body = rows, settings, body
        source = settings.network.captioner
        self._captions = captions(source, [r.image for r in rows]) if source else [""] * len(rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, key: int | Key) -> dict[str, Any]:
        index, settings = key if isinstance(key, int) else key[0], self._settings
        row = self._rows[index]
        picture = read_picture(row.image)
        rgb = stretch(picture, settings.network.input_size)
        sample = {"row": index, "caption": self._captions[index], "rgb": rgb}
        if isinstance(key, int):
            return sample
        sample["rgb"] = augment(rgb, np.random.default_rng(key), settings.augment).copy()
        sample["contact"] = row.contact
        if settings.loss_weights.semantic:
            sample["objects"] = object_cells(row.by_object or {}, len(row.contact))
        if settings.loss_weights.anchoring:
            sample["anchors"] = self._anchors(row, *picture.shape[:2])
        masks = (name for name in MASKS if getattr(settings.loss_weights, name))
        return sample | {name: self._mask(row, *MASKS[name]) for name in masks}

    def _mask(self, row: Row, key: str, classes: int) -> np.ndarray:
        size = self._settings.mask_size
        if key not in row.files:
            return np.full((size, size), IGNORE)
        labels = read_labels(row.files[key], size)
        if labels.max() >= classes:
            raise InputError(f"{row.files[key]} has the label {labels.max()}, above {classes - 1}")
        return labels

    def _anchors(self, row: Row, height: int, width: int) -> np.ndarray:
        size, body_file = self._settings.mask_size, self._settings.body_file
        if not teaches(row, "anchoring", body_file):
            return np.zeros((2, len(row.contact)), np.float32)
        camera = np.diag([size / width, size / height, 1]) @ np.asarray(row.camera)
        polygons = read_labels(row.files["polygon_2d_contact"], size) > 0
        return anchor_shares(posed_vertices(row, body_file), self._body.faces, camera, polygons)
