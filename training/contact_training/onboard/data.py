"""The onboard model's training and validation batches, from COCO photos."""

import json
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from lightning import Callback
from torch.utils.data import DataLoader

from contact_perception.body.mesh import ANNY, Body
from contact_training.coco.photos import Photo, load_split
from contact_training.coco.views import View
from contact_training.onboard.module import OnboardModule
from contact_training.onboard.rendered import load_scenes
from contact_training.onboard.samples import Key, Samples, collate, epoch_batches, view_numbers
from contact_training.onboard.settings import OnboardSettings
from contact_training.onboard.tokens import TokenCache

STATISTICS_PHOTOS = 128


class OnboardData:
    module = OnboardModule

    def __init__(self, settings: OnboardSettings, data: Path, seed: int, body: Body | None) -> None:
        self.settings, self.body = settings, body or Body.load(ANNY)
        self._data, self._seed = data, seed
        self._training = body is None  # only a finished run brings its body

    @cached_property
    def _train(self) -> list[Photo]:
        scenes = (
            load_scenes(Path(self.settings.rendered).expanduser()) if self.settings.rendered else []
        )
        return load_split(self._data, "train") + scenes

    @cached_property
    def _tokens(self) -> TokenCache:
        return TokenCache(
            self.settings.encoder,
            self.settings.network.encoder_layers,
            [p for p in self._train if not p.rendered],
        )

    def prepare(self) -> list[str]:
        return [photo.path.name for photo in self._train]

    def batches(self, epoch: int) -> list[list[Key]]:
        settings = self.settings
        return epoch_batches(self._train, settings.views, settings.batch_size, self._seed, epoch)

    def train_loader(self, module: OnboardModule, batches: Iterable[list[Key]]) -> DataLoader[Any]:
        """Also tells the module the statistics of the tokens that it will get."""
        settings, photos = self.settings, self._train
        views = [
            View.of(photo, number)
            for index, photo in enumerate(photos)
            for number in view_numbers(photo, index, settings.views)
        ]
        self._tokens.fill(views + [view.emptied for view in views if view.emptied])
        module.calibration = self._tokens.calibration
        if settings.from_shipped:
            module.start_from_shipped()  # with the statistics that those weights learned on
        else:
            some = map(
                self._tokens.load, [view for view in views if not view.number][:STATISTICS_PHOTOS]
            )
            std, mean = torch.std_mean(torch.cat([t.flatten(0, 1) for t in some]).float(), dim=0)
            module.heads.frame.token_mean.copy_(mean)
            module.heads.frame.token_std.copy_(std.clamp(min=1e-2))
        samples = Samples(photos, self._tokens, self.body)
        return DataLoader(samples, batch_sampler=batches, collate_fn=collate)

    def validation(self) -> tuple[DataLoader[Any], list[Callback]]:
        return self._whole(load_split(self._data, "val")), []

    def test(self) -> tuple[DataLoader[Any], list[Callback]]:
        return self.validation()  # the contact labels of `test` are not public

    def report(self, scores: dict[str, float], run: Path) -> str:
        return json.dumps({name: round(value, 4) for name, value in scores.items()}, indent=1)

    def _whole(self, photos: list[Photo]) -> DataLoader[Any]:
        """One photo at a time, as it is."""
        if not self._training:  # the export has an encoder of its own
            return DataLoader(photos, collate_fn=lambda one: (torch.zeros(0), one))  # type: ignore[arg-type]
        self._tokens.fill([View.of(photo, 0) for photo in photos])

        def with_tokens(one: list[Photo]) -> tuple[torch.Tensor, list[Photo]]:
            return self._tokens.load(View.of(one[0], 0))[None], one

        return DataLoader(photos, collate_fn=with_tokens)  # type: ignore[arg-type]
