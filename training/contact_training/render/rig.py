"""Anny's skeleton, reduced to the joints that poses use, and bodies of any age and build on it."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from scipy import sparse

from contact_perception.body.mesh import Body
from contact_training.anny_body import anny_body, load_anny
from contact_training.render.geometry import SIDES, X, Y, Z, frame

FINGERS = [f"finger{finger}-{link}" for finger in range(1, 6) for link in range(1, 4)]
_SIDED = {
    "shoulder": "clavicle", "upper_arm": "upperarm01", "forearm": "lowerarm01", "hand": "wrist",
    "thigh": "upperleg01", "calf": "lowerleg01", "foot": "foot", "toes": "toe3-1",
    **{finger: finger for finger in FINGERS},
}  # fmt: skip
# Each joint and the Anny bone that starts there. Every other bone moves with its parent.
BONES = {
    "pelvis": "root", "waist": "spine04", "chest": "spine02", "neck": "neck01", "head": "head",
    **{
        f"{side}_{joint}": f"{bone}.{side[0].upper()}"
        for side in SIDES
        for joint, bone in _SIDED.items()
    },
}  # fmt: skip
JOINT = {name: index for index, name in enumerate(BONES)}
LIMBS = {"hand": ("upper_arm", "forearm", "hand"), "foot": ("thigh", "calf", "foot")}


def t_pose_axes(side: str, end: str) -> tuple[np.ndarray, np.ndarray]:
    """In the T-pose, which way a limb runs, and which way its elbow or knee points."""
    return (SIDES[side] * X, Y) if end == "hand" else (-Z, -Y)


@dataclass(frozen=True, eq=False)
class Figure:
    """One body in Anny's rest pose."""

    vertices: np.ndarray
    joints: np.ndarray
    to_t_pose: np.ndarray  # each joint's rotation: limbs straight, palms down, feet flat

    def length(self, first: str, second: str) -> float:
        return float(np.linalg.norm(self.joints[JOINT[first]] - self.joints[JOINT[second]]))

    @property
    def leg(self) -> float:
        return self.length("left_thigh", "left_calf") + self.length("left_calf", "left_foot")

    @property
    def arm(self) -> float:
        upper = self.length("left_upper_arm", "left_forearm")
        return upper + self.length("left_forearm", "left_hand")


class Rig:
    def __init__(self) -> None:
        self._anny = model = load_anny()
        self.body: Body = anny_body(model)
        labels = list(model.bone_labels)
        self._bones = [labels.index(bone) for bone in BONES.values()]

        def joint_of(bone: int) -> int:
            if labels[bone].startswith("toe"):
                bone = labels.index("toe3-1" + labels[bone][-2:])
            known = bone in self._bones
            return self._bones.index(bone) if known else joint_of(model.bone_parents[bone])

        self.parents = np.array([0, *(joint_of(model.bone_parents[b]) for b in self._bones[1:])])
        self.below = np.eye(len(BONES), dtype=bool)  # [a, b]: a moves b
        for joint, parent in enumerate(self.parents):
            self.below[:, joint] |= self.below[:, parent]

        joints = np.array([joint_of(bone) for bone in range(len(labels))])
        joints = joints[model.vertex_bone_indices.numpy()]
        rows = np.indices(joints.shape)[0]
        weights = model.vertex_bone_weights.numpy()
        self.weights = sparse.csr_array((weights.ravel(), (rows.ravel(), joints.ravel())))
        self.weights.eliminate_zeros()
        self.owners = self.weights.argmax(axis=1)  # the joint that moves each vertex most

        faces = self.body.faces
        edges = faces.ravel(), np.roll(faces, 1, axis=1).ravel()
        neighbours = sparse.csr_array((np.ones(faces.size), edges))
        self.smoothing = sparse.diags_array(1 / neighbours.sum(1).clip(1)) @ neighbours

    def figure(self, **phenotype: float) -> Figure:
        """Anny's gender, age, muscle, weight, height and proportions, each from 0 to 1."""
        with torch.no_grad():
            rest = self._anny(phenotype_kwargs=phenotype)
        joints = rest["rest_bone_heads"][0].numpy()[self._bones]
        return Figure(rest["rest_vertices"][0].numpy(), joints, self._to_t_pose(joints))

    def _to_t_pose(self, joints: np.ndarray) -> np.ndarray:
        rotations = np.tile(np.eye(3), (len(BONES), 1, 1))
        for side, sign in SIDES.items():
            at = {name: joints[JOINT[f"{side}_{name}"]] for name in _SIDED}
            upper, lower = at["forearm"] - at["upper_arm"], at["hand"] - at["forearm"]
            hinge = np.cross(upper, lower)
            arm, leg = frame(sign * X, -sign * Z), frame(-Z, X)
            knuckles = at["finger2-1"] - at["finger5-1"]
            straightened = {
                "upper_arm": arm @ frame(upper, hinge).T,
                "forearm": arm @ frame(lower, hinge).T,
                "hand": frame(sign * X, -Y) @ frame(at["finger3-1"] - at["hand"], knuckles).T,
                "thigh": leg @ frame(at["calf"] - at["thigh"], X).T,
                "calf": leg @ frame(at["foot"] - at["calf"], X).T,
                "foot": np.eye(3),
            }
            for name, rotation in straightened.items():
                rotations[self.below[JOINT[f"{side}_{name}"]]] = rotation
        return rotations


@cache
def rig() -> Rig:
    return Rig()
