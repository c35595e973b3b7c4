"""Activities on the feet. Each poses a puppet near the origin and returns the props it needs.

`time` moves the pose on, in seconds; the same random numbers give the same props at any time.
"""

import numpy as np
from numpy.random import Generator

from contact_training.render import furniture, hands
from contact_training.render.geometry import SIDES, X, Y, Z, about
from contact_training.render.puppet import Puppet
from contact_training.render.solids import Prop

PRESS = 0.006  # how far a sole or palm gives
GIVE = 0.022  # and how far flesh on a seat or wall
MISS = (0.045, 0.12)  # the gap of a near miss: plainly more than contact's 2 cm


def any_side(random: Generator) -> str:
    return str(random.choice(list(SIDES)))


def lean(puppet: Puppet, random: Generator, forwards: float, sway: float = 1.0) -> None:
    """Bend the spine by that many degrees, twist it a little, and look somewhere."""
    for joint in ("waist", "chest"):
        puppet.bend(joint, X, forwards / 2)
        puppet.bend(joint, Y, sway * random.normal(0, 2))
        puppet.bend(joint, Z, sway * random.normal(0, 6))
    puppet.bend("neck", X, random.uniform(-5, 20) - forwards / 3)
    puppet.bend("head", Z, random.normal(0, 20))


def stand_on(puppet: Puppet, sides: list[str]) -> None:
    """Lower the body until all these feet reach the floor; the nearer ones bend their knee."""
    feet = [f"{side}_foot" for side in sides]
    puppet.settle(-PRESS, max(feet, key=puppet.lowest))
    for foot in feet:
        puppet.plant(foot, -PRESS)


def stance(puppet: Puppet, random: Generator, crouch: float = 0.0, ahead: float = 0.0) -> None:
    """Both feet flat on the floor. `crouch` and `ahead` are in leg lengths."""
    leg, spread, stagger = puppet.figure.leg, random.uniform(-0.01, 0.12), random.normal(0, 0.06)
    for side, sign in SIDES.items():
        flat = np.array([sign * spread, sign * stagger - ahead + 0.04])
        offset = np.r_[flat, -np.sqrt(1 - flat @ flat) * (0.995 - crouch)] * leg
        toes = about(Z, sign * random.uniform(0, 20))
        puppet.reach(f"{side}_foot", puppet.at(f"{side}_thigh") + offset, toes @ -Y)
        puppet.orient(f"{side}_foot", toes)
    stand_on(puppet, list(SIDES))


def free_hands(puppet: Puppet, random: Generator, holding: float, hanging: float) -> list[Prop]:
    """Each hand holds something, with the chance `holding`, or gestures."""
    props = []
    for side in SIDES:
        if random.random() < holding:
            props.append(hands.hold(puppet, side, random, str(random.choice(list(hands.HELD)))))
        else:
            hands.gesture(puppet, side, random, hanging)
    return props


def stand(puppet: Puppet, random: Generator, time: float) -> list[Prop]:
    stance(puppet, random, crouch=random.uniform(0, 0.02))
    lean(puppet, random, random.uniform(-4, 12))
    return free_hands(puppet, random, 0, 0.6)


def hold(puppet: Puppet, random: Generator, time: float) -> list[Prop]:
    stance(puppet, random)
    lean(puppet, random, random.uniform(-4, 8))
    props = free_hands(puppet, random, 0.55, 0.7)
    return props + ([hands.backpack(puppet, random)] if not props or random.random() < 0.15 else [])


def crouch(puppet: Puppet, random: Generator, time: float) -> list[Prop]:
    depth = random.uniform(0.1, 0.55)
    puppet.bend("pelvis", X, 55 * depth)
    stance(puppet, random, crouch=depth, ahead=0.35 * depth)
    lean(puppet, random, random.uniform(5, 35))
    return free_hands(puppet, random, 0, 0.1)


