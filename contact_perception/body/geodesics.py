"""Distances along a body's surface."""

import hashlib
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial import KDTree
from tqdm import trange

from contact_perception.body.mesh import Body
from contact_perception.errors import InputError
from contact_perception.files import atomic, cache_folder

ROWS = 256  # computed at a time


def geodesic_distances(body: Body) -> np.ndarray:
    """(V, V) in metres: computed once, and then mapped from the cache."""
    key = hashlib.sha256(body.vertices.tobytes() + body.faces.tobytes()).hexdigest()[:24]
    path, count = cache_folder("geodesics") / f"{key}.npy", len(body.vertices)
    if not path.exists():
        graph = _graph(body)
        with atomic(path) as draft:
            matrix = np.lib.format.open_memmap(draft, "w+", np.float16, (count, count))
            for start in trange(0, count, ROWS, desc="Geodesic distances", disable=None):
                rows = np.arange(start, min(start + ROWS, count))
                matrix[rows] = csgraph.dijkstra(graph, indices=rows)
            matrix.flush()
    return np.load(path, mmap_mode="r")


def _graph(body: Body) -> sparse.csr_array:
    count, faces = len(body.vertices), body.faces
    ends = faces.ravel(), np.roll(faces, 1, axis=1).ravel()
    edges = sparse.csr_array((np.ones(faces.size), ends), shape=(count, count))
    edges = edges + edges.T
    # Paths along edges alone zigzag; short cuts to the neighbours' neighbours straighten them.
    first, second = (edges + edges @ edges).nonzero()
    # Eyeballs and the like are separate pieces: join each to the skin, once, or it is a tunnel.
    _, pieces = csgraph.connected_components(edges)
    on_skin = pieces == np.bincount(pieces).argmax()
    skin, loose = np.flatnonzero(on_skin), np.flatnonzero(~on_skin)
    gaps, nearest = KDTree(body.vertices[skin]).query(body.vertices[loose])
    order = gaps.argsort()
    closest = order[np.unique(pieces[loose[order]], return_index=True)[1]]
    loose, joined = loose[closest], skin[nearest[closest]]
    first, second = np.r_[first, loose, joined], np.r_[second, joined, loose]
    lengths = np.linalg.norm(body.vertices[first] - body.vertices[second], axis=1)
    return sparse.csr_array((lengths.astype(float), (first, second)), shape=(count, count))


def scoring_distances(body: Body, path: Path | None) -> np.ndarray:
    """The matrix in a file, such as DAMON's official one, or else the mesh's own."""
    if not path:
        return geodesic_distances(body)
    try:
        return np.load(path, mmap_mode="r").reshape(len(body.parts), len(body.parts))
    except (ValueError, EOFError) as error:
        raise InputError(f"cannot read {path}: {error}") from error
