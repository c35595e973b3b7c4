"""A moving scene: one person walks by, one sits, one leans on a table and one jumps."""

import numpy as np
from numpy.random import Generator

from contact_training.render.acts import ACTIVITIES, act_out, cast
from contact_training.render.camera import Camera
from contact_training.render.geometry import X, Y, Z, about
from contact_training.render.rooms import room_around
from contact_training.render.scenes import Scene

# Where each is, in metres, and their heading in degrees.
SPOTS = {
    "sit_on_chair": (-1.6, 0.7, 25),
    "lean_on_table": (0.2, 1.7, -60),
    "jump": (1.9, 0.6, 0),
    "walk": (0, -0.8, 90),
}
CROSSING = 7.0  # seconds that the walker takes, before coming by again


class Film:
    def __init__(self, random: Generator, size: tuple[int, int]) -> None:
        self._size = size
        self._cast = [cast(name, ACTIVITIES[name][0], random) for name in SPOTS]
        self._room, self._lighting = room_around(np.array([[[-5, -4.8], [5, 3.2]]]), random)

    def at(self, time: float) -> Scene:
        people = []
        for (seed, first), (x, y, heading) in zip(self._cast, SPOTS.values(), strict=True):
            moment = time % CROSSING - CROSSING / 2 if first.name == "walk" else time
            random = np.random.default_rng(seed)
            act = act_out(first.name, ACTIVITIES[first.name][0], first.look, random, moment)
            people.append(act.moved(about(Z, heading), x * X + y * Y))
        position = np.array([0.4 * np.sin(time / 2), -4.2, 1.2])
        camera = Camera.aimed(position, 0.85 * Z, 65, 0, self._size)
        return Scene(people, self._room, camera, self._lighting)
