"""People of all ages and builds, with skin, hair and clothes."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from contact_perception.body.parts import PARTS
from contact_training.render.materials import Material, paint
from contact_training.render.rig import JOINT, Figure, rig

SKIN, HAIR, TOP, TROUSERS, SHOES = range(5)
SKIN_TONES = np.array([[246, 214, 190], [224, 172, 138], [176, 122, 84], [84, 54, 38]]) / 255
HAIR_TONES = np.array([[22, 18, 16], [60, 40, 26], [120, 74, 40], [196, 160, 100], [190] * 3]) / 255
CHILDREN = 0.25  # their share of all people


@dataclass(frozen=True, eq=False)
class Look:
    figure: Figure  # clothes included: their surface is what touches
    materials: list[Material]
    wears: np.ndarray  # each vertex's index in `materials`


def random_look(random: Generator) -> Look:
    # Anny's age is about 0.15 for a toddler, 0.67 for a young adult and 1 for the very old.
    age = random.uniform(0.15, 0.55) if random.random() < CHILDREN else random.uniform(0.6, 1)
    gender, muscle, weight, proportions = random.random(4).tolist()
    figure = rig().figure(
        age=age, gender=gender, muscle=muscle, weight=weight, proportions=proportions,
        height=random.uniform(0.22, 0.55),
    )  # fmt: skip
    wears = _outfit(figure, random)
    tone = random.uniform(0, 3)
    skin = np.array([np.interp(tone, range(4), channel) for channel in SKIN_TONES.T]) ** 2.2
    hair = random.choice(HAIR_TONES, p=[0.4, 0.25, 0.12, 0.13, 0.1]) ** 2.2
    materials = [
        Material(skin, 0.85 * skin, "clouds", 0.5),
        Material(hair, 0.5 * hair, "grain", 0.2),
        paint(random),
        paint(random, ("clouds",) * 6 + ("checks",), light=(0.1, 0.7)),
        paint(random, ("clouds",)),
    ]
    thickness = random.uniform([0, 0.006, 0.003, 0.003, 0.004], [0, 0.02, 0.014, 0.012, 0.008])
    return Look(_dressed(figure, wears != SKIN, thickness[wears]), materials, wears)


def _outfit(figure: Figure, random: Generator) -> np.ndarray:
    rest, joints = figure.vertices, figure.joints
    names = np.array([part.removeprefix("left_").removeprefix("right_") for part in PARTS])
    part = names[rig().body.parts - 1]
    folded = np.c_[abs(rest[:, 0]), rest[:, 1:]]  # both sides as the left one

    def beyond(joint: str, length: float) -> np.ndarray:
        return np.linalg.norm(folded - joints[JOINT[joint]], axis=1) > length

    sleeve = figure.arm * random.choice([0.1, 0.35, 0.35, 0.7, 0.92, 0.92])
    trouser = figure.leg * random.choice([0.35, 0.55, 1.1, 1.1, 1.1])
    wears = np.where(rest[:, 2] > joints[JOINT["waist"], 2] - random.uniform(0, 0.1), TOP, TROUSERS)
    arms = np.isin(part, ["upper_arm", "forearm"])
    wears[arms] = np.where(beyond("left_upper_arm", sleeve), SKIN, TOP)[arms]
    wears[np.isin(part, ["thigh", "calf"]) & beyond("left_thigh", trouser)] = SKIN
    wears[np.isin(part, ["hand", "head"])] = SKIN
    wears[part == "foot"] = SHOES if random.random() < 0.85 else SKIN

    crown = rest[:, 2].max() - joints[JOINT["head"], 2]
    _, behind, above = ((rest - joints[JOINT["head"]]) / crown).T
    hairline = np.interp(behind, [-0.55, -0.1, 0.25], [0.68, 0.45, -random.uniform(0, 0.7)])
    if random.random() < 0.93:
        wears[(part == "head") & (above > hairline)] = HAIR
    return wears


def _dressed(figure: Figure, covered: np.ndarray, thickness: np.ndarray) -> Figure:
    """Cloth smooths the body and adds to it."""
    vertices = figure.vertices.copy()
    for _ in range(6):
        vertices[covered] = (rig().smoothing @ vertices)[covered]
    normals = replace(rig().body, vertices=vertices).normals
    return replace(figure, vertices=vertices + normals * (rig().smoothing @ thickness)[:, None])
