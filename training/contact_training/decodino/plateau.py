"""Halve the learning rate, and in the end stop, while validation F1 does not improve."""

from typing import Any

from lightning import Callback, LightningModule, Trainer


class Plateau(Callback):
    """Counts validations. Halving keeps the optimiser's state, and happens once a plateau."""

    def __init__(self, halve_after: int, stop_after: int) -> None:
        self._halve_after, self._stop_after = halve_after, stop_after
        self._best, self._stale = -1.0, 0

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        trainer.should_stop = self._stale >= self._stop_after

    def on_validation_end(self, trainer: Trainer, module: LightningModule) -> None:
        f1 = float(trainer.callback_metrics["val/f1"])
        self._best, self._stale = (f1, 0) if f1 > self._best else (self._best, self._stale + 1)
        if self._stale and self._stale % self._halve_after == 0:
            for group in trainer.optimizers[0].param_groups:
                group["lr"] /= 2
        trainer.should_stop = self._stale >= self._stop_after

    def state_dict(self) -> dict[str, Any]:
        return {"best": self._best, "stale": self._stale}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._best, self._stale = state["best"], state["stale"]