def lift_foot(puppet: Puppet, random: Generator, time: float) -> list[Prop]:
    """A near miss: one foot is just above the floor."""
    stand(puppet, random, time)
    foot = f"{any_side(random)}_foot"
    puppet.shift(foot, random.uniform(-0.2, 0.15) * puppet.figure.leg * Y)
    puppet.bend(foot, X, random.uniform(-10, 25))
    puppet.plant(foot, random.uniform(*MISS))
    return []


def walk(puppet: Puppet, random: Generator, time: float) -> list[Prop]:
    """Towards -y. A foot on the floor stays where it is."""
    leg, on_floor = puppet.figure.leg, 0.6  # the share of a cycle
    stride, start = leg * random.uniform(0.8, 1.35), random.random()
    cycles = start + time * random.uniform(0.7, 0.9)
    lift, swing = random.uniform(0.07, 0.14), random.uniform(0.1, 0.35)
    puppet.origin = -stride * (cycles - start) * Y
    lean(puppet, random, random.uniform(0, 10), sway=0.4)
    heights = {}
    for side, sign in SIDES.items():
        foot, phase = f"{side}_foot", (cycles + (side == "left") / 2) % 1
        flight = max(0, (phase - on_floor) / (1 - on_floor))
        ahead = stride * (0.45 * on_floor - phase + (1 - np.cos(np.pi * flight)) / 2)
        drop = np.sqrt((0.995 * leg) ** 2 - ahead**2)
        puppet.reach(foot, puppet.at(f"{side}_thigh") - [sign * 0.01, ahead, drop], -Y)
        pitch = np.interp(phase, [0, 0.1, 0.38, on_floor + 0.05, 0.9, 1], [-14, 0, 0, 42, 0, -14])
        puppet.orient(foot, about(Z, 7 * sign) @ about(X, pitch))
        puppet.bend(f"{side}_toes", X, -max(0, pitch) * (1 - flight))
        heights[side] = lift * leg * np.sin(np.pi * flight) ** 0.6
        hands.place(puppet, side, 0.2, 0.1 - swing * np.cos(2 * np.pi * phase), -0.93)
        puppet.curl(side, 15)
    stand_on(puppet, [side for side, height in heights.items() if not height])
    for side, height in heights.items():
        puppet.plant(f"{side}_foot", height - PRESS)
    return [hands.backpack(puppet, random)] if random.random() < 0.15 else []


def jump(puppet: Puppet, random: Generator, time: float) -> list[Prop]:
    """In the air at time 0, and again every 1.6 seconds."""
    peak = random.uniform(0.12, 0.5)
    flight = np.sqrt(2 * peak / 9.81)  # from the peak to the floor
    since_peak = abs((time + flight * random.uniform(-0.7, 0.7) + 0.8) % 1.6 - 0.8)
    height = max(0, peak - 9.81 / 2 * since_peak**2)
    landed = np.sin(np.pi / 2 * max(0, since_peak - flight) / (0.8 - flight))
    stance(puppet, random, crouch=0.25 * landed, ahead=0.08 * landed)
    lean(puppet, random, random.uniform(-10, 15) + 25 * landed)
    free_hands(puppet, random, 0, 0.1)
    for side, sign in SIDES.items():
        tuck = random.uniform([0, -0.3, 0], [0.25, 0.35, 0.4]) * [sign, 1, 1]
        puppet.shift(f"{side}_foot", tuck * puppet.figure.leg * height / peak)
        puppet.bend(f"{side}_foot", X, random.uniform(10, 50) * height / peak)
    puppet.settle(height - PRESS)
    return []


