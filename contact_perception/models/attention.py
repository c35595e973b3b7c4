"""Attention over tokens (B, N, width), with DecoDINO's fusion and pooling."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def attend(
    query: Tensor, key: Tensor, value: Tensor, heads: int, real: Tensor | None = None
) -> Tensor:
    """`real` (B, keys) is false on padding."""
    size = query.shape[-1] // heads
    query, key, value = (
        x.unflatten(-1, (heads, size)).transpose(1, 2) for x in (query, key, value)
    )
    mask = None if real is None else real[:, None, None]
    mixed = functional.scaled_dot_product_attention(query, key, value, mask)
    return mixed.transpose(1, 2).flatten(2)


class Attention(nn.Module):
    """Multi-head attention from plain linear layers, which int8 and LoRA can both reach."""

    def __init__(self, width: int, heads: int, context_width: int | None = None) -> None:
        super().__init__()
        self.heads = heads
        inputs = width, context_width or width, context_width or width, width
        self.query, self.key, self.value, self.out = (nn.Linear(each, width) for each in inputs)

    def forward(self, tokens: Tensor, context: Tensor, real: Tensor | None = None) -> Tensor:
        mixed = attend(self.query(tokens), self.key(context), self.value(context), self.heads, real)
        return self.out(mixed)


class PatchCrossAttention(nn.Module):
    """DecoDINO's fusion: each stream is read through the other, and the two are multiplied."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)

    def forward(self, scene: Tensor, part: Tensor) -> Tensor:
        return self.norm(attend(part, scene, scene, 1) * attend(scene, part, part, 1))


class AttentionPooling(nn.Module):
    """DecoDINO's pooling by learned queries, to (B, queries, width).

    `prior` (B, queries, N) is added to the logits, to tell each query where to look.
    """

    def __init__(self, width: int, queries: int = 1, std: float = 1.0) -> None:
        super().__init__()
        self.queries = nn.Parameter(std * torch.randn(queries, width))

    def forward(self, tokens: Tensor, prior: Tensor | float = 0.0) -> Tensor:
        logits = functional.linear(tokens, self.queries).transpose(1, 2) + prior
        return logits.softmax(-1) @ tokens
