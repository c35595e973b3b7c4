"""What arms do: gesture, press on a surface, or hold something."""

import numpy as np
from numpy.random import Generator

from contact_training.render.geometry import SIDES, X, Y, Z, about, frame, unit
from contact_training.render.materials import paint
from contact_training.render.puppet import Puppet
from contact_training.render.rig import JOINT, rig
from contact_training.render.solids import Prop, box, rod

# Each thing, how it is held, and half its size where it is held.
HELD = {
    "cup": ("upright", (0.038, 0.038, 0.055)),
    "bottle": ("upright", (0.033, 0.033, 0.1)),
    "baseball_bat": ("upright", (0.016, 0.016, 0.14)),
    "cell_phone": ("flat", (0.036, 0.075, 0.006)),
    "book": ("flat", (0.08, 0.11, 0.014)),
    "sports_ball": ("flat", (0.1, 0.1, 0.1)),
    "handbag": ("hanging", (0.011, 0.011, 0.08)),
    "suitcase": ("hanging", (0.013, 0.013, 0.08)),
}
SQUEEZE = 0.004


def place(puppet: Puppet, side: str, out: float, ahead: float, up: float) -> None:
    """Put the wrist there from the shoulder, in arm lengths and in the chest's axes."""
    sign, chest = SIDES[side], puppet.rotation("chest")
    offset = chest @ [sign * out, -ahead, up] * puppet.figure.arm
    target = puppet.at(f"{side}_upper_arm") + offset
    puppet.reach(f"{side}_hand", target, chest @ [0.5 * sign, 0.8, -0.5])


def gesture(puppet: Puppet, side: str, random: Generator, hanging: float) -> None:
    """`hanging` is how often the arm just hangs."""
    if random.random() < hanging:
        place(puppet, side, *random.uniform([0.17, -0.1, -0.97], [0.3, 0.3, -0.88]))
    else:
        direction = unit(random.uniform([-0.1, 0.25, -0.9], [0.9, 1, 0.7]))
        place(puppet, side, *direction * random.uniform(0.55, 0.98))
    puppet.bend(f"{side}_hand", X, random.uniform(-30, 30))
    puppet.curl(side, random.uniform(0, 30))


def face(puppet: Puppet, side: str, fingers: np.ndarray, palm: np.ndarray) -> None:
    """Turn a hand so that its fingers point one way and its palm faces another."""
    puppet.orient(f"{side}_hand", frame(fingers, palm) @ frame(SIDES[side] * X, -Z).T)


def flatten(puppet: Puppet, side: str, fingers: np.ndarray, palm: np.ndarray) -> None:
    """Open the hand, to press on a surface."""
    face(puppet, side, fingers, palm)
    puppet.curl(side, -10)
    puppet.bend(f"{side}_finger1-1", SIDES[side] * X, -35 * SIDES[side])


def thing(name: str, random: Generator) -> Prop:
    """Upright, and centred on where it is held."""
    grip, half = HELD[name]
    material, (radius, _, tall) = paint(random, period=0.15), half
    if name in ("cell_phone", "book"):
        return Prop(name, [box(np.negative(half), half, material, 0.003)])
    solids = [rod((0, 0, 0), radius, 2 * tall, material, radius if grip == "flat" else 0.008)]
    if name == "bottle":
        solids.append(rod(0.12 * Z, 0.014, 0.08, material, 0.004))
    if name == "baseball_bat":
        solids.append(rod(0.4 * Z, 0.03, 0.55, material, 0.03))
    if grip == "hanging":  # the handle runs along z, and the bag hangs towards -y
        drop, deep, wide, long = (
            (0.14, 0.24, 0.05, 0.16) if name == "handbag" else (0.06, 0.38, 0.07, 0.25)
        )
        solids += [
            box((-0.008, -drop, z), (0.008, 0.01, z * 1.15), material) for z in (tall, -tall)
        ]
        solids.append(box((-wide, -drop - deep, -long), (wide, -drop, long), material, 0.03))
    return Prop(name, solids)


def hold(puppet: Puppet, side: str, random: Generator, name: str) -> Prop:
    """Pose the arm and close the hand on the thing."""
    (grip, half), sign, hand = HELD[name], SIDES[side], f"{side}_hand"
    if grip == "hanging":
        place(puppet, side, random.uniform(0.3, 0.4), random.uniform(0, 0.15), -0.95)
    else:
        place(puppet, side, *random.uniform([-0.05, 0.5, -0.6], [0.35, 0.8, -0.15]))
    ahead = unit((puppet.at(hand) - puppet.at(f"{side}_forearm")) * [1, 1, 0])
    if grip == "hanging":
        face(puppet, side, -Z, -sign * X)
        rotation = about(X, 90)
    else:
        face(puppet, side, ahead, Z if grip == "flat" else sign * np.cross(ahead, Z))
        rotation = frame(np.cross(ahead, Z), ahead)

    radius = half[2] if grip == "flat" else half[0]
    palm, knuckle = puppet.rotation(hand) @ -Z, puppet.at(f"{side}_finger3-1")
    centre = knuckle + 0.15 * (puppet.at(hand) - knuckle)
    flesh = puppet.vertices(np.flatnonzero(rig().owners == JOINT[hand])) - centre
    beneath = np.linalg.norm(np.cross(flesh, palm), axis=1) < 0.02
    centre += palm * ((flesh[beneath] @ palm).max() + radius - SQUEEZE)
    if grip == "flat":
        flatten(puppet, side, ahead, Z)
    else:  # each link of a finger wraps as much of the round as it is long
        link = puppet.figure.length("left_finger3-1", "left_finger3-2")
        puppet.curl(side, min(60, np.degrees(0.75 * link / (radius + 0.008))) - 8)
    return thing(name, random).moved(rotation, centre)


def backpack(puppet: Puppet, random: Generator) -> Prop:
    chest, centre = puppet.rotation("chest"), puppet.at("chest")
    back = (puppet.surface("back") - centre) @ chest
    half = np.array([0.17, 0.08, 0.23]) * puppet.figure.leg * random.uniform(0.9, 1.2)
    bag = Prop("backpack", [box(-half, half, paint(random), 0.04)])
    offset = (back[:, 1].max() + half[1] - 0.02) * Y + (back[:, 2].max() - 1.2 * half[2]) * Z
    return bag.moved(chest, centre + chest @ offset)
