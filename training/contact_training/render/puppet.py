"""Pose a figure by turning its joints and placing its hands and feet."""

import numpy as np

from contact_perception.body.parts import PART_ID
from contact_training.render.geometry import SIDES, Y, Z, about, frame, unit
from contact_training.render.rig import FINGERS, JOINT, LIMBS, Figure, rig, t_pose_axes


class Puppet:
    """Starts in the T-pose. Rotations are in the world's axes, and measured from that pose."""

    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self.origin = np.zeros(3)  # of the pelvis
        self.rotations = np.tile(np.eye(3), (len(JOINT), 1, 1))

    def joints(self) -> np.ndarray:
        rest, parents = self.figure.joints, rig().parents
        turned = (self.rotations @ self.figure.to_t_pose)[parents]
        return self.origin + rig().below.T @ np.einsum("jab,jb->ja", turned, rest - rest[parents])

    def at(self, joint: str) -> np.ndarray:
        return self.joints()[JOINT[joint]]

    def rotation(self, joint: str) -> np.ndarray:
        return self.rotations[JOINT[joint]].copy()

    def vertices(self, which: np.ndarray | slice = slice(None)) -> np.ndarray:
        """By linear blend skinning."""
        turned = self.rotations @ self.figure.to_t_pose
        shifts = self.joints() - np.einsum("jab,jb->ja", turned, self.figure.joints)
        weights = rig().weights[which]
        blended = (weights @ turned.reshape(-1, 9)).reshape(-1, 3, 3)
        return np.einsum("vab,vb->va", blended, self.figure.vertices[which]) + weights @ shifts

    def surface(self, *parts: str) -> np.ndarray:
        """The vertices of these parts."""
        return self.vertices(np.flatnonzero(np.isin(rig().body.parts, [PART_ID[p] for p in parts])))

    def lowest(self, *parts: str) -> float:
        return float((self.surface(*parts) if parts else self.vertices())[:, 2].min())

    def turn(self, joint: str, rotation: np.ndarray) -> None:
        """Along with all that hangs on the joint."""
        moved = rig().below[JOINT[joint]]
        self.rotations[moved] = rotation @ self.rotations[moved]

    def orient(self, joint: str, rotation: np.ndarray) -> None:
        self.turn(joint, rotation @ self.rotation(joint).T)

    def bend(self, joint: str, axis: np.ndarray, degrees: float) -> None:
        """About an axis of the T-pose, wherever the joint has carried it."""
        self.turn(joint, about(self.rotation(joint) @ axis, degrees))

    def reach(self, end: str, target: np.ndarray, pole: np.ndarray) -> None:
        """Bring a wrist or ankle as near `target` as it gets, its elbow or knee towards `pole`."""
        side, kind = end.split("_")
        top, middle = (f"{side}_{name}" for name in LIMBS[kind][:2])
        a, b = self.figure.length(top, middle), self.figure.length(middle, end)
        line = target - self.at(top)
        span = np.clip(np.linalg.norm(line), 0.3 * (a + b), a + b)
        along, out, hinge = frame(line, pole).T
        ahead = (a * a - b * b + span * span) / (2 * span)
        upper = ahead * along + np.sqrt(max(a * a - ahead * ahead, 0)) * out
        axis, point = t_pose_axes(side, kind)
        straight = frame(axis, np.cross(axis, point))
        self.orient(top, frame(upper, hinge) @ straight.T)
        self.orient(middle, frame(span * along - upper, hinge) @ straight.T)

    def shift(self, end: str, offset: np.ndarray) -> None:
        """Move a hand or foot without turning it."""
        side, kind = end.split("_")
        pole = self.rotation(f"{side}_{LIMBS[kind][0]}") @ t_pose_axes(side, kind)[1]
        pole += self.rotation(f"{side}_{LIMBS[kind][1]}") @ t_pose_axes(side, kind)[1]
        rotation = self.rotation(end)
        self.reach(end, self.at(end) + offset, pole)
        self.orient(end, rotation)

    def plant(self, end: str, height: float) -> None:
        """Put the lowest point of a hand or foot at that height, if the limb is long enough."""
        self.shift(end, (height - self.lowest(end)) * Z)

    def settle(self, height: float, *parts: str) -> None:
        """Move the whole body so that the lowest point of these parts, or of all, is there."""
        self.origin = self.origin + (height - self.lowest(*parts)) * Z

    def sag(self, joint: str, height: float, *parts: str) -> None:
        """Swing a joint up or down until the far half of these parts rests at that height."""
        offsets = self.surface(*parts) - self.at(joint)
        distances = np.linalg.norm(offsets, axis=1)
        far = offsets[distances > distances.max() / 2]
        ahead = unit(far.mean(0) * [1, 1, 0])
        angles = np.radians(np.arange(-70, 70.1, 0.5))
        heights = np.c_[np.cos(angles), -np.sin(angles)] @ np.stack([far[:, 2], far @ ahead])
        best = abs(self.at(joint)[2] + heights.min(1) - height).argmin()
        self.turn(joint, about(np.cross(Z, ahead), np.degrees(angles[best])))

    def curl(self, side: str, degrees: float) -> None:
        """Close each link of the fingers by that much, and the thumb's by less."""
        axis = self.rotation(f"{side}_hand") @ (SIDES[side] * Y)
        for finger in FINGERS:
            share = 0.3 if finger.startswith("finger1") else 1
            self.turn(f"{side}_{finger}", about(axis, share * degrees))
