"""Augmented views of a photo. A view follows from the photo's name and the view's number."""

import zlib
from dataclasses import dataclass, replace

import cv2
import numpy as np

from contact_perception.models.preprocess import fit_to_grid
from contact_training.coco.photos import Photo

VERSION = 1  # part of the token cache's key: raise it when a view would be drawn differently
WHOLE_VIEWS = 2  # the photo as it is, and mirrored
PADDING = (124, 116, 104)  # the encoder's mean colour


@dataclass(frozen=True)
class View:
    photo: Photo
    number: int
    window: np.ndarray  # left, top, right, bottom in the photo's pixels; may reach outside it
    without_people: bool = False

    @classmethod
    def of(cls, photo: Photo, number: int) -> "View":
        size = np.array([photo.width, photo.height])
        if number < WHOLE_VIEWS:
            return cls(photo, number, np.array([0, 0, *size]))
        random = _random(photo, number, stream=0)
        zoom, stretch = np.exp(random.uniform([-0.55, -0.2], [0.3, 0.2]))
        extent = size * zoom * [stretch, 1 / stretch]
        corner = (size - extent) * random.random(2)
        return cls(photo, number, np.r_[corner, corner + extent].round().astype(int))

    @property
    def flipped(self) -> bool:
        return self.number % 2 == 1

    @property
    def emptied(self) -> "View | None":
        """The same view of the person-free picture. One view of a photo has it, to spare disk."""
        return replace(self, without_people=True) if self.photo.priors and not self.number else None

    def points(self, pixels: np.ndarray) -> np.ndarray:
        """Points (..., 2) of the photo, as fractions of the view's width and height."""
        points = (pixels - self.window[:2]) / (self.window[2:] - self.window[:2])
        return points * [-1, 1] + [1, 0] if self.flipped else points

    def pixels(self, points: np.ndarray) -> np.ndarray:
        """The inverse of `points`."""
        points = points * [-1, 1] + [1, 0] if self.flipped else points
        return self.window[:2] + points * (self.window[2:] - self.window[:2])

    def box(self, pixels: np.ndarray) -> np.ndarray:
        return np.sort(self.points(pixels.reshape(2, 2)), axis=0).ravel()

    def draw(self, rgb: np.ndarray) -> np.ndarray:
        """The encoder's input for this view of the photo's pixels."""
        if self.without_people and self.photo.priors:
            rgb = self.photo.priors().beside(rgb, rgb.shape[:2])[1]
        if self.number >= WHOLE_VIEWS:
            rgb = _degrade(rgb, _random(self.photo, self.number, stream=1))
        left, top, right, bottom = self.window.tolist()
        shift = np.array([[1.0, 0, -left], [0, 1, -top]])
        rgb = cv2.warpAffine(rgb, shift, (right - left, bottom - top), borderValue=PADDING)
        return fit_to_grid(cv2.flip(rgb, 1) if self.flipped else rgb)


def _random(photo: Photo, number: int, stream: int) -> np.random.Generator:
    return np.random.default_rng([zlib.crc32(photo.path.name.encode()), number, stream])


def _degrade(rgb: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """What a robot's camera does to a scene: other light, little colour, blur, compression."""
    if random.random() < 0.1:
        rgb = cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    gain = np.exp(random.uniform(-0.7, 0.2) + random.uniform(-0.1, 0.1, 3))
    curve = np.linspace(0, 1, 256)[:, None, None] ** np.exp(random.uniform(-0.3, 0.3)) * gain
    rgb = cv2.LUT(rgb, (255 * curve.clip(0, 1)).astype(np.uint8))
    if random.random() < 0.25:
        rgb = cv2.GaussianBlur(rgb, (0, 0), random.uniform(0.5, 2.0))
    if random.random() < 0.25:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(10, 50))]
        rgb = np.asarray(cv2.imdecode(cv2.imencode(".jpg", rgb, quality)[1], cv2.IMREAD_COLOR))
    return rgb
