"""What every recipe that trains on DAMON's layout shares: the splits, the body and the test."""

from functools import cached_property
from pathlib import Path

import numpy as np

from contact_perception.body.geodesics import scoring_distances
from contact_perception.body.mesh import Body
from contact_perception.errors import InputError
from contact_perception.evaluation.vertices import best_constant_f1
from contact_training.damon import report
from contact_training.damon.release import (
    RELEASE,
    Row,
    find_root,
    read_rows,
    release_body,
    split_off_validation,
)
from contact_training.damon.scoring import Scoring

OFFICIAL_DISTANCES = "smpl_neutral_geodesic_dist.npy"


class Damon:
    """Validation and the test are on the first of the `datasets`."""

    def __init__(self, data: Path, datasets: list[str], body_file: str, body: Body | None) -> None:
        root = find_root(data)
        if root is None:
            raise InputError(f"{data} holds no {RELEASE}/ folder, as DAMON's download does")
        self._root, self._datasets, self._body_file = root, datasets, body_file
        try:
            self.body = body or release_body(root, body_file)
        except InputError as error:
            raise InputError(f"{error} The setting is recipe.body_file.") from error

    @cached_property
    def trainval(self) -> tuple[list[list[Row]], list[Row]]:
        """Each data set's training rows, and the validation rows."""
        first, *others = (self._read(name, "train") for name in self._datasets)
        train, validation = split_off_validation(first)
        return [train, *others], validation

    def validation(self) -> Scoring:
        return Scoring(self.trainval[1], self.body)

    def test(self) -> Scoring:
        rows = self._read(self._datasets[0], "test")
        if not rows:
            raise InputError(f"the test split in {self._root} is empty")
        return Scoring(rows, self.body, scoring_distances(self.body, self._official_distances()))

    def report(self, scoring: Scoring, scores: dict[str, float], run: Path) -> str:
        """Adds the baseline to `scores`, and writes the submission beside them."""
        scores["best_constant_f1"] = best_constant_f1(np.stack([r.contact for r in scoring.rows]))
        names = [row.name for row in scoring.rows]
        report.write_submission(run / "rhobin_submission.zip", names, scoring.answers)
        kind = "the official matrix" if self._official_distances() else "paths along the mesh"
        on_damon = self.body.name == "smpl" and self._datasets[0] == "damon"
        return f"{report.table(scores, on_damon)}\nGeodesic distances: {kind}."

    def _read(self, dataset: str, split: str) -> list[Row]:
        return read_rows(self._root, dataset, split, len(self.body.parts))

    def _official_distances(self) -> Path | None:
        folders = (
            self._root,
            self._root / "data" / "smpl",
            Path(self._body_file).expanduser().parent,
        )
        paths = (folder / OFFICIAL_DISTANCES for folder in folders if self.body.name == "smpl")
        return next((path for path in paths if path.is_file()), None)
