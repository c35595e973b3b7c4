"""Augmented views of a photo."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from contact_perception import boxes
from contact_perception.models.preprocess import PATCH, nearest_grid, resize
from contact_training.coco.photos import Photo

PADDING = (124, 116, 104)  # the encoder's mean colour
WHOLE = np.array([0.0, 0, 1, 1])
ZOOM = (-0.65, 0.35)  # logarithms of the share of a photo's side that is in view
STRETCH = 0.15
ON_A_PERSON = 0.7  # the share of windows that are centred near a labelled person


@dataclass(frozen=True)
class View:
    photo: Photo
    window: np.ndarray  # left, top, right, bottom in the photo's pixels; may reach outside it
    flipped: bool = False

    @classmethod
    def whole(cls, photo: Photo, flipped: bool = False) -> "View":
        return cls(photo, WHOLE * np.tile([photo.width, photo.height], 2), flipped)

    @classmethod
    def placing(cls, photo: Photo, box: np.ndarray, at: np.ndarray, flipped: bool) -> "View":
        """The view that shows the photo's `box` in the box `at`, which is in fractions."""
        corner = np.array([1 - at[2], at[1]]) if flipped else at[:2]
        extent = (box[2:] - box[:2]) / (at[2:] - at[:2])
        low = box[:2] - corner * extent
        return cls(photo, np.r_[low, low + extent], flipped)

    @classmethod
    def roaming(
        cls, photo: Photo, grid: tuple[int, int], at: np.ndarray, random: Generator
    ) -> "View":
        """Any part of the photo, at about the size that it is served at, in the box `at`."""
        size = np.array([photo.width, photo.height])
        cell = np.sqrt(size.prod() / np.prod(grid)) * np.exp(random.uniform(*ZOOM))
        stretch = np.exp(random.uniform(-STRETCH, STRETCH) * np.array([1, -1]))
        extent = cell * stretch * grid[::-1] * (at[2:] - at[:2])
        spare = size - extent
        corner = spare * random.random(2)
        labelled = [human.box for human in photo.humans if human.label]
        if labelled and random.random() < ON_A_PERSON:
            centre = random.choice(labelled).reshape(2, 2).mean(0)
            near = centre - extent * random.uniform(0.25, 0.75, 2)
            corner = np.where(spare > 0, near.clip(0, spare), corner)
        return cls.placing(photo, np.r_[corner, corner + extent], at, random.random() < 0.5)

    @classmethod
    def close_up(cls, photo: Photo, box: np.ndarray, flipped: bool) -> "View":
        """Around one person, as DAMON's pictures are."""
        return cls(photo, boxes.crop_window(box, (photo.width, photo.height)), flipped)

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

    def draw(self, rgb: np.ndarray, grid: tuple[int, int]) -> np.ndarray:
        """The encoder's input for this view of a picture that covers the photo."""
        size = PATCH * np.array(grid[::-1])
        low, high = self.box(View.whole(self.photo).window).reshape(2, 2) * size
        shown = np.maximum(high - low, 1).round().astype(int)
        if (2 * shown <= rgb.shape[1::-1]).all():  # a warp alone would skip pixels
            rgb = resize(rgb, tuple(shown[::-1]))
        first, last = self.points(np.array([[0, 0], [self.photo.width, self.photo.height]])) * size
        step = (last - first) / rgb.shape[1::-1]
        matrix = np.c_[np.diag(step), first + step / 2 - 0.5]
        return cv2.warpAffine(rgb, matrix, size.tolist(), borderValue=PADDING)


def grid_of(photo: Photo) -> tuple[int, int]:
    return nearest_grid(photo.height, photo.width)
