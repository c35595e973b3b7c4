"""Activities off the feet: sitting, kneeling and lying. They work like those in `upright`."""

import numpy as np
from numpy.random import Generator

from contact_training.render import furniture, hands
from contact_training.render.geometry import SIDES, X, Y, Z, about
from contact_training.render.puppet import Puppet
from contact_training.render.solids import Prop
from contact_training.render.upright import GIVE, MISS, PRESS, any_side, free_hands, lean

LOWEST_SEAT = 0.36  # a child's feet dangle from it


def sit(puppet: Puppet, random: Generator, time: float, name: str) -> list[Prop]:
    """The seat is built under the body, and its backrest behind it."""
    leaning_back, tilt = random.random() < 0.6, random.uniform(4, 22 if name == "couch" else 12)
    puppet.bend("pelvis", X, -tilt if leaning_back else 0)
    lean(puppet, random, 4 if leaning_back else random.uniform(10, 35), sway=0.4)
    for side, sign in SIDES.items():
        puppet.orient(f"{side}_thigh", about(Z, sign * random.uniform(0, 16)) @ about(X, -85))
    height = puppet.lowest("butt", "left_thigh", "right_thigh") + GIVE
    knees = random.uniform(55, 85)  # alike, or the longer-reaching leg would lift off the seat
    for side in SIDES:
        puppet.sag(f"{side}_thigh", height - GIVE, f"{side}_thigh")
        puppet.bend(f"{side}_calf", X, knees)
        puppet.orient(f"{side}_foot", about(Z, SIDES[side] * random.uniform(0, 20)))

    floor = max(puppet.lowest("left_foot"), puppet.lowest("right_foot")) + PRESS
    dangling = height - floor < LOWEST_SEAT - MISS[0]
    floor = height - random.uniform(LOWEST_SEAT, 0.45) if dangling else floor
    puppet.origin, height = puppet.origin - floor * Z, height - floor
    for foot in () if dangling else ("left_foot", "right_foot"):
        puppet.plant(foot, -PRESS)

    props = free_hands(puppet, random, 0.2, 0)
    trunk = puppet.surface("back", "butt")
    rearmost = (trunk[:, 1] - (trunk[:, 2] - height) * np.tan(np.radians(tilt))).max()
    back = rearmost + (-GIVE if leaning_back else random.uniform(*MISS))
    front = puppet.surface("left_calf", "right_calf")[:, 1].max() + 0.025
    hips = np.ptp(trunk[:, 0])
    return [*props, furniture.seat(name, random, height, front, back, tilt, hips)]


def sit_on_floor(puppet: Puppet, random: Generator, time: float) -> list[Prop]:
    """Each leg is stretched out or drawn up; the hands may prop the body from behind."""
    propped, leg = random.random() < 0.5, puppet.figure.leg
    puppet.bend("pelvis", X, -random.uniform(32, 45) if propped else -15)
    lean(puppet, random, random.uniform(5, 15) if propped else random.uniform(20, 40), sway=0.4)
    for side in SIDES:
        puppet.orient(f"{side}_thigh", about(X, -100))
    puppet.settle(-GIVE, "butt")
    for side, sign in SIDES.items():
        heading, foot = about(Z, sign * random.uniform(2, 25)), f"{side}_foot"
        stretched = random.random() < 0.5
        ahead = heading @ -Y * leg * (0.99 if stretched else random.uniform(0.5, 0.8))
        puppet.reach(foot, puppet.at(f"{side}_thigh") + ahead, Z)
        puppet.orient(foot, heading @ about(X, -60 * stretched))
        puppet.plant(foot, -PRESS)
        if propped:
            wrist = puppet.at(f"{side}_upper_arm") * [1, 1, 0] + [sign * 0.08, 0.06, 0.03]
            puppet.reach(f"{side}_hand", wrist, Y)
            hands.flatten(puppet, side, sign * X + 0.5 * Y, -Z)
            puppet.plant(f"{side}_hand", -PRESS)
    return [] if propped else free_hands(puppet, random, 0.15, 0)


