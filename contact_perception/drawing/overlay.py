"""The camera's picture with people and contact drawn on."""

import cv2
import numpy as np

from contact_perception.body.parts import PART_ID, PARTS
from contact_perception.drawing.style import COLOURS, LINE, WHITE, write_lines
from contact_perception.models.preprocess import resize
from contact_perception.result import ContactResult

LONGEST_SIDE = 960


def tint(rgb: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """A copy of the picture with a HOT mask blended in."""
    picture = rgb.copy()
    touched = np.unravel_index(np.flatnonzero(mask > 0), mask.shape)
    picture[touched] = 0.3 * picture[touched] + 0.7 * COLOURS[mask[touched]]
    return picture


def draw_overlay(rgb: np.ndarray, result: ContactResult) -> np.ndarray:
    """At most LONGEST_SIDE wide or high, so that its cost does not grow with the camera's size."""
    shrink = min(1, LONGEST_SIDE / max(result.width, result.height))
    rows, columns = (max(1, round(side * shrink)) for side in rgb.shape[:2])
    mask = cv2.resize(result.coarse_mask, (columns, rows), interpolation=cv2.INTER_NEAREST_EXACT)
    picture = tint(resize(rgb, (rows, columns)), mask)
    things: dict[str, set[str]] = {}
    for person in result.people:
        x, y, width, height = (round(value * shrink) for value in person.box)
        cv2.rectangle(picture, (x, y), (x + width, y + height), WHITE)
        write_lines(picture, (x, y), [(f"{person.id}: {person.score:.2f}", None)])
        for contact in person.contacts:
            things.setdefault(contact.part, set()).add(contact.object)
    legend = [
        (f"{part}: {', '.join(sorted(things[part]))}", COLOURS[PART_ID[part]])
        for part in PARTS
        if part in things
    ]
    write_lines(picture, (0, rows - LINE * len(legend)), legend)
    return picture
