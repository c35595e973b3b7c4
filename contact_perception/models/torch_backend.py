"""Run a module with PyTorch as a function of arrays."""

import numpy as np
import torch
from torch import nn


def quickest_dtype(device: str) -> torch.dtype:
    """Half precision where the hardware has it."""
    if device != "cpu":
        return torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


class TorchStage:
    def __init__(self, module: nn.Module, device: torch.device | str, precision: str) -> None:
        self._module, self._device = module.to(device, getattr(torch, precision)).eval(), device

    @torch.inference_mode()
    def __call__(self, *inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        with torch.autocast(torch.device(self._device).type, enabled=False):  # a trainer's is on
            outputs = self._module(*(torch.tensor(a, device=self._device) for a in inputs))
        return tuple(output.cpu().numpy() for output in outputs)
