"""HOT's 17 body parts. A part's id is its index here plus one; id 0 means no contact."""

import numpy as np

PARTS = (
    "head",
    "chest",
    "back",
    "left_upper_arm",
    "left_forearm",
    "left_hand",
    "right_upper_arm",
    "right_forearm",
    "right_hand",
    "butt",
    "hip",
    "left_thigh",
    "left_calf",
    "left_foot",
    "right_thigh",
    "right_calf",
    "right_foot",
)
PART_ID = {name: index + 1 for index, name in enumerate(PARTS)}


def mirrored(name: str) -> str:
    """The name of the same part or joint on the body's other side."""
    side, _, rest = name.partition("_")
    return {"left": f"right_{rest}", "right": f"left_{rest}"}.get(side, name)


MIRRORED_ID = np.array([0, *(PART_ID[mirrored(part)] for part in PARTS)], np.uint8)
