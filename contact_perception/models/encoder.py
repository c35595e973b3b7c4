"""The frozen DINOv2 image encoder."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import Dinov2Model

from contact_perception.models.preprocess import PATCH


class Encoder(nn.Module):
    """RGB bytes (B, H, W, 3) to the patch tokens of several layers (B, rows, columns, width)."""

    mean: Tensor
    std: Tensor

    def __init__(self, dino: Dinov2Model, layers: Sequence[int]) -> None:
        super().__init__()
        self.dino = dino.requires_grad_(False).eval()
        self.layers = layers
        self.width = dino.config.hidden_size * len(layers)
        self.register_buffer("mean", 255 * torch.tensor([0.485, 0.456, 0.406]), persistent=False)
        self.register_buffer("std", 255 * torch.tensor([0.229, 0.224, 0.225]), persistent=False)

    @classmethod
    def from_folder(cls, folder: Path, layers: Sequence[int]) -> "Encoder":
        return cls(Dinov2Model.from_pretrained(folder, use_safetensors=True), layers)

    def forward(self, rgb: Tensor) -> Tensor:
        pixels = ((rgb.to(self.mean.dtype) - self.mean) / self.std).permute(0, 3, 1, 2)
        states = self.dino(pixels, output_hidden_states=True).hidden_states
        width = [self.dino.config.hidden_size]
        tokens = torch.cat([functional.layer_norm(states[i], width) for i in self.layers], dim=-1)
        return tokens[:, 1:].reshape(-1, rgb.shape[1] // PATCH, rgb.shape[2] // PATCH, self.width)
