"""PIHOT's d_s: how much the depth changes when the people are taken out."""

from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from transformers import ZoeDepthForDepthEstimation

from contact_perception.models.pihot.config import Stages
from contact_perception.models.pihot.inpainting import paste
from contact_perception.models.preprocess import resize
from contact_perception.models.torch_backend import quickest_dtype


def depth_difference(with_people: np.ndarray, without: np.ndarray) -> np.ndarray:
    """Scaled to span 0 to 1; all 0 where it is the same everywhere."""
    change = np.abs(with_people.astype(np.float32) - without)
    change -= change.min()
    return change / (change.max() or 1)


class DepthPair:
    """ZoeDepth on the picture and the person-free picture side by side, to share one scale."""

    def __init__(self, stages: Stages, device: str) -> None:
        self._size, self._device, self._dtype = stages.depth_size, device, quickest_dtype(device)
        network = stages.depth.pretrained(ZoeDepthForDepthEstimation).to(device)
        for part in (network.backbone, network.neck, network.relative_head):
            part.to(self._dtype)
        network.metric_head.register_forward_pre_hook(_coarse_and_exact, with_kwargs=True)
        self._network = network

    @torch.inference_mode()
    def __call__(self, rgb: np.ndarray, hole: np.ndarray, fill: np.ndarray) -> np.ndarray:
        """Metres (2, rows, columns), at half of `depth_size`: with the people, then without."""
        small = resize(rgb, self._size)
        # Mirrored, the halves have no seam, and each point is as far from the edges as its twin.
        joined = np.hstack([small, paste(small, hole, fill)[:, ::-1]])
        pixels = (torch.tensor(joined, device=self._device) / 127.5 - 1).to(self._dtype)
        left, right = self._network(pixels.permute(2, 0, 1)[None]).predicted_depth.chunk(2, dim=-1)
        return torch.cat([left, right.flip(-1)]).cpu().numpy()


def _coarse_and_exact(_: nn.Module, positional: Any, named: dict[str, Any]) -> tuple[Any, Any]:
    """The head's 64 bins need full precision, but no more than the half size they are made at."""
    return positional, {
        "outconv_activation": functional.avg_pool2d(named["outconv_activation"], 2).float(),
        "bottleneck": named["bottleneck"].float(),
        "feature_blocks": [block.float() for block in named["feature_blocks"]],
        "relative_depth": named["relative_depth"].float(),
    }
