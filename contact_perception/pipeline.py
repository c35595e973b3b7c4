"""The one path from pixels to a result, for the node, the command line and Python."""

from pathlib import Path

import numpy as np

from contact_perception.errors import InputError
from contact_perception.interpret import interpret
from contact_perception.models.backends import choose_backend
from contact_perception.models.checkpoint import REMEDY, SHIPPED, Checkpoint
from contact_perception.models.onboard.model import OnboardModel
from contact_perception.result import ContactResult, ModelInfo
from contact_perception.sources.pictures import check_size

MODELS = ("onboard",)


class Pipeline:
    """Call it with a picture, from one thread at a time.

    `weights` is a checkpoint folder; the default is the shipped one.
    """

    def __init__(
        self,
        *,
        model: str = "onboard",
        weights: str | Path | None = None,
        device: str = "auto",
        backend: str = "auto",
    ) -> None:
        if model not in MODELS:
            raise InputError(f"unknown model {model!r}: use one of {', '.join(MODELS)}")
        self.backend = choose_backend(device, backend)
        self.weights = Path(weights).expanduser() if weights else SHIPPED / model
        self.checkpoint = Checkpoint.load(self.weights)
        if self.checkpoint.model != model:
            raise InputError(
                f"{self.weights} holds weights for {self.checkpoint.model}, not {model}. {REMEDY}"
            )
        self.thresholds = self.checkpoint.thresholds
        self._model = OnboardModel.load(self.weights, self.checkpoint, self.backend)

    def __call__(self, rgb: np.ndarray) -> ContactResult:
        """`rgb` is (height, width, 3) uint8, red first."""
        if rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.dtype != np.uint8:
            raise InputError(
                f"expected (height, width, 3) uint8 pixels, not {rgb.shape} {rgb.dtype}"
            )
        size = rgb.shape[1], rgb.shape[0]
        check_size(*size)
        sightings = self._model(rgb, self.thresholds.person)
        checkpoint = self.checkpoint
        return interpret(sightings, size, checkpoint.body, checkpoint.objects, self.thresholds)

    @property
    def info(self) -> ModelInfo:
        checkpoint = self.checkpoint
        return ModelInfo(
            model=checkpoint.model,
            body=checkpoint.body,
            objects=checkpoint.objects,
            thresholds=self.thresholds,
            weights=self.weights.resolve().name,
            weights_sha256=checkpoint.digest,
            device=self.backend.device,
            backend=str(self.backend),
        )

    def __str__(self) -> str:
        return f"{self.checkpoint.model} on {self.backend.device}, {self.backend}"
