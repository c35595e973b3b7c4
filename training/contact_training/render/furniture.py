"""Furniture, built to measure. It stands on the floor, centred on x = 0, with its front at -y."""

import numpy as np
from numpy.random import Generator

from contact_training.render.geometry import X, Z, about
from contact_training.render.materials import Material, hard, paint
from contact_training.render.solids import Prop, Solid, box, rod

CEILING = 3.2  # the highest that a room gets


def _legs(width: float, front: float, back: float, top: float, material: Material) -> list[Solid]:
    return [
        rod((x, y, top / 2), 0.02, top, material, 0.003)
        for x in (0.03 - width / 2, width / 2 - 0.03)
        for y in (front + 0.03, back - 0.03)
    ]


def seat(
    name: str, random: Generator, height: float, front: float, back: float, tilt: float, hips: float
) -> Prop:
    """A chair, bench or couch, whose backrest leans `tilt` degrees from (`back`, `height`)."""
    soft = name == "couch"
    width = max(hips + 0.08, random.uniform(*(0.4, 0.55) if name == "chair" else (1.2, 2.0)))
    frame, cover = hard(random), paint(random)
    cover = cover if soft or random.random() < 0.3 else frame
    thick, edge = (0.2, 0.06) if soft else (0.05, 0.015)
    x, tall = width / 2, random.uniform(0.36, 0.5)
    solids = [
        box((-x, front, 0.06 if soft else height - thick), (x, back + thick, height), cover, edge)
    ]
    solids += _legs(width, front, back + thick, 0.1 if soft else height - 0.02, frame)
    if name != "bench" or random.random() < 0.5:
        gap = -0.1 if soft else random.uniform(0, 0.18)
        rest = [box((-x, 0, gap), (x, thick, tall), cover, edge)]
        for s in () if soft else (1, -1):
            rest.append(box((s * x, 0.01, -0.03), (s * (x - 0.04), 0.04, tall), frame))
        solids += [solid.moved(about(X, -tilt), np.array([0, back, height])) for solid in rest]
    if soft:
        high = back + thick, height + random.uniform(0.1, 0.22)
        solids += [box((s * x, front, 0.06), (s * (x + 0.18), *high), cover, edge) for s in (1, -1)]
    return Prop(name, solids)


def table(random: Generator, height: float, front: float) -> Prop:
    width, depth = random.uniform([0.9, 0.6], [1.8, 1.0])
    material, back = hard(random), front + depth
    top = box((-width / 2, front, height - 0.035), (width / 2, back, height), material)
    return Prop("dining_table", [top, *_legs(width, front, back, height - 0.02, material)])


def bed(random: Generator, height: float, width: float, length: float) -> Prop:
    """Centred on the origin, with the headboard at +y."""
    x, y, frame = width / 2, length / 2, hard(random)
    solids = [
        box((-x, -y, height - 0.22), (x, y, height), paint(random, period=0.6), 0.06),
        box((-x, -y, 0.1), (x, y, height - 0.18), frame),
        box((-x, y, 0), (x, y + 0.05, height + random.uniform(0.2, 0.55)), frame),
    ]
    return Prop("bed", solids + _legs(width, -y, y, 0.12, frame))


def partition(random: Generator, front: float) -> Prop:
    left, right = random.uniform(0.45, 1.3, 2)
    return Prop("wall", [box((-left, front, 0), (right, front + 0.15, CEILING), plaster(random))])


def plaster(random: Generator) -> Material:
    choices = ("clouds",) * 5 + ("bricks", "tiles", "stripes", "spots")
    return paint(random, choices, period=0.9, light=(0.45, 0.95))


def unused(random: Generator) -> Prop:
    """Something that merely stands in the room."""
    kind = str(
        random.choice(["chair", "chair", "bench", "couch", "table", "bed", "cabinet", "pot"])
    )
    match kind:
        case "table":
            return table(random, random.uniform(0.45, 0.9), -0.4)
        case "bed":
            return bed(random, random.uniform(0.4, 0.6), random.uniform(0.9, 1.6), 2.0)
        case "cabinet":
            size = random.uniform([0.25, 0.2, 0.6], [0.7, 0.3, 2.0])
            return Prop("cabinet", [box(size * [-1, -1, 0], size, hard(random))])
        case "pot":
            green = np.array([0.03, random.uniform(0.1, 0.3), 0.02])
            leaves, radius = Material(green, green / 6, "spots", 0.5), random.uniform(0.2, 0.35)
            pot = rod(0.17 * Z, 0.15, 0.34, hard(random), 0.02)
            return Prop("potted_plant", [pot, rod(0.75 * Z, radius, 0.9, leaves, radius)])
    return seat(kind, random, random.uniform(0.4, 0.5), -0.22, 0.22, random.uniform(0, 12), 0.3)
