"""A person doing something, with the props that it takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from numpy.random import Generator

from contact_training.render import resting, upright
from contact_training.render.looks import Look, random_look
from contact_training.render.puppet import Puppet
from contact_training.render.rig import rig
from contact_training.render.solids import Prop, Solid

Activity = Callable[[Puppet, Generator, float], list[Prop]]
# Each built-in activity, and how often it is drawn.
ACTIVITIES: dict[str, tuple[Activity, float]] = {
    "stand": (upright.stand, 2),
    "hold": (upright.hold, 4),
    "crouch": (upright.crouch, 1),
    "lift_foot": (upright.lift_foot, 1.5),
    "walk": (upright.walk, 3),
    "jump": (upright.jump, 2.5),
    "lean_on_table": (upright.lean_on_table, 2),
    "reach_for": (upright.reach_for, 1.5),
    "lean_on_wall": (upright.lean_on_wall, 2.5),
    "sit_on_chair": (partial(resting.sit, name="chair"), 2.5),
    "sit_on_bench": (partial(resting.sit, name="bench"), 1.5),
    "sit_on_couch": (partial(resting.sit, name="couch"), 1.5),
    "sit_on_floor": (resting.sit_on_floor, 2),
    "kneel": (resting.kneel, 2),
    "fall": (resting.fall, 3),
    "lie_on_bed": (resting.lie_on_bed, 2),
}
DEEPEST = 0.04  # a pose that sinks further into anything is not used
ATTEMPTS = 5


@dataclass(frozen=True, eq=False)
class Act:
    name: str
    look: Look
    vertices: np.ndarray
    props: list[Prop]
    sunk: float  # how far the flesh had to give

    @cached_property
    def normals(self) -> np.ndarray:
        return replace(rig().body, vertices=self.vertices).normals

    def moved(self, rotation: np.ndarray, shift: np.ndarray) -> "Act":
        props = [prop.moved(rotation, shift) for prop in self.props]
        return replace(self, vertices=self.vertices @ rotation.T + shift, props=props)

    def corners(self) -> np.ndarray:
        """Points that enclose the person and the props."""
        return np.concatenate([self.vertices[::10], *(prop.corners() for prop in self.props)])

    def is_sound(self) -> bool:
        """Nothing is deep in the body or under the floor, and no prop is in another."""
        corners = [prop.corners() for prop in self.props]
        return self.sunk <= DEEPEST and not any(
            points[:, 2].min() < -0.005
            or any(s.distance(points).min() < -0.005 for s in _solids(self.props, but=prop))
            for prop, points in zip(self.props, corners, strict=True)
        )


def _solids(props: Sequence[Prop], but: Prop | None = None) -> list[Solid]:
    return [solid for prop in props if prop is not but for solid in prop.solids]


def act_out(name: str, activity: Activity, look: Look, random: Generator, time: float = 0) -> Act:
    """Pose the person, then flatten whatever is pressed against the floor or a prop."""
    puppet = Puppet(look.figure)
    props = activity(puppet, random, time)
    vertices = puppet.vertices()
    sunk = max(0, -vertices[:, 2].min())
    for solid in _solids(props) * 2:  # twice, for the crease between two solids
        inside, distance, out = solid.near(vertices, 0)
        vertices[inside] -= distance[:, None] * out
        sunk = max(sunk, -distance.min(initial=0))
    vertices[:, 2] = vertices[:, 2].clip(0)
    return Act(name, look, vertices, props, sunk)


def cast(name: str, activity: Activity, random: Generator) -> tuple[int, Act]:
    """Find a person and a seed for which the activity is sound. Failing that, somebody stands."""
    for _ in range(ATTEMPTS):
        look = random_look(random)
        for seed in random.integers(2**63, size=ATTEMPTS).tolist():
            act = act_out(name, activity, look, np.random.default_rng(seed))
            if act.is_sound():
                return seed, act
    return cast("stand", upright.stand, random)
