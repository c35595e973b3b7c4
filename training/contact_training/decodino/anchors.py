"""Which vertex colours which pixel. The weights play no part, so this is computed once a row."""

import hashlib

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

from contact_perception.files import atomic, cache_folder


def anchor_shares(
    vertices: np.ndarray, faces: np.ndarray, camera: np.ndarray, polygons: np.ndarray
) -> np.ndarray:
    """The share of the picture (2, V) that each vertex colours, outside and inside the polygons.

    `camera` projects onto `polygons`, in pixels from its corner. The nearest face takes its first
    vertex's colour.
    """
    key = hashlib.sha256(b"".join(a.tobytes() for a in (vertices, faces, camera, polygons)))
    path = cache_folder("anchors") / f"{key.hexdigest()[:24]}.npz"
    if not path.exists():
        scene = EmbreeScene(robust=True)
        TriangleMesh(scene, vertices.astype(np.float32), faces)
        rows, columns = np.indices(polygons.shape).reshape(2, -1) + 0.5
        rays = (np.c_[columns, rows, np.ones(len(rows))] @ np.linalg.inv(camera).T).astype(
            np.float32
        )
        hit = scene.run(np.zeros_like(rays), rays)
        slots = (polygons.ravel() * len(vertices) + faces[hit, 0])[hit >= 0]
        with atomic(path) as draft:
            np.savez_compressed(draft, np.bincount(slots, minlength=2 * len(vertices)))
    with np.load(path) as saved:
        return (saved["arr_0"].reshape(2, -1) / polygons.size).astype(np.float32)
