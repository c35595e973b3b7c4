"""What makes a stopped run carry on exactly where it was."""

from collections.abc import Iterator
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numpy as np
import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.plugins.io import TorchCheckpointIO

from contact_perception.errors import InputError
from contact_perception.files import atomic


class Stream:
    """The batches of all epochs in one sequence, from the trainer's step on, for this process."""

    def __init__(self, batches: list[list[Any]], trainer: Trainer) -> None:
        self._batches, self._trainer = batches, trainer

    def __iter__(self) -> Iterator[list[Any]]:
        trainer = self._trainer
        done = trainer.global_step * trainer.accumulate_grad_batches * trainer.world_size
        yield from self._batches[done + trainer.global_rank :: trainer.world_size]


class SeedEachStep(Callback):
    """Makes dropout follow from the step, not from how long this process has run."""

    def __init__(self, seed: int) -> None:
        self._seed, self._step = seed, -1

    def on_train_batch_start(self, trainer: Trainer, module: LightningModule, *_: Any) -> None:  # type: ignore[override]
        if trainer.global_step != self._step:
            self._step = trainer.global_step
            entropy = np.random.SeedSequence([self._seed, self._step, trainer.global_rank])
            torch.manual_seed(int(entropy.generate_state(1)[0]))


class ValidateAtTheEnd(Callback):
    """Or the steps since the last validation could never become the best checkpoint."""

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:  # type: ignore[override]
        trainer.should_stop |= trainer.global_step == trainer.max_steps


class WholeCheckpoints(TorchCheckpointIO):
    """A kill never leaves half a checkpoint, and loading one never runs code."""

    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None
    ) -> None:
        with atomic(Path(path)) as draft:
            torch.save(checkpoint, draft)

    def load_checkpoint(self, path: Any, *_: Any, **__: Any) -> dict[str, Any]:  # type: ignore[override]
        try:
            return torch.load(path, map_location="cpu", weights_only=True)
        except (RuntimeError, EOFError, UnpicklingError) as error:
            raise InputError(f"{path} is damaged, or holds more than tensors: {error}") from error
