"""The exact person-free picture and depths that rendered scenes have beside HOT's files."""

from pathlib import Path

import numpy as np
from PIL import Image

from contact_perception.errors import InputError
from contact_perception.models.pihot.depth import depth_difference
from contact_perception.models.pihot.priors import Priors
from contact_perception.sources.pictures import read_picture
from contact_training.hot.release import Entry


def truth_files(entry: Entry) -> list[Path]:
    endings = ("inpainting", "_mask001.png"), ("depth", ".png"), ("depth", "_inpaint.png")
    return [entry.sibling(*each) for each in endings]


def true_priors(entry: Entry) -> Priors:
    empty, *depths = truth_files(entry)
    try:
        difference = depth_difference(*(np.asarray(Image.open(file)) for file in depths))
    except (OSError, ValueError) as error:
        raise InputError(f"cannot use {depths[0]} with {depths[1].name}: {error}") from error
    return Priors(
        np.ones((1, 1), np.uint8), read_picture(empty), (255 * difference).astype(np.uint8)
    )
