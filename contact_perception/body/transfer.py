"""Carry per-vertex results from one body to another, by bending one T-pose onto the other."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from contact_perception.body.mesh import ANNY, Body
from contact_perception.errors import InputError

# Lengths are shares of the body's height.
SPACING = 0.018  # of the points that are bent
STIFFNESS = np.geomspace(0.15, 0.02, 16)  # how far each round's pull spreads
NORMAL_WEIGHT = 0.025  # keeps a palm from matching the back of the hand
WORST_FIT = 0.03


def nearest_vertices(source: Body, target: Body) -> np.ndarray:
    """For each vertex of `target`, the same spot on `source`; on the same part, if it has parts."""
    own, other = _surface(source), _surface(target)
    anchors, goals = (_thinned(points) for points in (own, other))
    bent, tree = anchors.copy(), KDTree(goals)
    for reach in STIFFNESS:
        ahead, back = tree.query(bent)[1], KDTree(bent).query(goals)[1]
        pulled = np.r_[np.arange(len(bent)), back]
        pulls = (np.r_[goals[ahead], goals] - bent[pulled])[:, :3]
        bent[:, :3] += _spread(pulls, anchors[pulled], anchors, reach)
    misfits = tree.query(bent)[0], KDTree(bent).query(goals)[0]
    spans = np.ptp(own[:, 0]) / np.ptp(other[:, 0])
    if max(np.quantile(misfit, 0.95) for misfit in misfits) > WORST_FIT or not 0.8 < spans < 1.25:
        raise InputError("the mesh is not a person in the T-pose of SMPL's template")

    _, near = KDTree(anchors).query(own, k=4)
    own[:, :3] += (bent - anchors)[near, :3].mean(1)
    same_part = float(target.parts.all())
    return KDTree(np.c_[own, same_part * source.parts]).query(np.c_[other, target.parts])[1]


def _surface(body: Body) -> np.ndarray:
    """Position and weighted normal (V, 6), standing centred on the origin and 1 tall."""
    if body.name == "anny":  # which rests with its arms down
        body = replace(body, vertices=np.load(ANNY)["t_pose"])
    low, high = body.vertices.min(0), body.vertices.max(0)
    points = (body.vertices - (low + high) / 2) / max(high[2] - low[2], 1e-9)
    return np.c_[points, NORMAL_WEIGHT * body.normals].astype(float)


def _thinned(surface: np.ndarray) -> np.ndarray:
    """Evenly spaced, so that a finely meshed face pulls no harder than a thigh."""
    return surface[np.unique(surface[:, :3] // SPACING, axis=0, return_index=True)[1]]


def _spread(values: np.ndarray, at: np.ndarray, to: np.ndarray, reach: float) -> np.ndarray:
    weights = np.exp(
        cdist(to[:, :3], at[:, :3], "sqeuclidean").astype(np.float32) / -float(2 * reach**2)
    )
    return weights @ values.astype(np.float32) / weights.sum(1, keepdims=True)
