"""From keypoints, outlines and labels to where parts and their contacts lie in a photo."""

import cv2
import numpy as np

from contact_perception.body.parts import PARTS
from contact_training.coco.patches import side_touched
from contact_training.coco.photos import Human, Photo

FACE = slice(0, 5)
LEFT_JOINTS = {"shoulder": 5, "elbow": 7, "wrist": 9, "hip": 11, "knee": 13, "ankle": 15}
# A part is a capsule on the line between two joints: they, how far along the line its two ends
# are, and its radius in trunk lengths.
CAPSULES = {
    "head": ("face", "face", 0, 0, 0.22),
    "chest": ("shoulder", "hip", 0.25, 0.55, 0.24),
    "back": ("shoulder", "hip", 0.25, 0.7, 0.24),
    "upper_arm": ("shoulder", "elbow", 0.1, 0.85, 0.11),
    "forearm": ("elbow", "wrist", 0.1, 0.85, 0.09),
    "hand": ("wrist", "elbow", -0.15, -0.45, 0.11),
    "butt": ("hip", "shoulder", -0.05, -0.15, 0.22),
    "hip": ("hip", "shoulder", 0.1, 0, 0.22),
    "thigh": ("hip", "knee", 0.25, 0.85, 0.14),
    "calf": ("knee", "ankle", 0.1, 0.8, 0.11),
    "foot": ("ankle", "knee", -0.1, -0.2, 0.17),
}
SIZE_IN_TRUNKS = {("shoulder", "hip"): 1.0, ("hip", "knee"): 0.82, ("shoulder", "elbow"): 0.56}


def _joint(human: Human, name: str, side: str) -> np.ndarray:
    if name == "face":
        points = human.keypoints[FACE]
    else:
        pair = human.keypoints[LEFT_JOINTS[name] :][:2]
        points = {"left": pair[:1], "right": pair[1:]}.get(side, pair)
    known = points[~np.isnan(points[:, 0])]
    return known.mean(0) if len(known) else np.full(2, np.nan)


def capsules(human: Human) -> tuple[np.ndarray, np.ndarray]:
    """Each part's two ends (17, 2, 2), NaN where unknown, and its radius (17,), in pixels."""
    ends, radii = [], []
    for part in PARTS:
        side, _, limb = part.partition("_")
        first, second, begin, end, radius = CAPSULES[limb or part]
        a, b = _joint(human, first, side), _joint(human, second, side)
        if np.isnan(b[0]) and begin <= 0:  # a hand, foot or seat is near its joint anyway
            b = a
        ends.append([a + begin * (b - a), a + end * (b - a)])
        radii.append(radius)
    # Foreshortening only shrinks a limb, so the longest one tells the scale.
    lengths = [
        np.linalg.norm(_joint(human, a, side) - _joint(human, b, side)) / share
        for (a, b), share in SIZE_IN_TRUNKS.items()
        for side in ("left", "right")
    ]
    trunk = np.nanmax([*lengths, 0.25 * (human.box[2:] - human.box[:2]).max()])
    return np.array(ends), trunk * np.array(radii)


def fit_capsules(pixels: np.ndarray, parts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `capsules`, along the longest axis of each part's own points (n, 2)."""
    ends, radii = np.full((len(PARTS), 2, 2), np.nan), np.zeros(len(PARTS))
    for index in range(len(PARTS)):
        if len(own := pixels[parts == index + 1]) > 1:
            spreads, axes = np.linalg.eigh(np.cov(own.T))
            across, along = np.sqrt(spreads.clip(0))
            ends[index] = own.mean(0) + np.outer([-1, 1], axes[:, 1]) * 1.5 * (along - across)
            radii[index] = 1.5 * across
    return ends, radii


def distances(pixels: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """From pixels (H, W, 2) to each of the segments (n, 2, 2): (n, H, W)."""
    start, along = ends[:, None, None, 0], (ends[:, 1] - ends[:, 0])[:, None, None]
    offset = pixels - start
    share = ((offset * along).sum(-1) / (along * along).sum(-1).clip(1e-6)).clip(0, 1)
    return np.linalg.norm(offset - share[..., None] * along, axis=-1)


def silhouette(human: Human, pixels: np.ndarray) -> np.ndarray:
    """Which of a regular grid of pixels (H, W, 2) lie inside the person's outline."""
    origin, step = pixels[0, 0], pixels[1, 1] - pixels[0, 0]
    inside = np.zeros([4 * n for n in pixels.shape[:2]], np.uint8)
    for ring in human.outline:
        cv2.fillPoly(inside, [np.rint((ring - origin) / step * 4 + 1.5).astype(np.int32)], [255])
    return cv2.resize(inside, pixels.shape[1::-1], interpolation=cv2.INTER_AREA) > 127


def contact_mask(
    photo: Photo, human: Human, pixels: np.ndarray, ends: np.ndarray, radii: np.ndarray
) -> np.ndarray:
    """HOT part ids over a grid of pixels (H, W, 2), for a labelled person's `capsules`."""
    assert human.label is not None
    mask = np.zeros(pixels.shape[:2], np.int64)
    near_body = np.ones(mask.shape, bool)
    if human.outline:
        inside = silhouette(human, pixels).astype(np.uint8)
        near_body = cv2.dilate(inside, np.ones((3, 3), np.uint8)) > 0
    cell = np.abs(pixels[1, 1] - pixels[0, 0]).max()
    for index in np.argsort(-radii):  # small parts are painted last, over large ones
        part, radius = PARTS[index], max(radii[index], cell)
        if part not in human.label.contact or np.isnan(ends[index]).any():
            continue
        thing, axis = human.label.contact[part], ends[index]
        side = side_touched(part, human.label.posture, thing)
        if side in {"sole", "seat", "under"} or (side == "back" and "thigh" in part):
            axis = axis + np.array([0, 0.35 * radii[index]])  # weight rests on the lower edge
        region = distances(pixels, axis[None])[0] <= radius
        on_thing = np.zeros(mask.shape, bool)
        for name, box in photo.things:
            if name == thing:
                on_thing |= ((pixels > box[:2] - cell) & (pixels < box[2:] + cell)).all(-1)
        for limit in (near_body, on_thing):
            if (region & limit).sum() >= region.sum() / 4:
                region &= limit
        mask[region] = index + 1
    return mask
