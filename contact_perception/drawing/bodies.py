"""Each person's body, coloured by what it touches."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from contact_perception.body.mesh import Body
from contact_perception.drawing.style import LINE, OBJECT_COLOURS, write_lines
from contact_perception.result import NO_OBJECT, Person

HEIGHT, VIEW_WIDTH = 240, 150
SKIN, BACKDROP = (205, 205, 205), 250
# Name, turn about the vertical and tilt, in degrees. From below one sees soles, seat and palms.
VIEWS = (("front", 0, 0), ("back", 180, 0), ("below", 0, -65))


def _palette(vertex_object: np.ndarray) -> tuple[list[int], np.ndarray]:
    """The objects that are touched, and a colour for every object."""
    touched = np.flatnonzero(np.bincount(vertex_object[vertex_object != NO_OBJECT])).tolist()
    palette = np.full((NO_OBJECT + 1, 3), SKIN, np.uint8)
    palette[touched] = np.resize(OBJECT_COLOURS, (len(touched), 3))
    return touched, palette


def write_mesh(path: Path, body: Body, vertex_object: np.ndarray) -> None:
    """A PLY or GLB file of the body at rest: y up and facing +z, as glTF and SMPL have it."""
    import trimesh

    colours, upright = (
        _palette(vertex_object)[1][vertex_object],
        body.vertices[:, [0, 2, 1]] * [1, 1, -1],
    )
    path.parent.mkdir(exist_ok=True)
    trimesh.Trimesh(upright, body.faces, vertex_colors=colours, process=False).export(path)


class BodyPainter:
    """Rasterises the rest mesh once, so that a person costs only the pixels that they touch."""

    def __init__(self, body: Body, objects: Sequence[str]) -> None:
        self._objects = objects
        views = [_rasterize(body, turn, tilt) for _, turn, tilt in VIEWS]
        vertex, light = (np.hstack(maps) for maps in zip(*views, strict=True))
        self._pixels = np.flatnonzero(vertex >= 0)
        self._vertex, self._light = vertex.take(self._pixels), light.take(self._pixels)[:, None]
        self._bare = np.full((*vertex.shape, 3), BACKDROP, np.uint8)
        self._bare.reshape(-1, 3)[self._pixels] = SKIN * self._light

    def draw(self, vertex_object: np.ndarray, title: str) -> np.ndarray:
        touched, palette = _palette(vertex_object)
        picture, shown = self._bare.copy(), vertex_object.take(self._vertex)
        at = np.flatnonzero(shown != NO_OBJECT)
        picture.reshape(-1, 3)[self._pixels[at]] = palette.take(shown[at], 0) * self._light[at]
        for number, (name, _, _) in enumerate(VIEWS):
            write_lines(picture, (number * VIEW_WIDTH, 0), [(f"{title} {name}", None)])
        legend = [(self._objects[index], palette[index]) for index in touched]
        write_lines(picture, (2 * VIEW_WIDTH, HEIGHT - LINE * len(legend) - 1), legend)
        return picture

    def beside(self, overlay: np.ndarray, people: Sequence[Person]) -> np.ndarray:
        """The overlay, then columns of bodies."""
        height, width = overlay.shape[:2]
        rows, panel = max(2, round(height / HEIGHT)), VIEW_WIDTH * len(VIEWS)
        columns = max(1, -(-len(people) // rows))
        sheet = np.full(
            (max(height, rows * HEIGHT), width + columns * panel, 3), BACKDROP, np.uint8
        )
        sheet[:height, :width] = overlay
        for number, person in enumerate(people):
            top, left = number % rows * HEIGHT, width + number // rows * panel
            sheet[top : top + HEIGHT, left : left + panel] = self.draw(
                person.vertex_object, str(person.id)
            )
        return sheet


def _rasterize(body: Body, turn: float, tilt: float) -> tuple[np.ndarray, np.ndarray]:
    """The vertex that each pixel shows (-1 for none) and how brightly it is lit, up to 1."""
    about_z, about_x = (cv2.Rodrigues(np.radians(v))[0] for v in ([0.0, 0, turn], [tilt, 0.0, 0]))
    rotation = about_x @ about_z
    points, facing = body.vertices @ rotation.T, -(body.normals @ rotation.T)[:, 1]
    flat = points[:, [0, 2]] * [1, -1]
    low, high = flat.min(0), flat.max(0)
    size = np.array([VIEW_WIDTH, HEIGHT])
    pixels = ((flat - (low + high) / 2) * (0.94 * size / (high - low)).min() + size / 2).astype(
        np.int32
    )
    faces = body.faces[facing[body.faces].max(1) > 0]
    vertex = np.full((HEIGHT, VIEW_WIDTH), -1, np.int32)
    for face in faces[np.argsort(-points[faces, 1].mean(1))]:  # far to near
        cv2.fillConvexPoly(vertex, pixels[face], [int(face[0])])
    return vertex, 0.6 + 0.4 * facing[vertex].clip(0)
