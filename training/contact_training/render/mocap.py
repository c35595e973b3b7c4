"""Poses from motion capture: the frames that happen on a flat floor, fitted to any figure."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy import ndimage
from scipy.spatial.transform import Rotation

from contact_perception.errors import InputError
from contact_training.render.bvh import Motion, read_bvh
from contact_training.render.geometry import SIDES, level
from contact_training.render.puppet import Puppet
from contact_training.render.rig import t_pose_axes
from contact_training.render.solids import Prop
from contact_training.render.upright import MISS, stand_on

# Our joints, parents first, and their names in CMU's, MotionBuilder's and Mixamo's skeletons.
TRUNK = {"pelvis": "hips", "waist": "spine", "chest": "spine1", "head": "head"}
LIMBS = {
    "hand": {"upper_arm": "arm", "forearm": "forearm", "hand": "hand"},
    "foot": {"thigh": "upleg", "calf": "leg", "foot": "foot"},
}
NEEDED = [
    *TRUNK.values(),
    *(side + name for side in SIDES for limb in LIMBS.values() for name in limb.values()),
    *(f"{side}toebase" for side in SIDES),
]
ON_FLOOR = 0.04  # leg lengths: the noise of a planted foot
LONGEST_FLIGHT = 0.8  # seconds; anybody who stays up longer is on something that we cannot see
MOST_POSES = 300  # kept from a clip


@dataclass(frozen=True, eq=False)
class Clip:
    rotations: dict[str, np.ndarray]  # (poses, 3, 3) by joint, as `Puppet` has them
    clearance: dict[str, np.ndarray]  # (poses,) by side: of the foot, in leg lengths
    digest: str  # of the motion, whatever the file's name or line endings


def list_clips(paths: list[Path]) -> list[Path]:
    files = []
    for path in paths:
        inside = sorted(path.rglob("[!.]*.[bB][vV][hH]")) if path.is_dir() else [path]
        if not inside:
            raise InputError(f"{path} holds no .bvh file")
        files += inside
    return files


def read_clip(path: Path) -> Clip:
    motion = read_bvh(path)
    if missing := [name for name in NEEDED if name not in motion.rest]:
        raise InputError(f"{path} lacks the joints {', '.join(missing)}")
    rest = motion.rest
    left, up = rest["leftupleg"] - rest["rightupleg"], rest["head"] - rest["hips"]
    left, up = (np.sign(v) * (abs(v) == abs(v).max()) for v in (left, up))
    axes = np.array([left, np.cross(up, left), up])  # from the file's to ours
    leg = np.linalg.norm(rest["leftfoot"] - rest["leftupleg"])
    if not np.isclose(np.linalg.det(axes), 1) or not leg:
        raise InputError(f"{path}: its skeleton does not stand upright at rest")

    # The first frame is usually a calibration pose, not part of the motion.
    moving = slice(min(1, len(motion.positions["hips"]) - 1), None)
    joints = [[f"{side}foot", f"{side}toebase"] for side in SIDES]
    heights = np.array([[motion.positions[j][moving] @ up / leg for j in pair] for pair in joints])
    clearance = (heights - np.quantile(heights.min(0), 0.05, axis=1)[:, None]).min(1)
    flights, _ = ndimage.label(clearance.min(0) > ON_FLOOR)
    kept = np.bincount(flights) * motion.frame_time <= LONGEST_FLIGHT
    kept[flights[[0, -1]]] = False  # nothing shows that it began and ended on the floor
    poses = np.flatnonzero((flights == 0) | kept[flights])
    if not len(poses):
        raise InputError(f"{path}: the feet are never on the floor")
    poses = poses[:: -(-len(poses) // MOST_POSES)]
    rotations = {joint: r[moving][poses] for joint, r in _retarget(motion, axes).items()}
    digest = hashlib.sha256(np.stack(list(rotations.values())).astype(np.float16).tobytes())
    return Clip(rotations, dict(zip(SIDES, clearance[:, poses], strict=True)), digest.hexdigest())


def _retarget(motion: Motion, axes: np.ndarray) -> dict[str, np.ndarray]:
    """A file's rest pose need not be a T-pose, so each limb is first turned from one into it."""
    rotations = {joint: axes @ motion.rotations[name] @ axes.T for joint, name in TRUNK.items()}
    for side in SIDES:
        for end, limb in LIMBS.items():
            names = [side + name for name in limb.values()]
            bones = np.diff([axes @ motion.rest[name] for name in names], axis=0)
            for joint, name, bone in zip(limb, names, bones[[0, 1, 1]], strict=True):
                to_rest = Rotation.align_vectors(bone, t_pose_axes(side, end)[0])[0].as_matrix()
                rotations[f"{side}_{joint}"] = axes @ motion.rotations[name] @ axes.T @ to_rest
    return rotations


def perform(puppet: Puppet, random: Generator, time: float, clips: list[Clip]) -> list[Prop]:
    """An activity: one pose of one clip, facing -y."""
    clip = clips[random.integers(len(clips))]
    pose = random.integers(len(clip.clearance["left"]))
    for joint, rotations in clip.rotations.items():
        puppet.orient(joint, rotations[pose])
    puppet.turn("pelvis", level(puppet.rotation("pelvis")).T)

    heights = {side: clearance[pose] for side, clearance in clip.clearance.items()}
    planted = [side for side, height in heights.items() if height <= ON_FLOOR]
    for side in SIDES:
        puppet.curl(side, random.uniform(5, 35))
    for side in planted:
        foot = puppet.rotation(f"{side}_foot")
        flat = foot[2, 2] > np.cos(np.radians(22))
        if flat or foot[2, 1] > 0:  # on the sole, or on the toes
            puppet.orient(f"{side}_foot" if flat else f"{side}_toes", level(foot))
    if planted:
        stand_on(puppet, planted)
    else:
        puppet.settle(max(MISS[0], min(heights.values()) * puppet.figure.leg))
    for lifted in (f"{side}_foot" for side in SIDES if side not in planted):
        puppet.plant(lifted, max(puppet.lowest(lifted), MISS[0]))
    return []
