"""Rounded boxes, which also make cylinders and balls, and the props built from them."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from contact_training.render.geometry import unit
from contact_training.render.materials import Material

ARC = 5  # points on a quarter turn


@dataclass(frozen=True, eq=False)
class Solid:
    centre: np.ndarray
    half: np.ndarray  # of its sides
    material: Material
    edge: float  # radius of every edge
    corner: float  # radius of the upright edges: at least `edge`
    rotation: np.ndarray = field(default_factory=lambda: np.eye(3))

    def moved(self, rotation: np.ndarray, shift: np.ndarray) -> "Solid":
        return replace(
            self, centre=rotation @ self.centre + shift, rotation=rotation @ self.rotation
        )

    def distance(self, points: np.ndarray) -> np.ndarray:
        """Exact, and negative inside."""
        local = abs((points - self.centre) @ self.rotation) - self.half
        sideways = _rounded(local[:, 0], local[:, 1], self.corner)
        return _rounded(sideways, local[:, 2], self.edge)

    def near(self, points: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The indices of the points within `reach`, their distances, and which way is out."""
        extent = abs(self.rotation) @ self.half + reach
        index = np.flatnonzero((abs(points - self.centre) <= extent).all(1))
        distance = self.distance(points[index])
        index, distance = index[distance <= reach], distance[distance <= reach]
        slopes = [self.distance(points[index] + step) - distance for step in 1e-6 * np.eye(3)]
        return index, distance, unit(np.stack(slopes, axis=1))

    def mesh(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Vertices in the solid's own axes, their normals, and triangles."""
        flat, spread = self.half - [self.corner, self.corner, self.edge], self.corner - self.edge
        return _SIGNS * flat + _OUTWARDS * spread + _NORMALS * self.edge, _NORMALS, _FACES


def _rounded(a: np.ndarray, b: np.ndarray, radius: float) -> np.ndarray:
    """Distance to a rounded rectangle, from the distances beyond its two sides."""
    a, b = a + radius, b + radius
    return np.hypot(a.clip(0), b.clip(0)) + np.maximum(a, b).clip(max=0) - radius


def _template() -> tuple[np.ndarray, ...]:
    """A sphere cut into octants, which `Solid.mesh` pulls apart."""
    arc = np.linspace(0, np.pi / 2, ARC)
    quadrant = np.repeat(np.arange(4), ARC) * np.pi / 2
    turn, tilt = np.meshgrid(quadrant + np.tile(arc, 4), np.r_[arc - np.pi / 2, arc])
    middle, half = np.meshgrid(quadrant + np.pi / 4, np.repeat([-1, 1], ARC))
    signs = np.sign([np.cos(middle), np.sin(middle), half])
    outwards = np.array([np.cos(turn), np.sin(turn), 0 * turn])
    normals = outwards * np.cos(tilt) + np.multiply.outer([0, 0, 1], np.sin(tilt))
    grid = np.arange(turn.size).reshape(turn.shape)
    following = np.roll(grid, -1, axis=1)
    walls = [(grid[:-1], following[:-1], following[1:]), (grid[:-1], following[1:], grid[1:])]
    caps = [np.broadcast_arrays(r[0], r[1:-1], r[2:]) for r in (grid[0, ::-1], grid[-1])]
    faces = np.concatenate([np.stack(corners, -1).reshape(-1, 3) for corners in (*walls, *caps)])
    return *(array.reshape(3, -1).T for array in (signs, outwards, normals)), faces


_SIGNS, _OUTWARDS, _NORMALS, _FACES = _template()


def box(low: ArrayLike, high: ArrayLike, material: Material, edge: float = 0.008) -> Solid:
    """Between two opposite corners."""
    half = abs(np.subtract(high, low)) / 2
    edge = min(edge, half.min())
    return Solid(np.add(low, high) / 2, half, material, edge, edge)


def rod(centre: ArrayLike, radius: float, length: float, material: Material, edge: float) -> Solid:
    """An upright cylinder; a ball if `edge` is the radius and the length twice that."""
    half = np.array([radius, radius, length / 2])
    return Solid(np.array(centre, float), half, material, min(edge, half.min()), radius)


@dataclass(frozen=True, eq=False)
class Prop:
    name: str  # a COCO class, or floor, wall, ceiling, window, cabinet
    solids: list[Solid]

    def moved(self, rotation: np.ndarray, shift: np.ndarray) -> "Prop":
        return Prop(self.name, [solid.moved(rotation, shift) for solid in self.solids])

    def corners(self) -> np.ndarray:
        """Of each solid's box, as (n, 3)."""
        signs = 2 * np.indices((2, 2, 2)).reshape(3, -1).T - 1
        return np.concatenate([s.centre + (signs * s.half) @ s.rotation.T for s in self.solids])
