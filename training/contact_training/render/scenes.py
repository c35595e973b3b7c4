"""Put people, furniture, a room, lights and a camera together."""

from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np
from numpy.random import Generator

from contact_training.render import furniture, mocap
from contact_training.render.acts import ACTIVITIES, Act, cast
from contact_training.render.camera import Camera
from contact_training.render.geometry import X, Z, about
from contact_training.render.rig import rig
from contact_training.render.rooms import Lighting, room_around
from contact_training.render.solids import Prop

PEOPLE = (0.08, 0.42, 0.25, 0.15, 0.1)  # the chances of 0 to 4
MOCAP_SHARE = 0.25
CAMERA_HEIGHTS = (0.3, 2.5)
SPACE = 0.06  # between footprints, so that nobody touches what is not theirs
ATTEMPTS = 30


@dataclass(frozen=True, eq=False)
class Scene:
    people: list[Act]
    surroundings: list[Prop]
    camera: Camera
    lighting: Lighting

    @property
    def props(self) -> list[Prop]:
        return [*self.surroundings, *(prop for act in self.people for prop in act.props)]


class Plan:
    """The rectangles of the floor that are taken."""

    def __init__(self) -> None:
        self.taken = np.zeros((0, 2, 2))

    def claim(self, points: np.ndarray, margin: float = SPACE) -> bool:
        """Take the rectangle around the points, if it is free."""
        low, high = points[:, :2].min(0) - margin, points[:, :2].max(0) + margin
        if ((low < self.taken[:, 1]) & (high > self.taken[:, 0])).all(1).any():
            return False
        self.taken = np.r_[self.taken, [[low, high]]]
        return True

    def place(self, thing: Act | Prop, random: Generator, spread: float) -> tuple[np.ndarray, ...]:
        """A heading and a free spot for it, which it claims; further out as the floor fills."""
        corners = thing.corners()
        while True:
            heading = about(Z, random.uniform(0, 360))
            spot = np.r_[random.normal(0, spread, 2), 0]
            if self.claim(corners @ heading.T + spot):
                return heading, spot
            spread += 0.05


def random_scene(random: Generator, size: tuple[int, int], clips: list[mocap.Clip]) -> Scene:
    shares = np.array([share for _, share in ACTIVITIES.values()])
    plan, people = Plan(), []
    for _ in range(random.choice(len(PEOPLE), p=PEOPLE)):
        if clips and random.random() < MOCAP_SHARE:
            _, act = cast("mocap", partial(mocap.perform, clips=clips), random)
        else:
            name = str(random.choice(list(ACTIVITIES), p=shares / shares.sum()))
            _, act = cast(name, ACTIVITIES[name][0], random)
        people.append(act.moved(*plan.place(act, random, spread=0.3)))
    camera = _camera(people, plan, random, size)
    surroundings = _furnish(plan, random)
    room, lighting = room_around(plan.taken, random)
    return Scene(people, room + surroundings, camera, lighting)


def _furnish(plan: Plan, random: Generator) -> list[Prop]:
    props = [furniture.unused(random) for _ in range(random.integers(1, 7))]
    return [prop.moved(*plan.place(prop, random, spread=1.6)) for prop in props]


def _camera(people: list[Act], plan: Plan, random: Generator, size: tuple[int, int]) -> Camera:
    """On free floor, from where the first person is mostly in the open; often too near to fit."""
    points = np.concatenate([act.vertices[::100] for act in people] or [np.outer([0.2, 1.6], Z)])
    middle, radius = (points.min(0) + points.max(0)) / 2, np.linalg.norm(np.ptp(points, axis=0)) / 2
    solids = [solid for act in people for prop in act.props for solid in prop.solids]
    watched = people[0].vertices[rig().body.by_part[rig().body.part_starts]] if people else points
    for attempt in count():
        view = random.uniform(50, 90)
        fitting = radius / np.tan(np.radians(view / 2))
        distance = max(1.2, fitting * random.uniform(0.85, 2.1)) + 0.02 * attempt
        position = middle * [1, 1, 0] + about(Z, random.uniform(0, 360)) @ X * distance
        position += random.uniform(*CAMERA_HEIGHTS) * Z
        sight = np.linspace(watched, position, int(distance / 0.1))[1:]
        blocked = np.zeros(len(watched), bool)
        for solid in solids:
            blocked |= (solid.distance(sight.reshape(-1, 3)) < 0).reshape(sight.shape[:2]).any(0)
        clear = blocked.mean() <= 0.35 or attempt > ATTEMPTS
        if clear and plan.claim(position[None], margin=0.5):
            break
    at = middle + random.normal(0, 0.16 * radius, 3)
    return Camera.aimed(position, at, view, random.normal(0, 2.5), size)