def _at_table(puppet: Puppet, random: Generator, gaps: dict[str, float]) -> Prop:
    """Stand with the hands that `gaps` names so far above a table."""
    forwards = random.uniform(8, 22)
    puppet.bend("pelvis", X, forwards)
    stance(puppet, random, ahead=0.08)
    lean(puppet, random, forwards, sway=0.3)
    arm = puppet.figure.arm
    height = puppet.at("left_upper_arm")[2] - arm * random.uniform(0.72, 0.88)
    thighs = puppet.surface("hip", "left_thigh", "right_thigh")[:, 1].min()
    edge = min(thighs - 0.06, puppet.at("left_upper_arm")[1] - 0.2 * arm)
    for side, sign in SIDES.items():
        x = puppet.at(f"{side}_upper_arm")[0] + sign * random.uniform(0, 0.2) * arm
        if side in gaps:
            puppet.reach(f"{side}_hand", np.array([x, edge - 0.04, height + 0.03]), Y + sign * X)
            hands.flatten(puppet, side, about(Z, sign * random.uniform(-25, 25)) @ -Y, -Z)
            puppet.plant(f"{side}_hand", height + gaps[side])
        else:
            hands.place(puppet, side, *random.uniform([0.1, 0.3, -0.4], [0.5, 0.6, 0]))
            puppet.plant(f"{side}_hand", max(puppet.lowest(f"{side}_hand"), height + MISS[1]))
    return furniture.table(random, height, -edge).moved(about(Z, 180), np.zeros(3))


def lean_on_table(puppet: Puppet, random: Generator, time: float) -> list[Prop]:
    """With one hand or both. In time, the first lets go and comes back."""
    gaps = dict.fromkeys(random.permutation(list(SIDES))[: random.integers(1, 3)].tolist(), -PRESS)
    gaps[next(iter(gaps))] += 0.2 * max(0, -np.cos(2 * time))
    return [_at_table(puppet, random, gaps)]


def reach_for(puppet: Puppet, random: Generator, time: float) -> list[Prop]:
    """A near miss: a hand is over a table, and just in front of a thing on it."""
    side, gap = any_side(random), random.uniform(*MISS)
    table = _at_table(puppet, random, {side: gap})
    thing = hands.thing(str(random.choice(["cup", "bottle", "sports_ball"])), random)
    hand, low = puppet.surface(f"{side}_hand"), thing.corners().min(0)
    at = [hand[:, 0].mean(), hand[:, 1].min() - gap + low[1], table.corners()[:, 2].max() - low[2]]
    return [table, thing.moved(np.eye(3), np.array(at))]


def lean_on_wall(puppet: Puppet, random: Generator, time: float) -> list[Prop]:
    """With the back, or with one hand; three times in ten the wall is just out of reach."""
    gap = random.uniform(*MISS) if random.random() < 0.3 else 0
    if random.random() < 0.5:
        puppet.bend("pelvis", X, -random.uniform(2, 7))
        stance(puppet, random, ahead=random.uniform(0.12, 0.28) * (not gap))
        lean(puppet, random, 6, sway=0.2)
        props = free_hands(puppet, random, 0.2, 0.2)
        back = puppet.surface("back", "butt")[:, 1].max()
        return [*props, furniture.partition(random, back + (gap or -GIVE))]
    side = any_side(random)
    sign, outwards = SIDES[side], about(Z, SIDES[side] * random.choice([0, 90])) @ -Y
    puppet.turn("pelvis", about(np.cross(Z, outwards), random.uniform(2, 7)))
    stance(puppet, random)
    lean(puppet, random, 3, sway=0.3)
    hands.gesture(puppet, "right" if sign > 0 else "left", random, hanging=1)
    wrist = (outwards * 0.9 + random.uniform(-0.2, 0.3) * Z) * puppet.figure.arm
    puppet.reach(f"{side}_hand", puppet.at(f"{side}_upper_arm") + wrist, -Z)
    hands.flatten(puppet, side, Z, outwards)
    reach = (puppet.surface(f"{side}_hand") @ outwards).max()
    turned = np.c_[np.cross(outwards, Z), outwards, Z]
    return [furniture.partition(random, reach + (gap or -PRESS)).moved(turned, np.zeros(3))]