def kneel(puppet: Puppet, random: Generator, time: float) -> list[Prop]:
    """On both knees, on one, or on all fours."""
    style, stepping = random.choice(["both", "one", "all fours"]), any_side(random)
    crawling = style == "all fours"
    puppet.bend("pelvis", X, 75 if crawling else 5)
    lean(puppet, random, 10 if crawling else random.uniform(0, 25), sway=0.4)
    sitting_back = random.uniform(0, 55 if style == "both" else 12)
    for side, sign in SIDES.items():
        heading = about(Z, sign * random.uniform(0, 8))
        puppet.orient(f"{side}_thigh", heading @ about(X, -sitting_back))
        puppet.orient(f"{side}_calf", heading @ about(X, 92))
        puppet.bend(f"{side}_foot", X, random.choice([0, 65]))
    puppet.settle(-GIVE / 2, "left_thigh", "right_thigh", "left_calf", "right_calf")
    for side, sign in SIDES.items():
        foot = f"{side}_foot"
        puppet.sag(f"{side}_calf", -PRESS, foot)
        if style == "one" and side == stepping:
            ankle = puppet.at(f"{side}_thigh") * [1, 1, 0] + [0, -0.45 * puppet.figure.leg, 0.08]
            puppet.reach(foot, ankle, Z - Y)
            puppet.orient(foot, np.eye(3))
            puppet.plant(foot, -PRESS)
        if crawling:
            wrist = puppet.at(f"{side}_upper_arm") * [1, 1, 0] + [sign * 0.03, -0.04, 0.03]
            puppet.reach(f"{side}_hand", wrist, Y + sign * X)
            hands.flatten(puppet, side, -Y, -Z)
            puppet.plant(f"{side}_hand", -PRESS)
    return [] if crawling else free_hands(puppet, random, 0.15, 0.3)


def _lie(puppet: Puppet, random: Generator, height: float, sprawl: float) -> None:
    """On the back, front or side, head towards +y. Then each limb drops until it rests."""
    roll = random.choice([0, 0, 180, 90, -90])
    for side, sign in SIDES.items():
        if abs(roll) == 90:
            wrist = random.uniform([0.15, -0.8, -0.6], [0.3, -0.55, 0.2]) * [-sign, 1, 1]
            target = puppet.at(f"{side}_upper_arm") + wrist * puppet.figure.arm
            puppet.reach(f"{side}_hand", target, 0.3 * Y - Z - 0.2 * sign * X)
            puppet.bend(
                f"{side}_thigh", X, -random.uniform(*(0, 25) if sign * roll > 0 else (45, 75))
            )
            puppet.bend(f"{side}_calf", X, random.uniform(15, 80))
        else:
            puppet.bend(f"{side}_upper_arm", Y, sign * (72 - sprawl * random.uniform(0, 130)))
            puppet.bend(f"{side}_forearm", Y, -sign * sprawl * random.uniform(0, 60))
            puppet.bend(f"{side}_thigh", Y, -sign * sprawl * random.uniform(2, 25))
            puppet.bend(f"{side}_thigh", Z, sign * random.uniform(5, 35))
        puppet.bend(f"{side}_foot", X, 60 if roll == 180 else random.uniform(10, 40))
    puppet.bend("head", Z, random.choice([-70, 70]) if roll == 180 else random.normal(0, 20))
    puppet.turn("pelvis", about(Y, roll) @ about(X, -90))

    puppet.settle(height - GIVE, "butt", "hip")
    shoulders = ("left_upper_arm", "right_upper_arm") if abs(roll) == 90 else ()
    puppet.sag("waist", height - GIVE, "chest", "back", *shoulders)
    puppet.sag("neck", height - PRESS, "head")
    for side in SIDES:
        for joint in ("thigh", "calf", "upper_arm", "forearm", "hand"):
            parts = (joint, "foot") if joint == "calf" else (joint,)
            puppet.sag(f"{side}_{joint}", height - PRESS, *(f"{side}_{part}" for part in parts))


def fall(puppet: Puppet, random: Generator, time: float) -> list[Prop]:
    _lie(puppet, random, 0, sprawl=1)
    return []


def lie_on_bed(puppet: Puppet, random: Generator, time: float) -> list[Prop]:
    height = random.uniform(0.4, 0.6)
    _lie(puppet, random, height, sprawl=0.35)
    body = puppet.vertices()
    width, length = np.maximum(np.ptp(body, axis=0)[:2] + 0.2, [random.uniform(0.9, 1.6), 2])
    middle = (body.min(0) + body.max(0)) / 2 * [1, 1, 0]
    return [furniture.bed(random, height, width, length).moved(np.eye(3), middle)]
