"""Joins the onboard model's data and module, and exports what was learned."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch.utils.data import DataLoader

from contact_perception.models.checkpoint import Checkpoint
from contact_perception.objects import OBJECTS
from contact_training.anny_body import anny_body, load_anny
from contact_training.coco.photos import Photo, load_split
from contact_training.coco.views import View
from contact_training.onboard.module import OnboardModule
from contact_training.onboard.samples import Key, Samples, collate, epoch_batches
from contact_training.onboard.settings import OnboardSettings
from contact_training.onboard.tokens import TokenCache

STATISTICS_PHOTOS = 128


class OnboardRecipe:
    monitor = None  # the rate falls to zero, so the last weights are the ones to keep

    def __init__(self, settings: OnboardSettings, data: Path, seed: int) -> None:
        self._settings, self._seed = settings, seed
        self._train, self._val = load_split(data, "train"), load_split(data, "val")
        self._tokens = TokenCache(settings.encoder, settings.network.encoder_layers, self._train)
        self.module = OnboardModule(settings, anny_body(load_anny()))

    def batches(self, epoch: int) -> list[list[Key]]:
        settings = self._settings
        return epoch_batches(self._train, settings.views, settings.batch_size, self._seed, epoch)

    def train_loader(self, batches: Iterable[list[Key]]) -> DataLoader[Any]:
        settings, photos = self._settings, self._train
        self._tokens.fill([View.of(p, number) for number in range(settings.views) for p in photos])
        some = [self._tokens.load(View.of(photo, 0)) for photo in photos[:STATISTICS_PHOTOS]]
        std, mean = torch.std_mean(torch.cat([t.flatten(0, 1) for t in some]).float(), dim=0)
        self.module.heads.frame.token_mean.copy_(mean)
        self.module.heads.frame.token_std.copy_(std.clamp(min=1e-2))
        samples = Samples(photos, self._tokens, self.module.body)
        return DataLoader(samples, batch_sampler=batches, collate_fn=collate)

    def val_loader(self) -> DataLoader[Any]:
        self._tokens.fill([View.of(photo, 0) for photo in self._val])

        def with_tokens(photos: list[Photo]) -> tuple[torch.Tensor, list[Photo]]:
            return self._tokens.load(View.of(photos[0], 0))[None], photos

        return DataLoader(self._val, collate_fn=with_tokens)  # type: ignore[arg-type]

    def test_loader(self) -> DataLoader[Any]:
        return self.val_loader()  # the contact labels of `test` are not public

    def export(self, steps: int) -> Checkpoint:
        weights = self.module.heads.state_dict()
        return Checkpoint(
            model="onboard",
            config=asdict(self._settings.network),
            encoder=self._settings.encoder,
            body=self.module.body,
            objects=OBJECTS,
            thresholds=self._settings.thresholds,
            steps=steps,
            weights={
                name: (tensor.half() if tensor.is_floating_point() else tensor).cpu().numpy()
                for name, tensor in weights.items()
            },
            calibration=self._tokens.calibration.numpy(),
        )
