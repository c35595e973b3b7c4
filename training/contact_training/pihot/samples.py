"""PIHOT's inputs and labels for one entry of HOT."""

from typing import Any

import numpy as np
from torch.utils.data import Dataset

from contact_training.hot.cache import Files, load_priors
from contact_training.hot.release import Entry, read_labels
from contact_training.pihot.augment import Draw
from contact_training.pihot.settings import PihotSettings

Key = tuple[int, int]  # the entry, and the seed of its augmentation
INPUTS = ("rgb", "inpainted", "difference")


class Samples(Dataset[dict[str, Any]]):
    """A `Key` gives a training sample; a plain index gives the picture as it is served."""

    def __init__(self, entries: list[Entry], files: list[Files], settings: PihotSettings) -> None:
        self._entries, self._files, self._settings = entries, files, settings

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, key: Key | int) -> dict[str, Any]:
        index, settings = key if isinstance(key, int) else key[0], self._settings
        entry, priors = self._entries[index], load_priors(self._files[index])
        size = settings.network.input_size
        rgb, inpainted, difference = inputs = priors.beside(entry.picture(), size)
        if isinstance(key, int):
            facts = {"row": index, "shape": np.array(entry.shape), "peopled": priors.hole.any()}
            return dict(zip(INPUTS, inputs, strict=True)) | facts
        contact, parts = read_labels(entry.annotation), read_labels(entry.segments)
        draw, step = (
            Draw(
                settings.augment,
                size,
                contact if contact.any() else parts,
                np.random.default_rng(key),
            ),
            settings.label_stride,
        )
        return {
            "rgb": draw.picture(rgb),
            "inpainted": draw.picture(inpainted),
            "difference": draw.difference(difference),
            "contact": draw.labels(contact)[::step, ::step].astype(np.int64),
            "parts": draw.labels(parts)[::step, ::step].astype(np.int64),
        }
