"""Which vertices touch what: the definition of contact in rendered scenes."""

import numpy as np
from scipy.spatial import KDTree

from contact_training.render.acts import Act
from contact_training.render.rig import rig
from contact_training.render.solids import Prop

REACH = 0.02  # a vertex touches a surface that it is this near to,
FACING = 0.3  # if the cosine between its normal and the way to the surface is at least this
FRINGE = 0.055  # leg lengths: 4.5 cm on an adult


def touched(act: Act, props: list[Prop]) -> np.ndarray:
    """For each vertex, the index of the nearest prop that it touches, or -1."""
    nearest, which = np.full(len(act.vertices), np.inf), np.full(len(act.vertices), -1)
    low, high = act.vertices.min(0), act.vertices.max(0)
    middle, radius = (low + high)[None] / 2, np.linalg.norm(high - low) / 2 + REACH
    for number, prop in enumerate(props):
        for solid in (solid for solid in prop.solids if solid.distance(middle) <= radius):
            index, distance, out = solid.near(act.vertices, REACH)
            won = (distance < nearest[index]) & ((act.normals[index] * -out).sum(1) >= FACING)
            nearest[index[won]], which[index[won]] = distance[won], number
    _trim_fringes(act, which)
    return which


def _trim_fringes(act: Act, which: np.ndarray) -> None:
    """A palm on a table spills a few vertices over the wrist, yet nobody would say that the
    forearm touches. So drop a part's patch if it all lies on the edge of a larger one."""
    vertices, parts = act.vertices, rig().body.parts
    for prop in np.unique(which[which >= 0]):
        patches = [
            np.flatnonzero((which == prop) & (parts == p)) for p in set(parts[which == prop])
        ]
        sizes = [np.linalg.norm(np.ptp(vertices[patch], axis=0)) for patch in patches]
        for patch, size in zip(patches, sizes, strict=True):
            larger = [other for other, its in zip(patches, sizes, strict=True) if its > 1.5 * size]
            if larger:
                gaps, _ = KDTree(vertices[np.concatenate(larger)]).query(vertices[patch])
                if gaps.max() < FRINGE * act.look.figure.leg:
                    which[patch] = -1
