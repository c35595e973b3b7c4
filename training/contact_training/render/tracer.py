"""Ray-trace a scene with Embree, with and without its people."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

from contact_training.render.geometry import unit
from contact_training.render.materials import CELLS, PATTERNS, Material, patterns
from contact_training.render.rig import rig
from contact_training.render.scenes import Scene

SHADE_REACH = 0.45  # how near something has to be to keep ambient light away
TILE = 3  # neighbouring pixels try different rays, and a blur of this size averages them
_TURNS, _HEIGHTS = np.arange(TILE**2) * 2.39996, np.linspace(-0.89, 0.89, TILE**2)
SPHERE = np.c_[np.c_[np.cos(_TURNS), np.sin(_TURNS)] * np.sqrt(1 - _HEIGHTS**2)[:, None], _HEIGHTS]


@dataclass(frozen=True, eq=False)
class Shot:
    """Maps of the picture's size."""

    rgb: np.ndarray
    depth: np.ndarray  # metres along the optical axis
    empty_rgb: np.ndarray  # the same view without the people or their shadows
    empty_depth: np.ndarray
    prop: np.ndarray  # index in `scene.props` of what the empty view shows
    person: np.ndarray  # index in `scene.people`, or -1
    part: np.ndarray  # HOT part id, or 0


class Piece(NamedTuple):
    vertices: np.ndarray
    normals: np.ndarray
    texture: np.ndarray  # where each vertex is in its material's pattern, in metres
    faces: np.ndarray
    materials: list[Material]
    wears: np.ndarray  # each vertex's index in `materials`
    owner: int


class Hits(NamedTuple):
    """One row a ray."""

    depth: np.ndarray
    normal: np.ndarray
    albedo: np.ndarray
    owner: np.ndarray
    vertex: np.ndarray  # the nearest one


class Layer:
    """Pieces as one mesh that rays can hit."""

    def __init__(self, pieces: list[Piece]) -> None:
        def joined(arrays: list[np.ndarray], dtype: type = np.float32) -> np.ndarray:
            return np.concatenate(arrays).astype(dtype)

        starts = np.cumsum([0, *(len(piece.vertices) for piece in pieces)])
        self._faces = joined([p.faces + s for p, s in zip(pieces, starts, strict=False)], np.int32)
        self._varying = joined([np.c_[piece.normals, piece.texture] for piece in pieces])
        self._owners = np.repeat([piece.owner for piece in pieces], np.diff(starts))
        firsts = np.cumsum([0, *(len(piece.materials) for piece in pieces)])
        self._wears = joined([p.wears + f for p, f in zip(pieces, firsts, strict=False)], np.intp)
        self._materials = np.array(
            [
                [*m.first, *(m.second - m.first), CELLS / m.period, PATTERNS.index(m.pattern)]
                for piece in pieces
                for m in piece.materials
            ],
            np.float32,
        )
        self._embree = EmbreeScene(robust=True)  # no ray slips between two triangles
        TriangleMesh(self._embree, joined([piece.vertices for piece in pieces]), self._faces)

    def hit(
        self, origin: np.ndarray, rays: np.ndarray, limit: np.ndarray
    ) -> tuple[np.ndarray, Hits]:
        """The indices of the rays that hit within their limit, and what they hit."""
        found = self._embree.run(np.tile(origin, (len(rays), 1)), rays, dists=limit, output=True)
        index = np.flatnonzero(found["primID"] >= 0)
        corners = self._faces.take(found["primID"][index], axis=0)
        u, v = found["u"][index], found["v"][index]
        shares = np.stack([1 - u - v, u, v], axis=1)
        varying = np.einsum("nc,ncv->nv", shares, self._varying.take(corners, axis=0))
        vertex = np.take_along_axis(corners, shares.argmax(1)[:, None], axis=1)[:, 0]
        material = self._materials.take(self._wears[vertex], axis=0)
        x, y, z = (np.floor(varying[:, 3:] * material[:, 6:7] + 0.37).astype(np.intp) % CELLS).T
        mix = patterns()[material[:, 7].astype(np.intp), x, y, z]
        albedo = material[:, :3] + mix[:, None] * material[:, 3:6]
        normal = unit(varying[:, :3])
        return index, Hits(found["tfar"][index], normal, albedo, self._owners[vertex], vertex)

    def blocks(self, origins: np.ndarray, rays: np.ndarray) -> np.ndarray:
        """Whether anything lies between each origin and the end of its ray."""
        return self._embree.run(origins, rays, dists=1.0, query="OCCLUDED") >= 0


