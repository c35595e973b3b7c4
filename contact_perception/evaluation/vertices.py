"""DAMON's official scores and RHOBIN's semantic ones. Each is a plain mean over images or pairs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from contact_perception.objects import DAMON_OBJECTS, SUPPORTING

_GROUPS = {
    "transportation": "motorcycle bicycle boat car truck bus train airplane",
    "accessories": "backpack tie handbag baseball_glove",
    "furniture": "bench chair couch bed toilet dining_table",
    "sports_equipment": "frisbee sports_ball tennis_racket baseball_bat skateboard snowboard skis "
    "surfboard",
    "food_items": "banana cake apple carrot pizza donut hot_dog sandwich broccoli orange",
    "kitchen_appliances": "knife spoon cup wine_glass oven fork bowl refrigerator toaster sink "
    "microwave",
}
GROUP_OF = {name: group for group, names in _GROUPS.items() for name in names.split()}

ByObject = Mapping[str, np.ndarray]  # each object's vertex indices


def by_object(vertex_object: np.ndarray, objects: Sequence[str]) -> dict[str, np.ndarray]:
    """The vertices of each object that DAMON knows."""
    named = (
        i for i in np.unique(vertex_object) if i < len(objects) and objects[i] in DAMON_OBJECTS
    )
    return {objects[i]: np.flatnonzero(vertex_object == i) for i in named}


def overlap(said: np.ndarray, true: np.ndarray) -> dict[str, float]:
    """Of two boolean arrays. Saying nothing scores an F1 of 0 even when that is right."""
    hits, says, truths = (int(np.count_nonzero(mask)) for mask in (said & true, said, true))
    if not says or not truths:
        return {"f1": 0.0, "precision": float(not says), "recall": float(says > 0)}
    return {"f1": 2 * hits / (says + truths), "precision": hits / says, "recall": hits / truths}


def geodesic_error(said: np.ndarray, true: np.ndarray, distances: np.ndarray) -> float:
    """Metres from each said vertex to the nearest true one; an empty set stands for all."""
    said, true = (mask if mask.any() else ~mask for mask in (said, true))
    wrong = np.flatnonzero(said & ~true)
    nearest = distances[np.ix_(wrong, np.flatnonzero(true))].astype(np.float32).min(1)
    return float(nearest.sum(dtype=float) / said.sum())


def best_constant_f1(truths: np.ndarray) -> float:
    """The highest mean F1 that one answer for all these images (N, V) could get."""
    sizes, labels = truths.sum(1), truths.astype(np.float32)

    def best_of(counts: np.ndarray) -> tuple[float, int]:
        # With k vertices said, F1 is a sum over them, so the best k are those that add most.
        gains = np.sort((2 / (counts[:, None] + sizes)).astype(np.float32) @ labels)[:, ::-1]
        totals = gains.cumsum(1, dtype=float)[np.arange(len(counts)), counts - 1]
        return float(totals.max() / len(truths)), int(counts[totals.argmax()])

    every = np.arange(1, truths.shape[1] + 1)
    _, rough = best_of(np.unique(np.geomspace(1, len(every), 200).round().astype(int)))
    return best_of(every[abs(every - rough) <= 0.05 * rough])[0]


class VertexScores:
    """Without `distances`, geodesic errors are left out."""

    def __init__(self, distances: np.ndarray | None = None) -> None:
        self._distances = distances
        self._values: dict[str, list[float]] = defaultdict(list)

    def update(self, said: np.ndarray, true: np.ndarray) -> None:
        self._add([""], said, true)

    def update_objects(self, said: ByObject, true: ByObject, vertices: int) -> None:
        """RHOBIN's: an object that is said but not true costs nothing."""
        for name in sorted(set(true) - {SUPPORTING}):
            masks = np.zeros((2, vertices), bool)
            masks[0, said.get(name, [])] = masks[1, true[name]] = True
            self._add(["rhobin/", f"rhobin/{GROUP_OF.get(name, 'everyday_objects')}/"], *masks)

    def update_cells(self, said: np.ndarray, true: np.ndarray) -> None:
        """The DecoDINO paper's own semantic score, over all (vertex, class) cells."""
        scores = overlap(said, true)
        for name in ("precision", "recall"):
            self._values[f"paper_semantic/{name}"].append(scores[name])

    def compute(self) -> dict[str, float]:
        means = {name: float(np.mean(values)) for name, values in self._values.items()}
        if "paper_semantic/recall" in means:  # the published F1 is that of the two means
            precision, recall = means["paper_semantic/precision"], means["paper_semantic/recall"]
            means["paper_semantic/f1"] = 2 * precision * recall / max(precision + recall, 1e-10)
        return means

    def _add(self, prefixes: list[str], said: np.ndarray, true: np.ndarray) -> None:
        scores = overlap(said, true)
        if self._distances is not None:
            scores["geodesic_cm"] = 100 * geodesic_error(said, true, self._distances)
        for prefix in prefixes:
            for name, value in scores.items():
                self._values[prefix + name].append(value)
