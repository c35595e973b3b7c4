"""Score any model's masks on HOT's entries, as a Lightning callback, and tabulate the result."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.loggers import TensorBoardLogger

from contact_perception.drawing.overlay import tint
from contact_perception.evaluation.masks import MaskScores, coarsen
from contact_perception.models.preprocess import resize
from contact_training.hot.cache import Masks
from contact_training.hot.release import Entry, Subset, read_labels

PICTURES = 6
COLUMNS = {
    "sc_acc": "SC-Acc", "c_acc": "C-Acc", "miou": "mIoU", "wiou": "wIoU",
    "precision": "precision", "f1": "F1", "unmasked_miou": "unmasked", "ad_acc": "AD-Acc",
}  # fmt: skip
# PIHOT's tables: the first four columns, with the data set's person masks.
PUBLISHED = {
    "annotated": {
        "DHOT, full size": (40.7, 70.7, 0.215, 0.260),
        "pihot-baseline, 60x80": (40.5, 73.8, 0.214, 0.263),
        "pihot-oi, 60x80": (42.4, 74.8, 0.214, 0.269),
        "pihot-ipi, 60x80": (44.2, 79.4, 0.221, 0.265),
        "pihot-spo, 60x80": (44.6, 79.7, 0.231, 0.280),
        "pihot, 60x80": (45.3, 80.7, 0.236, 0.286),
    },
    "generated": {
        "DHOT, full size": (30.4, 54.3, 0.139, 0.167),
        "pihot-baseline, 60x80": (27.7, 57.1, 0.135, 0.177),
        "pihot-oi, 60x80": (30.9, 67.3, 0.128, 0.191),
        "pihot-ipi, 60x80": (31.3, 71.6, 0.134, 0.176),
        "pihot-spo, 60x80": (34.4, 71.7, 0.169, 0.202),
        "pihot, 60x80": (34.9, 76.3, 0.169, 0.212),
    },
    "full": {
        "pihot-baseline, 60x80": (31.8, 66.5, 0.180, 0.194),
        "pihot-oi, 60x80": (38.4, 71.3, 0.209, 0.263),
        "pihot-ipi, 60x80": (40.7, 75.4, 0.211, 0.261),
        "pihot-spo, 60x80": (42.0, 76.7, 0.219, 0.270),
        "pihot, 60x80": (42.4, 77.5, 0.221, 0.273),
    },
}
HOT_PREFIXES = ("vcoco_", "hake_", "wnp_", "prox_")


class Answer(NamedTuple):
    """What a module's `validation_step` returns a list of."""

    row: int
    full: np.ndarray  # part ids at the picture's size
    coarse: np.ndarray  # and at 60x80


class Scoring(Callback):
    """Logs `val/MASKS/SIZE/SCORE`. Every process scores every row, so that they all agree."""

    def __init__(self, rows: list[tuple[Entry, Masks]]) -> None:
        self.rows = rows

    def on_validation_epoch_start(self, trainer: Trainer, module: LightningModule) -> None:
        self._scores: dict[str, MaskScores] = defaultdict(MaskScores)
        self._pictures: list[np.ndarray] = []

    def on_validation_batch_end(  # type: ignore[override]
        self, trainer: Trainer, module: LightningModule, answers: list[Answer], *_: Any
    ) -> None:
        for said in answers:
            entry, masks = self.rows[said.row]
            truth, parts = read_labels(entry.annotation), read_labels(entry.segments)
            self._scores[f"{masks}/full"].update(said.full, truth, parts > 0)
            self._scores[f"{masks}/60x80"].update(said.coarse, coarsen(truth), coarsen(parts) > 0)
            if said.row < PICTURES:
                pair = np.hstack([tint(entry.picture(), mask) for mask in (said.full, truth)])
                self._pictures.append(resize(pair, (240, 640)))

    def on_validation_epoch_end(self, trainer: Trainer, module: LightningModule) -> None:
        for kind, scores in self._scores.items():
            named = {f"val/{kind}/{name}": value for name, value in scores.compute().items()}
            module.log_dict(named, sync_dist=True)
        if isinstance(trainer.logger, TensorBoardLogger) and trainer.is_global_zero:
            sheet, step = np.vstack(self._pictures), trainer.global_step
            trainer.logger.experiment.add_image("val", sheet, step, dataformats="HWC")

    def table(self, scores: dict[str, float], subset: Subset) -> str:
        def line(name: str, values: Any) -> str:
            pairs = zip(COLUMNS, values, strict=False)
            return f"{name:<40}" + "".join(f"{v:>10.{3 if 'iou' in k else 1}f}" for k, v in pairs)

        lines = [f"{'HOT, ' + subset:<40}" + "".join(f"{name:>10}" for name in COLUMNS.values())]
        for kind in self._scores:
            masks, size = kind.replace("full", "full size").split("/")
            values = [scores[f"{kind}/{key}"] for key in COLUMNS]
            lines.append(line(f"this run, {masks} masks, {size}", values))
        lines += [line(f"published: {name}", row) for name, row in PUBLISHED[subset].items()]
        lines.append(
            "\nThe first four ignore false contact. Precision, F1 and unmasked mIoU do not."
        )
        if not all(entry.image.name.startswith(HOT_PREFIXES) for entry, _ in self.rows):
            lines.append(
                "This run was not scored on HOT: do not compare it with the published rows."
            )
        return "\n".join(lines)
