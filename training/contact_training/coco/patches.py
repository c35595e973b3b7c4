"""From a part's label to vertices: the side of the part that the posture and object imply."""

from functools import cache

import numpy as np

from contact_perception.body.mesh import Body
from contact_perception.body.parts import PART_ID

SEATS = {"chair", "bench", "couch", "bed", "toilet", "supporting", "other", "boat", "surfboard"}
MOUNTS = {"horse", "motorcycle", "bicycle", "elephant", "cow"}
SHOULDERED = {"backpack", "handbag", "umbrella", "baseball_bat", "skis"}
MOUTHED = {
    "toothbrush", "cup", "bottle", "wine_glass", "fork", "spoon", "banana", "apple", "sandwich",
    "hot_dog", "pizza", "donut", "cake", "carrot", "orange", "broccoli",
}  # fmt: skip
LYING = {"lie_back": "back", "lie_front": "front", "lie_side": "outer"}
USUAL = {
    "head": "outer", "chest": "front", "back": "back", "upper_arm": "outer", "forearm": "under",
    "hand": "palm", "butt": "back", "hip": "outer", "thigh": "front", "calf": "front",
    "foot": "sole",
}  # fmt: skip


def side_touched(part: str, posture: str, thing: str) -> str:
    limb = part.removeprefix("left_").removeprefix("right_")
    resting = thing in SEATS
    if posture in LYING and resting and limb in {"head", "upper_arm", "thigh", "calf", "foot"}:
        return LYING[posture]
    match limb:
        case "thigh" | "calf" if thing in MOUNTS or posture == "ride":
            return "inner"
        case "thigh" if posture == "sit" and (resting or thing == "skateboard"):
            return "back"
        case "calf" | "upper_arm" | "head" if posture == "sit" and resting:
            return "back"
        case "butt" if posture in {"sit", "ride"}:
            return "seat"
        case "foot" if posture == "kneel" and resting:
            return "toes"
        case "foot" if thing == "sports_ball":
            return "front"
        case "upper_arm" if thing in SHOULDERED:
            return "shoulder"
        case "head" if thing in MOUTHED:
            return "mouth"
        case "hip" if thing in {"dining_table", "other", "sink", "oven"} and posture != "lie_side":
            return "front"
    return USUAL[limb]


@cache
def patch(body: Body, part: str, side: str) -> np.ndarray:
    """Which of the part's own vertices, in `body.by_part` order, make up that side of it."""
    own = body.parts == PART_ID[part]
    points, normals = body.vertices[own], body.normals[own]
    low, high = points.min(0), points.max(0)
    _, depth, height = ((points - low) / (high - low)).T  # 0 at the part's front and bottom
    outward = normals[:, 0] * np.sign(points[:, 0])
    backward, upward = normals[:, 1], normals[:, 2]
    sides = {
        "front": backward < -0.5,
        "back": backward > 0.5,
        "inner": outward < -0.45,
        "outer": outward > 0.65,
        "under": upward < -0.4,
        "sole": (upward < -0.5) & (points[:, 2] < low[2] + 0.02),
        "toes": (upward < -0.3) & (depth < 0.35),
        "seat": (height < 0.55) & (backward - upward > 0.5),
        "shoulder": (height > 0.7) & (upward > 0.3),
        "mouth": (depth < 0.2) & (abs(height - 0.32) < 0.08) & (backward < 0),
        "palm": normals @ _palm_direction(points) > 0.2,
    }
    return sides[side]


def _palm_direction(hand: np.ndarray) -> np.ndarray:
    """A hand's flattest axis, pointing the way palms face at rest: inwards and down."""
    centre = hand.mean(0)
    axis = np.linalg.svd(hand - centre, full_matrices=False)[2][-1]
    return axis * np.sign(axis @ [-np.sign(centre[0]), 0, -1])
