"""The one path from pixels to a result, for the node, the command line and Python."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from contact_perception.errors import InputError
from contact_perception.interpret import interpret
from contact_perception.models.backends import Backend, choose_backend
from contact_perception.models.checkpoint import REMEDY, SHIPPED, Checkpoint
from contact_perception.models.onboard.model import OnboardModel
from contact_perception.models.sighting import Sighting
from contact_perception.result import ContactResult, ModelInfo
from contact_perception.sources.pictures import check_size

MODELS = ("onboard", "decodino")


class Pipeline:
    """Call it with a picture, from one thread at a time.

    `weights` is a checkpoint folder; the default is the shipped one. `body` names a mesh to
    report on in place of the checkpoint's own; smpl and smplx need their `body_file`.
    """

    def __init__(
        self,
        *,
        model: str = "onboard",
        weights: str | Path | None = None,
        device: str = "auto",
        backend: str = "auto",
        body: str = "",
        body_file: str | Path = "",
    ) -> None:
        if model not in MODELS:
            raise InputError(f"unknown model {model!r}: use one of {', '.join(MODELS)}")
        if model != "onboard" and not weights:
            raise InputError(f"{model} has no shipped weights: train it as docs/{model}.md says")
        if body_file and not body:
            raise InputError("a body file needs the body's name too: smpl or smplx")
        self.backend = choose_backend(device, backend)
        self.weights = Path(weights).expanduser() if weights else SHIPPED / model
        self.checkpoint = Checkpoint.load(self.weights)
        if self.checkpoint.model != model:
            raise InputError(
                f"{self.weights} holds weights for {self.checkpoint.model}, not {model}. {REMEDY}"
            )
        self.thresholds = self.checkpoint.thresholds
        self.body, self._nearest = self.checkpoint.body, None
        if body not in ("", self.body.name):
            from contact_perception.body.files import load_body
            from contact_perception.body.transfer import nearest_vertices

            self.body = load_body(body, str(body_file))
            self._nearest = nearest_vertices(self.checkpoint.body, self.body)
        self._model: Callable[[np.ndarray, float], list[Sighting]]
        if model == "onboard":
            self._model = OnboardModel.load(self.weights, self.checkpoint, self.backend)
        else:
            self._load_decodino(backend)

    def _load_decodino(self, engine: str) -> None:
        from contact_perception.models.decodino.model import DecoDinoModel

        if engine == "openvino":
            raise InputError("decodino runs on the torch back end only")
        shipped = Checkpoint.load(SHIPPED / "onboard")
        detector = OnboardModel.load(SHIPPED / "onboard", shipped, self.backend)
        self.thresholds = replace(shipped.thresholds, contact=self.thresholds.contact)
        self.backend = Backend(self.backend.device, "torch")
        self._model = DecoDinoModel(self.checkpoint, self.backend, detector)

    def __call__(self, rgb: np.ndarray) -> ContactResult:
        """`rgb` is (height, width, 3) uint8, red first."""
        if rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.dtype != np.uint8:
            raise InputError(
                f"expected (height, width, 3) uint8 pixels, not {rgb.shape} {rgb.dtype}"
            )
        size = rgb.shape[1], rgb.shape[0]
        check_size(*size)
        sightings = self._model(rgb, self.thresholds.person)
        if self._nearest is not None:
            sightings = [sighting.at_vertices(self._nearest) for sighting in sightings]
        return interpret(sightings, size, self.body, self.checkpoint.objects, self.thresholds)

    @property
    def info(self) -> ModelInfo:
        checkpoint = self.checkpoint
        return ModelInfo(
            model=checkpoint.model,
            body=self.body,
            objects=checkpoint.objects,
            thresholds=self.thresholds,
            weights=self.weights.resolve().name,
            weights_sha256=checkpoint.digest,
            device=self.backend.device,
            backend=str(self.backend),
        )

    def __str__(self) -> str:
        return f"{self.checkpoint.model} on {self.backend.device}, {self.backend}"