def millimetres(depth: np.ndarray) -> np.ndarray:
    return np.rint(1000 * depth).astype(np.uint16)


def _layers(scene: Scene) -> tuple[Layer, Layer | None]:
    things = []
    for index, prop in enumerate(scene.props):
        for solid in prop.solids:
            own, normals, faces = solid.mesh()
            placed = own @ solid.rotation.T + solid.centre, normals @ solid.rotation.T
            things.append(Piece(*placed, own, faces, [solid.material], np.zeros(len(own)), index))
    faces = rig().body.faces
    people = [
        Piece(
            a.vertices, a.normals, a.look.figure.vertices, faces, a.look.materials, a.look.wears, i
        )
        for i, a in enumerate(scene.people)
    ]
    return Layer(things), Layer(people) if people else None


def shoot(scene: Scene, noise_seed: int) -> Shot:
    camera, lighting, shape = scene.camera, scene.lighting, scene.camera.size[::-1]
    things, people = _layers(scene)
    origin, rays = camera.position.astype(np.float32), camera.rays()
    rows, columns = np.indices(shape).reshape(2, -1)
    jitter = SPHERE.astype(np.float32).take(rows % TILE * TILE + columns % TILE, axis=0)
    lamps = (lighting.lamp + lighting.lamp_radius * jitter).astype(np.float32)

    def probes(index: np.ndarray | slice, hits: Hits) -> tuple[np.ndarray, ...]:
        """From just above the surface: a ray to the lamp, and a short one into the open."""
        points = origin + rays[index] * hits.depth[:, None] + 0.004 * hits.normal
        return points, lamps[index] - points, SHADE_REACH * unit(hits.normal + 0.97 * jitter[index])

    def shaded(layer: Layer, points: np.ndarray, *both: np.ndarray) -> np.ndarray:
        return np.stack([layer.blocks(points, each) for each in both], axis=1)

    def radiance(hits: Hits, to_lamp: np.ndarray, dark: np.ndarray) -> np.ndarray:
        lit = cv2.blur((~dark).astype(np.float32).reshape(*shape, 2), (TILE, TILE)).reshape(-1, 2)
        distance = np.linalg.norm(to_lamp, axis=1)
        facing = np.einsum("na,na->n", hits.normal, to_lamp).clip(0) / distance
        direct = lit[:, 0] * facing * 6 / (3 + distance)
        ambient = (0.3 + 0.7 * lit[:, 1]) * (0.8 + 0.2 * hits.normal[:, 2] + 0.15 * facing)
        colours = np.array([lighting.lamp_colour, lighting.ambient], np.float32)
        return hits.albedo * (np.stack([direct, ambient], axis=1) @ colours)

    _, empty = things.hit(origin, rays, np.full(len(rays), 1e3, np.float32))
    points, to_lamp, around = probes(slice(None), empty)
    dark = shaded(things, points, to_lamp, around)
    empty_light = light = radiance(empty, to_lamp, dark)

    depth, person, part = empty.depth, np.full(len(rays), -1), np.zeros(len(rays), np.uint8)
    if people:
        index, hits = people.hit(origin, rays, empty.depth.copy())
        full = Hits(*(array.copy() for array in empty))
        for array, own in zip(full, hits, strict=True):
            array[index] = own
        points[index], to_lamp[index], around[index] = probes(index, hits)
        dark[index] = shaded(things, points[index], to_lamp[index], around[index])
        light = radiance(full, to_lamp, dark | shaded(people, points, to_lamp, around))
        parts = rig().body.parts
        depth, person[index], part[index] = full.depth, hits.owner, parts[hits.vertex % len(parts)]

    gain = np.float32(min(4, lighting.exposure / empty_light.mean()))
    noise = np.random.default_rng(noise_seed).standard_normal((*shape, 3), np.float32)

    def develop(light: np.ndarray) -> np.ndarray:
        sharp = (gain * light).reshape(*shape, 3)
        soft = cv2.GaussianBlur(sharp / (1 + 0.3 * sharp), (0, 0), lighting.blur)
        return (255 * soft ** (1 / 2.2) + lighting.noise * noise).clip(0, 255).astype(np.uint8)

    maps = (array.reshape(shape) for array in (empty.depth, empty.owner, person, part))
    return Shot(develop(light), depth.reshape(shape), develop(empty_light), *maps)
