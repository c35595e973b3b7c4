"""The frozen DINOv2 image encoder."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import Dinov2Model

from contact_perception.models.hub import HubModel
from contact_perception.models.preprocess import PATCH


def load_dino(source: HubModel, attention: str = "sdpa") -> Dinov2Model:
    return source.pretrained(Dinov2Model, attn_implementation=attention)


class Normalize(nn.Module):
    """RGB bytes (B, H, W, 3) to what ImageNet's networks expect, (B, 3, H, W)."""

    mean: Tensor
    std: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor([0.485, 0.456, 0.406]), persistent=False)
        self.register_buffer("std", 255 * torch.tensor([0.229, 0.224, 0.225]), persistent=False)

    def forward(self, rgb: Tensor) -> Tensor:
        return ((rgb.to(self.mean.dtype) - self.mean) / self.std).permute(0, 3, 1, 2)


class Encoder(nn.Module):
    """RGB bytes (B, H, W, 3) to the patch tokens of several layers (B, rows, columns, width)."""

    def __init__(self, dino: Dinov2Model, layers: Sequence[int]) -> None:
        super().__init__()
        self.dino = dino.requires_grad_(False).eval()
        self.layers = layers
        self.width = dino.config.hidden_size * len(layers)
        self.normalize = Normalize()

    def forward(self, rgb: Tensor) -> Tensor:
        states = self.dino(self.normalize(rgb), output_hidden_states=True).hidden_states
        width = [self.dino.config.hidden_size]
        tokens = torch.cat([functional.layer_norm(states[i], width) for i in self.layers], dim=-1)
        return tokens[:, 1:].reshape(-1, rgb.shape[1] // PATCH, rgb.shape[2] // PATCH, self.width)
