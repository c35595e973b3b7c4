"""Positions in metres, from a depth image that is aligned with the picture."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from contact_perception.result import Contact, ContactResult, Person, Position

SAMPLES = 48  # a side of the grid of depths that is read from a person's box
AROUND = 0.015  # how far around a contact depths are read, as a share of the person's longer side
REACH = 1.0  # metres from a person's median depth; what is further belongs to something else


@dataclass(frozen=True, eq=False)
class Depth:
    pixels: np.ndarray  # uint16 millimetres or float metres; any size that covers the picture
    matrix: np.ndarray  # the (3, 3) intrinsics, for a picture of `size`
    size: tuple[int, int]  # width, height
    distortion: np.ndarray = field(default_factory=lambda: np.zeros(5))
    fisheye: bool = False

    def metres(self, points: np.ndarray) -> np.ndarray:
        """At points (n, 2) given as fractions of the picture; NaN in holes."""
        size = np.array(self.pixels.shape[::-1])
        columns, rows = (points * size).astype(int).clip(0, size - 1).T
        values = self.pixels[rows, columns].astype(float)
        values = values / 1000 if self.pixels.dtype.kind == "u" else values
        return np.where(np.isfinite(values) & (values > 0), values, np.nan)

    def position(self, point: np.ndarray, z: float) -> Position:
        undistort = cv2.fisheye.undistortPoints if self.fisheye else cv2.undistortPoints
        pixel = (point * self.size - 0.5).reshape(1, 1, 2)  # intrinsics count from pixel centres
        x, y = undistort(pixel, self.matrix, self.distortion)[0, 0].tolist()
        return x * z, y * z, z


def locate(result: ContactResult, depth: Depth | None) -> ContactResult:
    if depth is None:
        return result
    size = np.array([result.width, result.height])
    return replace(result, people=[_person(person, depth, size) for person in result.people])


def _grid(low: np.ndarray, high: np.ndarray, count: int) -> np.ndarray:
    steps = (np.arange(count) + 0.5) / count
    return low + (high - low) * np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2)


def _person(person: Person, depth: Depth, size: np.ndarray) -> Person:
    corner, extent = np.reshape(person.box, (2, 2))
    inside = np.zeros((SAMPLES, SAMPLES), np.uint8)
    if len(person.outline):
        ring = (person.outline - corner) / extent.clip(1) * SAMPLES
        cv2.fillPoly(inside, [ring.astype(np.int32)], [1])
    points = _grid(corner, corner + extent, SAMPLES)[inside.ravel() > 0] / size
    depths = depth.metres(points)
    if not np.isfinite(depths).any():
        return person
    middle = float(np.nanmedian(depths))

    def place(contact: Contact) -> Contact:
        point, radius = np.array(contact.point), AROUND * extent.max()
        near = depth.metres(_grid(point - radius, point + radius, 9) / size)
        near = near[abs(near - middle) <= REACH]
        if not len(near):
            return contact
        return replace(contact, position=depth.position(point / size, float(np.median(near))))

    contacts = [place(contact) for contact in person.contacts]
    return replace(person, position=depth.position(points.mean(0), middle), contacts=contacts)
