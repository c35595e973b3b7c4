"""Score any model's answers on DAMON's rows, as a Lightning callback."""

from typing import Any, NamedTuple

import numpy as np
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.loggers import TensorBoardLogger

from contact_perception.body.mesh import Body
from contact_perception.drawing.bodies import HEIGHT, BodyPainter
from contact_perception.evaluation.vertices import VertexScores, by_object
from contact_perception.models.preprocess import stretch
from contact_perception.objects import DAMON_OBJECTS
from contact_perception.result import NO_OBJECT
from contact_perception.sources.pictures import read_picture
from contact_training.damon.release import Row

PICTURES = 6


class Answer(NamedTuple):
    """What a module's `validation_step` returns a list of."""

    row: int
    contact: np.ndarray  # (V,) bool
    by_object: dict[str, np.ndarray]
    cells: np.ndarray | None = None  # (V, 70) bool: the paper's own semantic verdicts


def answer(
    row: int,
    contact: np.ndarray,
    vertex_object: np.ndarray,
    objects: tuple[str, ...],
    cells: np.ndarray | None = None,
) -> Answer:
    named = by_object(np.where(contact, vertex_object, NO_OBJECT), objects)
    return Answer(row, contact, named, cells)


class Scoring(Callback):
    """Every process scores every row, so that they all take the same decisions."""

    def __init__(self, rows: list[Row], body: Body, distances: np.ndarray | None = None) -> None:
        self.rows, self._body, self._distances = rows, body, distances
        self.answers: list[Answer] = []

    def on_validation_epoch_start(self, trainer: Trainer, module: LightningModule) -> None:
        self._scores, self.answers = VertexScores(self._distances), []

    def on_validation_batch_end(  # type: ignore[override]
        self, trainer: Trainer, module: LightningModule, answers: list[Answer], *_: Any
    ) -> None:
        for said in answers:
            row = self.rows[said.row]
            self._scores.update(said.contact, row.contact)
            if row.by_object is not None:
                self._scores.update_objects(said.by_object, row.by_object, len(row.contact))
            if row.by_object is not None and said.cells is not None:
                self._scores.update_cells(said.cells, object_cells(row.by_object, len(row.contact)))
            self.answers.append(said._replace(cells=None))

    def on_validation_epoch_end(self, trainer: Trainer, module: LightningModule) -> None:
        scores = {f"val/{name}": value for name, value in self._scores.compute().items()}
        module.log_dict(scores, sync_dist=True)
        if isinstance(trainer.logger, TensorBoardLogger) and trainer.is_global_zero:
            sheet = self._sheet()
            trainer.logger.experiment.add_image(
                "val", sheet, trainer.global_step, dataformats="HWC"
            )

    def _sheet(self) -> np.ndarray:
        painter, lines = BodyPainter(self._body, (*DAMON_OBJECTS, "contact")), []
        for said in sorted(self.answers, key=lambda said: said.row)[:PICTURES]:
            row = self.rows[said.row]
            bodies = [
                painter.draw(_painted(source.contact, source.by_object or {}), title)
                for source, title in ((said, "said"), (row, "true"))
            ]
            lines.append(np.hstack([stretch(read_picture(row.image), HEIGHT), *bodies]))
        return np.vstack(lines)


def object_cells(by_object: dict[str, np.ndarray], vertices: int) -> np.ndarray:
    """(V, 70) bool; a vertex can touch several objects."""
    cells = np.zeros((vertices, len(DAMON_OBJECTS)), bool)
    for name, indices in by_object.items():
        cells[indices, DAMON_OBJECTS.index(name)] = True
    return cells


def _painted(contact: np.ndarray, by_object: dict[str, np.ndarray]) -> np.ndarray:
    cells = np.c_[object_cells(by_object, len(contact)), contact]
    return np.where(contact, cells.argmax(1), NO_OBJECT)
