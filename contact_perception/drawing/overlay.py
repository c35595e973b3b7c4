"""The camera's picture with people and contact drawn on."""

import cv2
import numpy as np

from contact_perception.body.parts import PART_ID, PARTS
from contact_perception.drawing.style import COLOURS, WHITE, write_lines
from contact_perception.result import ContactResult


def tint(rgb: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """A copy of the picture with a HOT mask blended in."""
    picture = rgb.copy()
    touched = np.nonzero(mask)
    picture[touched] = 0.3 * picture[touched] + 0.7 * COLOURS[mask[touched]]
    return picture


def draw_overlay(rgb: np.ndarray, result: ContactResult) -> np.ndarray:
    picture = tint(rgb, result.mask)
    scale = max(1.0, max(result.width, result.height) / 900)
    things: dict[str, set[str]] = {}
    for person in result.people:
        x, y, width, height = (round(value) for value in person.box)
        cv2.rectangle(picture, (x, y), (x + width, y + height), WHITE, round(scale))
        write_lines(picture, (x, y), [(f"{person.id}: {person.score:.2f}", None)], scale)
        for contact in person.contacts:
            things.setdefault(contact.part, set()).add(contact.object)
    legend = [
        (f"{part}: {', '.join(sorted(things[part]))}", COLOURS[PART_ID[part]])
        for part in PARTS
        if part in things
    ]
    write_lines(picture, (0, result.height - round(15 * scale) * len(legend)), legend, scale)
    return picture
