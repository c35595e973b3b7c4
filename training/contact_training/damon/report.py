"""What `contact-train test` writes and prints for DAMON."""

import pickle
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from contact_perception.files import atomic
from contact_training.damon.scoring import Answer

# DecoDINO's tables, on DAMON's test split: F1, precision and recall in %, geodesic error in cm.
PUBLISHED = {
    "DECO": (56.42, 54.27, 72.94, 18.68),
    "decodino-no-balance": (63.91, 58.44, 81.63, 22.17),
    "decodino-no-patches": (62.57, 66.36, 68.41, 17.11),
    "decodino": (62.54, 67.04, 67.35, 15.89),
    "decodino-vlm": (59.00, 62.22, 62.48, 16.99),
    "decodino-frozen": (62.69, 56.70, 81.32, 25.83),
    "decodino-one-encoder": (63.99, 58.55, 81.54, 22.81),
    "decodino-large": (62.94, 58.86, 78.31, 20.91),
}
PUBLISHED_SEMANTIC = {"decodino": (28.77, 17.55, 79.81), "decodino-vlm": (23.84, 14.31, 71.42)}


def table(scores: dict[str, float], on_damon: bool) -> str:
    def line(name: str, values: Any) -> str:
        return f"{name:<44}" + "".join(f"{value:>11.2f}" for value in values)

    def ours(name: str, prefix: str) -> list[str]:
        scales = {"f1": 100, "precision": 100, "recall": 100, "geodesic_cm": 1}
        values = [scores[prefix + key] * by for key, by in scales.items() if prefix + key in scores]
        return [line(name, values)] if values else []

    def published(rows: dict[str, Any]) -> list[str]:
        return [line(f"published: {name}", values) for name, values in rows.items()]

    groups = sorted({key.split("/")[1] for key in scores if key.count("/") == 2})
    sections = {
        "Contact": [
            *ours("this run", ""),
            line("the best constant answer", [100 * scores["best_constant_f1"]]),
            *published(PUBLISHED),
        ],
        "RHOBIN's semantic score": [
            *ours("this run", "rhobin/"),
            *(row for group in groups for row in ours(f"  {group}", f"rhobin/{group}/")),
        ],
        "The paper's own semantic score, not RHOBIN's": [
            *ours("this run", "paper_semantic/"),
            *published(PUBLISHED_SEMANTIC),
        ],
    }
    heading = "".join(f"{name:>11}" for name in ("F1", "precision", "recall", "geodesic"))
    blocks = [
        "\n".join([f"{title:<44}{heading}", *rows]) for title, rows in sections.items() if rows
    ]
    warning = "This run was not scored on DAMON, so it cannot be compared with the published rows."
    return "\n\n".join(blocks if on_damon else [*blocks, warning])


class _PortablePickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """NumPy 1 cannot open the pickles of NumPy 2's arrays, and the server may have either."""
        if isinstance(value, np.ndarray):
            return np.array, (value.tolist(), value.dtype.name)
        return NotImplemented


def write_submission(path: Path, names: list[str], answers: list[Answer]) -> None:
    """RHOBIN's server pairs results with its truth by their order."""
    results = {
        names[said.row]: {
            "gen_contact_vids": said.contact.astype(np.int64),
            "sem_contact_vids": {name: own.tolist() for name, own in said.by_object.items()},
        }
        for said in sorted(answers, key=lambda said: said.row)
    }
    with (
        atomic(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("results.pkl", "w") as file,
    ):
        _PortablePickler(file, protocol=4).dump(results)
