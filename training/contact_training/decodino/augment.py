"""The authors' photometric augmentation, for training only."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

JITTER, HUE = 0.2, 0.1
EFFECTS: tuple[Callable[[Image.Image], Image.Image], ...] = (
    ImageOps.invert,
    ImageOps.solarize,
    ImageOps.autocontrast,
    ImageOps.equalize,
    lambda image: ImageOps.posterize(image, 4),
    lambda image: ImageEnhance.Sharpness(image).enhance(2),
)


def augment(rgb: np.ndarray, random: np.random.Generator, strength: float) -> np.ndarray:
    """`strength` scales every effect's chance."""
    image = Image.fromarray(rgb)
    if random.random() < 0.5 * strength:
        for kind in (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color):
            image = kind(image).enhance(1 + random.uniform(-JITTER, JITTER))
        (hue, *rest), shift = image.convert("HSV").split(), round(256 * random.uniform(-HUE, HUE))
        image = Image.merge("HSV", [hue.point(lambda h: (h + shift) % 256), *rest]).convert("RGB")
    for effect in EFFECTS:
        if random.random() < 0.2 * strength:
            image = effect(image)
    return np.asarray(image)
