"""DecoDINO as it is served: once for each person whom a detector has found."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from contact_perception.boxes import crop_window
from contact_perception.errors import InputError
from contact_perception.models.backends import Backend
from contact_perception.models.checkpoint import REMEDY, Checkpoint
from contact_perception.models.decodino.config import DecoDinoConfig
from contact_perception.models.decodino.encoders import TwinEncoder
from contact_perception.models.decodino.network import DecoDinoHeads
from contact_perception.models.decodino.text import Captioner, TextEncoder
from contact_perception.models.encoder import load_dino
from contact_perception.models.onboard.model import OnboardModel
from contact_perception.models.preprocess import stretch
from contact_perception.models.sighting import Sighting

PEOPLE_AT_ONCE = 8  # bounds the memory that a crowd takes


class DecoDino(nn.Module):
    """The network of both training and serving."""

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


def _restore(checkpoint: Checkpoint, config: DecoDinoConfig) -> DecoDino:
    """With the adapters merged, so that they cost no time and need no `peft`."""
    sizes = len(checkpoint.body.parts), len(checkpoint.objects)
    network = DecoDino(load_dino(checkpoint.encoder), config, *sizes).requires_grad_(False)
    weights = {name: torch.tensor(array) for name, array in checkpoint.weights.items()}
    for name, path in network.encoder.adapted.items():
        layer = network.encoder.get_submodule(path)
        change = weights.pop(f"lora.{name}.up") @ weights.pop(f"lora.{name}.down")
        merged = layer.get_parameter("weight") + config.lora_alpha / config.lora_rank * change
        layer.weight = nn.Parameter(merged, requires_grad=False)
    network.heads.load_state_dict(weights)
    return network


class DecoDinoModel:
    """DecoDINO knows neither where people are nor where they touch in the picture. So boxes,
    outlines, parts in view and the mask's places stay those of the `detector`."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        backend: Backend,
        detector: OnboardModel,
    ) -> None:
        try:
            config = DecoDinoConfig.from_dict(checkpoint.config)
            network = _restore(checkpoint, config)
        except (TypeError, ValueError, KeyError, RuntimeError) as error:
            raise InputError(f"the weights do not fit DecoDINO: {error!r}\n{REMEDY}") from error
        self._network = network.to(backend.device, getattr(torch, backend.precision)).eval()
        self._caption = Captioner(config.captioner, backend.device) if config.captioner else None
        self._detector, self._size, self._device = detector, config.input_size, backend.device

    def __call__(self, rgb: np.ndarray, least_score: float) -> list[Sighting]:
        people, size = self._detector(rgb, least_score), (rgb.shape[1], rgb.shape[0])
        crops = []
        for person in people:
            low, high = person.box.reshape(2, 2) * size
            left, top, right, bottom = crop_window(np.r_[low, high - low], size)
            crops.append(rgb[top:bottom, left:right])
        answers = [
            answer
            for start in range(0, len(crops), PEOPLE_AT_ONCE)
            for answer in zip(*self.on_crops(crops[start : start + PEOPLE_AT_ONCE]), strict=True)
        ]
        return [
            replace(person, vertex_probability=probability, vertex_object=objects)
            for person, (probability, objects) in zip(people, answers, strict=True)
        ]

    def given(self, rgb: np.ndarray, box: np.ndarray) -> Sighting:
        """The whole picture is the person's crop, as in DAMON."""
        (probability,), (objects,) = self.on_crops([rgb])
        person = self._detector.given(rgb, box)
        return replace(person, vertex_probability=probability, vertex_object=objects)

    @torch.inference_mode()
    def on_crops(self, crops: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Each vertex's probability and object, for pictures of one person each."""
        pixels = np.stack([stretch(crop, self._size) for crop in crops])
        captions = [self._caption(crop) for crop in crops] if self._caption else []
        contact, pooled, *_ = self._network(torch.tensor(pixels, device=self._device), captions)
        objects = self._network.heads.object_logits(pooled).argmax(-1).byte()
        return contact.float().sigmoid().cpu().numpy(), objects.cpu().numpy()
