"""PIHOT's batches, from HOT."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from lightning import Callback
from torch.utils.data import DataLoader

from contact_perception.body.mesh import ANNY, Body
from contact_training.hot.cache import Masks, PriorCache
from contact_training.hot.release import Hot, read_labels
from contact_training.hot.scoring import Scoring
from contact_training.pihot.lama import read_lama
from contact_training.pihot.module import PihotModule
from contact_training.pihot.samples import Key, Samples
from contact_training.pihot.settings import PihotSettings


class PihotData:
    module = PihotModule

    def __init__(self, settings: PihotSettings, data: Path, seed: int, body: Body | None) -> None:
        self.settings, self.body, self._seed = settings, body or Body.load(ANNY), seed
        self._hot = Hot(data, settings.subset)

    @cached_property
    def _lama(self) -> bytes:
        return read_lama(self.settings.lama, self.settings.network)

    @cached_property
    def _cache(self) -> PriorCache:
        return PriorCache(self.settings.network, self._lama)

    @cached_property
    def _contact_shares(self) -> np.ndarray:
        """Flattened a little, so that a few close-ups are not learned by heart."""
        areas = [np.mean(read_labels(entry.annotation) > 0) for entry in self._hot["train"]]
        weights = np.power(areas, 0.7) + 1e-9
        return weights / weights.sum()

    def prepare(self) -> list[str]:
        names = self._hot.check()
        self.settings = self.settings.with_lama(self._lama)
        return names

    def batches(self, epoch: int) -> list[list[Key]]:
        random, size = np.random.default_rng([self._seed, epoch]), self.settings.batch_size
        order = random.permutation(len(self._hot["train"]))
        if drawn := round(self.settings.by_contact * len(order)):
            order[:drawn] = random.choice(len(order), drawn, p=self._contact_shares)
            random.shuffle(order)
        keys = [(index, int(random.integers(2**63))) for index in order.tolist()]
        return [keys[i : i + size] for i in range(0, len(keys), size)]

    def train_loader(self, module: PihotModule, batches: Iterable[list[Key]]) -> DataLoader[Any]:
        module.start_from_imagenet()
        entries = self._hot["train"]
        samples = Samples(entries, self._cache.fill(entries, "dataset"), self.settings)
        self._cache.unload()
        return DataLoader(samples, batch_sampler=batches, num_workers=self.settings.workers)

    def validation(self) -> tuple[DataLoader[Any], list[Callback]]:
        return self._scored("validation", ["dataset"])

    def test(self) -> tuple[DataLoader[Any], list[Callback]]:
        return self._scored("test", ["dataset", "predicted"])

    def report(self, scores: dict[str, float], run: Path) -> str:
        return self._scoring.table(scores, self.settings.subset)

    def _scored(self, split: str, kinds: list[Masks]) -> tuple[DataLoader[Any], list[Callback]]:
        entries, settings = self._hot[split], self.settings
        files = [own for masks in kinds for own in self._cache.fill(entries, masks)]
        self._scoring = Scoring([(entry, masks) for masks in kinds for entry in entries])
        samples = Samples(entries * len(kinds), files, settings)
        return DataLoader(samples, settings.batch_size, num_workers=settings.workers), [
            self._scoring
        ]
