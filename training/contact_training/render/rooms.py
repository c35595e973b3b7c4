"""A closed room, so that every pixel has a depth, and its light."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from contact_training.render.furniture import CEILING, plaster
from contact_training.render.geometry import Z, about
from contact_training.render.materials import PATTERNS, paint, wood
from contact_training.render.solids import Prop, box


@dataclass(frozen=True, eq=False)
class Lighting:
    lamp: np.ndarray  # where it is
    lamp_radius: float  # softens the shadows
    lamp_colour: np.ndarray
    ambient: np.ndarray
    exposure: float  # the picture's mean brightness, in linear light
    noise: float  # of the sensor, in grey levels
    blur: float  # of the lens, in pixels


def room_around(taken: np.ndarray, random: Generator) -> tuple[list[Prop], Lighting]:
    """`taken` is (n, 2, 2): the low and high corners of rectangles on the floor."""
    low, high = taken[:, 0].min(0), taken[:, 1].max(0)
    low, high = low - random.uniform(0.05, 1.5, 2), high + random.uniform(0.05, 1.5, 2)
    middle, half, height = (low + high) / 2, (high - low) / 2, random.uniform(2.8, CEILING)
    ground = paint(random, ("clouds", "tiles", "tiles", "checks", "spots"), 1.0, (0.25, 0.85))
    ground = wood(random, "planks", 1.3) if random.random() < 0.4 else ground
    outer = np.r_[low - 1, 0], np.r_[high + 1, 0]
    props = [
        Prop("floor", [box(outer[0] - Z, outer[1], ground)]),
        Prop(
            "ceiling",
            [box(outer[0] + height * Z, outer[1] + 5 * Z, paint(random, ("clouds",), 2, (0.8, 1)))],
        ),
    ]
    material = plaster(random)
    for side in range(4):
        wide, away = half if side % 2 == 0 else half[::-1]
        material = plaster(random) if random.random() < 0.3 else material
        wall = [Prop("wall", [box((-wide - 1, away, -1), (wide + 1, away + 1, 5), material)])]
        for number in range(random.integers(0, 5)):  # windows, pictures and doors
            x, z, across, tall = random.uniform([-wide, 0.9, 0.3, 0.4], [wide, 1.6, 1.4, 1.1])
            name, bottom = ("door", 0) if random.random() < 0.25 else ("window", z)
            front = away - 0.02 - 0.004 * number
            corners = (x, front, bottom), (x + across, away + 0.1, z + tall if bottom else 2.05)
            wall.append(Prop(name, [box(*corners, paint(random, PATTERNS, 0.8))]))
        props += [prop.moved(about(Z, 90 * side), np.r_[middle, 0]) for prop in wall]

    warmth = random.normal(0, 0.12)
    lighting = Lighting(
        lamp=np.r_[middle + 0.8 * half * random.uniform(-1, 1, 2), height - 0.35],
        lamp_radius=random.uniform(0.03, 0.3),
        lamp_colour=np.exp([warmth, 0, -1.5 * warmth]) * random.uniform(0.4, 2.2),
        ambient=np.exp(random.normal(0, 0.06, 3)) * 0.6,
        exposure=np.exp(random.uniform(np.log(0.08), np.log(0.36))),
        noise=random.uniform(0, 4),
        blur=random.uniform(0.45, 0.8),
    )
    return props, lighting
