"""DecoDINO as it is served: once for each person whom a detector has found."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from contact_perception.boxes import crop_window
from contact_perception.errors import InputError
from contact_perception.laps import lap
from contact_perception.memory import give_memory_back
from contact_perception.models import adapters
from contact_perception.models.backends import Backend
from contact_perception.models.checkpoint import REMEDY, Checkpoint
from contact_perception.models.decodino.config import DecoDinoConfig
from contact_perception.models.decodino.encoders import TwinEncoder
from contact_perception.models.decodino.fused import FusedEncoder
from contact_perception.models.decodino.network import DecoDinoHeads
from contact_perception.models.decodino.text import Captioner, TextEncoder
from contact_perception.models.encoder import load_dino
from contact_perception.models.preprocess import stretch
from contact_perception.models.sighting import Sighting
from contact_perception.models.torch_backend import TorchStage, placed, serve

PEOPLE_AT_ONCE = 8  # bounds the memory that a crowd takes


class DecoDino(nn.Module):
    """The network as it is trained and stored."""

    def __init__(
        self, dino: nn.Module, config: DecoDinoConfig, vertices: int, classes: int
    ) -> None:
        super().__init__()
        self.encoder = TwinEncoder(dino, config)
        self.text = TextEncoder(config.text_encoder) if config.text_encoder else None
        text_width = self.text.width if self.text else 0
        self.heads = DecoDinoHeads(config, self.encoder.width, text_width, vertices, classes)

    def forward(self, rgb: Tensor, captions: list[str]) -> tuple[Tensor, ...]:
        return self.heads(*self.encoder(rgb), self.text(captions) if self.text else None)


class _Answers(nn.Module):
    """Pictures of one person each, to each vertex's probability and object."""

    def __init__(self, network: DecoDino) -> None:
        super().__init__()
        network.set_submodule("encoder", FusedEncoder(network.encoder))
        if network.heads.objects:
            network.heads.objects.fold()
        self.network = network

    def forward(self, rgb: Tensor, captions: Sequence[str] = ()) -> tuple[Tensor, Tensor]:
        contact, pooled, *_ = self.network(rgb, captions)
        return contact.float().sigmoid(), self.network.heads.object_logits(pooled).argmax(-1).byte()


def _restore(checkpoint: Checkpoint, config: DecoDinoConfig, precision: str) -> DecoDino:
    """With the adapters merged, so that they cost no time and need no `peft`."""
    sizes = len(checkpoint.body.parts), len(checkpoint.objects)
    network = DecoDino(load_dino(checkpoint.encoder), config, *sizes).requires_grad_(False)
    weights = {name: torch.tensor(array) for name, array in checkpoint.weights.items()}
    scale = config.lora_alpha / max(config.lora_rank, 1)
    adapters.merge(network.encoder, network.encoder.adapted, weights, scale, precision)
    network.heads.load_state_dict(weights)
    return network


class DecoDinoModel:
    """DecoDINO knows neither where people are nor where they touch in the picture. So boxes,
    outlines, parts in view and the mask's places stay those of the detector."""

    def __init__(self, checkpoint: Checkpoint, backend: Backend) -> None:
        try:
            config = DecoDinoConfig.from_dict(checkpoint.config)
            network = _restore(checkpoint, config, backend.precision)
        except (TypeError, ValueError, KeyError, RuntimeError) as error:
            raise InputError(f"the weights do not fit DecoDINO: {error!r}\n{REMEDY}") from error
        runner = TorchStage if config.captioner else serve  # captions vary in length
        self._answers = runner(placed(_Answers(network), backend), backend.device)
        self._caption = Captioner(config.captioner, backend.device) if config.captioner else None
        self._size = config.input_size
        give_memory_back()  # of the float32 weights

    def __call__(
        self, pictures: Sequence[np.ndarray], found: list[list[Sighting]]
    ) -> list[list[Sighting]]:
        """The people of all the pictures share batches."""
        crops = [
            crop(rgb, p.box) for rgb, people in zip(pictures, found, strict=True) for p in people
        ]
        answers = self._on_crops(crops)
        return [[replace(person, **next(answers)) for person in people] for people in found]

    def given(self, rgb: np.ndarray, person: Sighting) -> Sighting:
        """The whole picture is the person's crop, as in DAMON."""
        return replace(person, **next(self._on_crops([rgb])))

    def _on_crops(self, crops: list[np.ndarray]) -> Iterator[dict[str, Any]]:
        for start in range(0, len(crops), PEOPLE_AT_ONCE):
            some = crops[start : start + PEOPLE_AT_ONCE]
            with lap("DecoDINO"):
                pixels = np.stack([stretch(crop, self._size) for crop in some])
                captions = [list(map(self._caption, some))] if self._caption else []
                answers = self._answers(pixels, *captions)
            for probability, objects in zip(*answers, strict=True):
                yield {"vertex_probability": probability, "vertex_object": objects}


def crop(rgb: np.ndarray, box: np.ndarray) -> np.ndarray:
    size = rgb.shape[1], rgb.shape[0]
    left, top, right, bottom = crop_window(box * np.tile(size, 2), size)
    return rgb[top:bottom, left:right]
