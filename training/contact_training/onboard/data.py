"""The onboard model's training and validation batches."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from torch.utils.data import DataLoader

from contact_training.coco.photos import Photo, load_split
from contact_training.coco.views import View
from contact_training.onboard.module import OnboardModule
from contact_training.onboard.samples import Key, Samples, collate, epoch_batches
from contact_training.onboard.tokens import TokenCache

STATISTICS_PHOTOS = 128


class OnboardData:
    def __init__(self, module: OnboardModule, data: Path, seed: int) -> None:
        settings = module.settings
        self._module, self._settings, self._seed = module, settings, seed
        self._train, self._val = load_split(data, "train"), load_split(data, "val")
        self._tokens = TokenCache(settings.encoder, settings.network.encoder_layers, self._train)

    def batches(self, epoch: int) -> list[list[Key]]:
        settings = self._settings
        return epoch_batches(self._train, settings.views, settings.batch_size, self._seed, epoch)

    def train_loader(self, batches: Iterable[list[Key]]) -> DataLoader[Any]:
        """Also tells the module the statistics of the tokens that it will get."""
        settings, photos = self._settings, self._train
        self._tokens.fill([View.of(p, number) for number in range(settings.views) for p in photos])
        some = [self._tokens.load(View.of(photo, 0)) for photo in photos[:STATISTICS_PHOTOS]]
        std, mean = torch.std_mean(torch.cat([t.flatten(0, 1) for t in some]).float(), dim=0)
        self._module.heads.frame.token_mean.copy_(mean)
        self._module.heads.frame.token_std.copy_(std.clamp(min=1e-2))
        self._module.calibration = self._tokens.calibration
        samples = Samples(photos, self._tokens, self._module.body)
        return DataLoader(samples, batch_sampler=batches, collate_fn=collate)

    def val_loader(self) -> DataLoader[Any]:
        self._tokens.fill([View.of(photo, 0) for photo in self._val])

        def with_tokens(photos: list[Photo]) -> tuple[torch.Tensor, list[Photo]]:
            return self._tokens.load(View.of(photos[0], 0))[None], photos

        return DataLoader(self._val, collate_fn=with_tokens)  # type: ignore[arg-type]

    def test_loader(self) -> DataLoader[Any]:
        return self.val_loader()  # the contact labels of `test` are not public
