"""Files in the formats of SMPL and of DAMON's release, which may not be redistributed."""

import pickle
import sys
from dataclasses import replace
from functools import cache
from types import SimpleNamespace
from unittest import mock

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from contact_perception.body.mesh import ANNY, Body
from contact_perception.body.parts import PART_ID
from contact_perception.sources.pictures import write_picture


class Ch:
    """Pickles as chumpy's arrays do."""

    __module__ = "chumpy.ch"

    def __init__(self, x):
        self.x, self._dirty_vars, self._itr = x, set(), None


@cache
def stand_in(count=6890):
    """Anny with that many of its vertices, shuffled, stouter, and with arms and legs splayed."""
    anny, points = Body.load(ANNY), np.load(ANNY)["t_pose"].astype(float)
    kept = np.random.default_rng(0).permutation(len(points))[:count]
    faces = KDTree(points[kept]).query(points)[1][anny.faces]
    faces = faces[(faces != np.roll(faces, 1, axis=1)).all(1)]
    x, y, z = points[kept].T
    z = z - 0.12 * (abs(x) - 0.2).clip(0)
    x = x + np.sign(x) * 0.06 * (0.75 - z).clip(0)
    bent = np.c_[1.03 * x, 1.25 * y, 1.06 * z].astype(np.float32)
    return replace(anny, name="stand-in", vertices=bent, faces=faces, parts=anny.parts[kept]), kept


def model_arrays(count=6890):
    """y is up. Every vertex follows the root joint, and the first shape widens the body."""
    body, _ = stand_in(count)
    template = body.vertices[:, [0, 2, 1]].astype(float) * [1, 1, -1] - [0, 1, 0]
    shapes = np.zeros((count, 3, 10))
    shapes[:, 0, 0] = template[:, 0]
    return {
        "v_template": template,
        "f": body.faces.astype(np.uint32),
        "shapedirs": shapes,
        "posedirs": np.zeros((count, 3, 207)),
        "weights": np.eye(24)[np.zeros(count, int)],
        "J_regressor": np.full((24, count), 1 / count),
        "kintree_table": np.array([np.arange(24) - 1, np.arange(24)]).astype(np.uint32),
    }


def write_smpl(path):
    arrays = model_arrays()
    arrays |= {"shapedirs": Ch(arrays["shapedirs"]), "bs_style": "lbs"}
    arrays["J_regressor"] = sparse.csc_matrix(arrays["J_regressor"])
    chumpy = SimpleNamespace(Ch=Ch)
    with mock.patch.dict(sys.modules, {"chumpy": chumpy, "chumpy.ch": chumpy}):
        path.write_bytes(pickle.dumps(arrays, protocol=2))
    return path


def write_release(root, file, count, **changes):
    """Noise for pictures; everybody stands, and every other one holds a cup. None drops a key."""
    random, parts = np.random.default_rng(count), stand_in()[0].parts
    foot, hand = (np.flatnonzero(parts == PART_ID[part]) for part in ("left_foot", "right_hand"))
    by_object = [
        {"supporting": list(foot), "cup": hand[: 99 * (i % 2)].tolist()} for i in range(count)
    ]
    columns = {
        "pose": np.tile(np.r_[np.pi, np.zeros(71)], (count, 1)),
        "shape": np.zeros((count, 10)),
        "transl": np.tile([0, 0, 3.0], (count, 1)),
        "cam_k": np.tile([[60.0, 0, 32], [0, 60, 24], [0, 0, 1]], (count, 1, 1)),
        "contact_label": np.array(
            [np.isin(range(6890), [*o["supporting"], *o["cup"]]) for o in by_object], float
        ),
        "contact_label_objectwise": np.array(by_object),
    }
    folders = {"imgname": 256, "polygon_2d_contact": 2, "scene_seg": 133, "part_seg": 25}
    for key, values in folders.items():
        columns[key] = [f"datasets/HOT-Annotated/{key}/{file[-8:-4]}_{i}.png" for i in range(count)]
        for name in columns[key]:
            write_picture(root / name, random.integers(values, size=(48, 64)).astype(np.uint8))
    path = root / "datasets" / "Release_Datasets" / file
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez(
        path, **{key: value for key, value in (columns | changes).items() if value is not None}
    )
    return path
