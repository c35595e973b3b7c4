"""DecoDINO's batches, from DAMON or a mix of it with RICH and PROX."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from lightning import Callback
from lightning.pytorch.utilities import rank_zero_info
from torch.utils.data import DataLoader

from contact_perception.body.mesh import Body
from contact_perception.errors import InputError
from contact_training.damon.release import Row
from contact_training.damon.source import Damon
from contact_training.decodino.module import DecoDinoModule
from contact_training.decodino.plateau import Plateau
from contact_training.decodino.samples import Key, Samples, teaches
from contact_training.decodino.settings import DecoDinoSettings

NEEDS = {
    "semantic": "object labels",
    "anchoring": "contact polygons and a body that can be posed",
    "scene": "scene masks",
    "part": "part masks",
}


class DecoDinoData:
    module = DecoDinoModule

    def __init__(
        self, settings: DecoDinoSettings, data: Path, seed: int, body: Body | None
    ) -> None:
        self.settings, self._seed = settings, seed
        self._shares = {str(name): share for name, share in settings.datasets.items() if share}
        if not self._shares:
            raise InputError("every data set in recipe.datasets has a share of 0")
        self._damon = Damon(data, list(self._shares), settings.body_file, body)
        self.body = self._damon.body

    @cached_property
    def _train(self) -> list[Row]:
        return [row for rows in self._damon.trainval[0] for row in rows]

    def prepare(self) -> list[str]:
        """Switch off the losses that the data cannot teach, and say so."""
        weights, rows = self.settings.loss_weights, self._train
        for loss in (loss for loss in NEEDS if getattr(weights, loss)):
            count = sum(teaches(row, loss, self.settings.body_file) for row in rows)
            if count < len(rows):
                effect = "learns from those only" if count else "is off"
                have = f"{count} of {len(rows)} training images have {NEEDS[loss]}"
                rank_zero_info(f"{have}: the {loss} loss {effect}.")
            weights = weights if count else replace(weights, **{loss: 0.0})
        self.settings = replace(self.settings, loss_weights=weights)
        return [row.name for row in rows]

    def batches(self, epoch: int) -> list[list[Key]]:
        random, start, chosen = np.random.default_rng([self._seed, epoch]), 0, []
        for rows, share in zip(self._damon.trainval[0], self._shares.values(), strict=True):
            chosen.append(
                start + np.resize(random.permutation(len(rows)), round(share * len(rows)))
            )
            start += len(rows)
        order = random.permutation(np.concatenate(chosen)).tolist()
        keys, size = [(i, int(random.integers(2**63))) for i in order], self.settings.batch_size
        return [keys[i : i + size] for i in range(0, len(keys), size)]

    def train_loader(self, module: DecoDinoModule, batches: Iterable[list[Key]]) -> DataLoader[Any]:
        """Also tells the module how often each vertex is in contact."""
        counts = np.zeros(len(self.body.parts), int)
        for row in self._train:
            counts += row.contact
        module.expect(counts, len(self._train))
        return self._loader(self._train, batch_sampler=batches)

    def validation(self) -> tuple[DataLoader[Any], list[Callback]]:
        settings, scoring = self.settings, self._damon.validation()
        plateau = [Plateau(settings.halve_after, settings.stop_after)]
        callbacks = [scoring, *plateau * (settings.schedule == "plateau")]
        return self._loader(scoring.rows, batch_size=settings.batch_size), callbacks

    def test(self) -> tuple[DataLoader[Any], list[Callback]]:
        self._scoring = self._damon.test()
        return self._loader(self._scoring.rows, batch_size=self.settings.batch_size), [
            self._scoring
        ]

    def report(self, scores: dict[str, float], run: Path) -> str:
        return self._damon.report(self._scoring, scores, run)

    def _loader(self, rows: list[Row], **batching: Any) -> DataLoader[Any]:
        samples = Samples(rows, self.settings, self.body)
        return DataLoader(samples, num_workers=self.settings.workers, **batching)
