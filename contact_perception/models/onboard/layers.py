"""Layers on grids of tokens (B, rows, columns, width)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from contact_perception.models.attention import Attention

HEADS = 4


def feed_forward(width: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        nn.LayerNorm(width),
        nn.Linear(width, 2 * width),
        nn.ReLU(),
        nn.Linear(2 * width, width),
        nn.Dropout(dropout),
    )


class LocalBlock(nn.Module):
    """A residual 3x3 convolution: contact is a matter of what lies next to what."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.conv = nn.Conv2d(width, width, 3, padding=1)

    def forward(self, grid: Tensor) -> Tensor:
        return grid + self.conv(self.norm(grid).relu().permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


class GridBlock(nn.Module):
    """Neighbours by convolution, then the whole grid by attention."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.local = LocalBlock(width)
        self.norm = nn.LayerNorm(width)
        self.attention = Attention(width, HEADS // 2)
        self.mlp = feed_forward(width, 0.0)

    def forward(self, grid: Tensor) -> Tensor:
        grid = self.local(grid)
        normed = self.norm(grid)
        # Keys at half the resolution make attention four times cheaper.
        context = functional.avg_pool2d(normed.permute(0, 3, 1, 2), 2).flatten(2).transpose(1, 2)
        grid = grid + self.attention(normed.flatten(1, 2), context).reshape(grid.shape)
        return grid + self.mlp(grid)


class QueryBlock(nn.Module):
    """Lets a person's parts (B, parts, width) consult each other, then the person's region."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norm_own, self.norm_across = nn.LayerNorm(width), nn.LayerNorm(width)
        self.own, self.across = Attention(width, HEADS), Attention(width, HEADS)
        self.mlp = feed_forward(width, dropout)
        self.drop = nn.Dropout(dropout)

    def forward(self, parts: Tensor, region: Tensor) -> Tensor:
        normed = self.norm_own(parts)
        parts = parts + self.drop(self.own(normed, normed))
        parts = parts + self.drop(self.across(self.norm_across(parts), region))
        return parts + self.mlp(parts)


def cell_centres(count: int, like: Tensor) -> Tensor:
    """Centres of `count` cells that divide 0..1."""
    return (torch.arange(count, device=like.device).float() + 0.5) / count


def sampling_weights(at: Tensor, spacing: Tensor, count: int) -> Tensor:
    """Weights (B, samples, count) that interpolate `count` cells at the fractions `at`.

    The tent widens with the samples' `spacing` (B, 1), so that a large person loses no cell.
    Samples outside 0..1 fade to zero.
    """
    radius = (spacing * count).clamp(min=1)[..., None]
    distance = (at[..., None] - cell_centres(count, at)).abs() * count
    return functional.relu(1 - distance / radius) / radius


def resample(grid: Tensor, down: Tensor, across: Tensor) -> Tensor:
    """ROI alignment as two matrix products, which every back end has and runs fast."""
    rows = (down.to(grid.dtype) @ grid.flatten(2)).unflatten(2, (-1, grid.shape[-1]))
    return across.to(grid.dtype)[:, None] @ rows
