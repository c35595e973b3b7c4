"""The Anny body, divided into HOT's parts."""

from typing import Any

import numpy as np

from contact_perception.body.mesh import Body
from contact_perception.body.parts import PART_ID

# The start of a bone's name, and the part that the bone moves. All other bones are the trunk's.
BONE_PARTS = {
    ("neck", "head", "eye"): "head",
    ("upperarm",): "upper_arm",
    ("lowerarm",): "forearm",
    ("wrist", "finger", "metacarpal"): "hand",
    ("lowerleg",): "calf",
    ("foot", "toe"): "foot",
}


def load_anny() -> Any:
    """Slow: about a minute the first time, while Anny fills its cache."""
    import anny

    return anny.Anny(skinning_method="lbs")


def anny_body(model: Any) -> Body:
    rest = model()
    vertices = rest["rest_vertices"][0].numpy()
    joints = dict(zip(model.bone_labels, rest["rest_bone_heads"][0].numpy(), strict=True))
    regions = ["trunk", *BONE_PARTS.values()]
    region_of_bone = np.array([_region(bone) for bone in model.bone_labels])
    of_bones = region_of_bone[model.vertex_bone_indices.numpy()]
    weights = model.vertex_bone_weights.numpy()
    pull = [(weights * (of_bones == region)).sum(1) for region in regions]
    names = np.array(regions)[np.argmax(pull, axis=0)]

    # Bones do not tell front from back, nor where the seat ends: the trunk is cut by position.
    x, y, z = vertices.T
    hip_height, waist_height = joints["upperleg01.L"][2], joints["spine04"][2]
    behind = y > joints["upperleg01.L"][1]
    trunk = np.select(
        [z < hip_height - 0.13, (z < waist_height) & (y > 0.005), z < waist_height, behind],
        ["thigh", "butt", "hip", "back"],
        "chest",
    )
    names = np.where(names == "trunk", trunk, names)
    sides = np.where(x > 0, "left", "right")
    parts = [PART_ID.get(n) or PART_ID[f"{side}_{n}"] for n, side in zip(names, sides, strict=True)]
    grounded = (vertices - [0, 0, z.min()]).astype(np.float32)
    return Body("anny", grounded, model.faces.numpy().astype(np.int32), np.array(parts, np.uint8))


def _region(bone: str) -> str:
    return next((part for starts, part in BONE_PARTS.items() if bone.startswith(starts)), "trunk")
