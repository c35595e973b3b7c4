"""PIHOT's use of its two cues: the person-free features x_o and the depth difference d_s.

All are maps (B, channels, rows, columns); x_c is the picture's own.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from contact_perception.models.attention import attend
from contact_perception.models.heads import conv_block

ALPHA = BETA = 0.1


def cpo(x_c: Tensor, o_a: Tensor, d_s: Tensor | float, d_a: Tensor | float) -> Tensor:
    z = x_c + ALPHA * o_a
    return z * d_s + z + BETA * d_a


def _resize(grid: Tensor, size: tuple[int, ...]) -> Tensor:
    return functional.interpolate(grid, tuple(size), mode="bilinear")


def _over_positions(mix: Callable[..., Tensor], *grids: Tensor) -> Tensor:
    """Apply a function of tokens to maps of one size."""
    mixed = mix(*(grid.flatten(2).transpose(1, 2) for grid in grids))
    return mixed.transpose(1, 2).unflatten(2, grids[0].shape[2:])


class ConvAttention(nn.Module):
    """Attn(conv(query), conv(context), conv(context)), computed on a grid of `size`."""

    def __init__(self, query: nn.Conv2d, size: tuple[int, int]) -> None:
        super().__init__()
        width = query.out_channels
        self.query, self.size = query, size
        self.key, self.value = nn.Conv2d(width, width, 1), nn.Conv2d(width, width, 1)

    def forward(self, query: Tensor, context: Tensor) -> Tensor:
        few, small = _resize(query, self.size), _resize(context, self.size)
        grids = self.query(few), self.key(small), self.value(small)
        return _resize(_over_positions(partial(attend, heads=1), *grids), context.shape[2:])


class PaperCues(nn.Module):
    """IPI, IDSI and CPO by the paper's equations. Without IDSI, and then d_s, they are ablated."""

    def __init__(self, width: int, size: tuple[int, int], idsi: bool = True) -> None:
        super().__init__()
        self.ipi = ConvAttention(nn.Conv2d(width, width, 1), size)
        self.idsi = ConvAttention(nn.Conv2d(1, width, 3, padding=1), size) if idsi else None

    def forward(self, x_c: Tensor, x_o: Tensor, d_s: Tensor) -> Tensor:
        o_a = self.ipi(x_o, x_c)
        return cpo(x_c, o_a, d_s, self.idsi(d_s, o_a) if self.idsi else 0.0)


class JoinedCues(nn.Module):
    """The ablation without IPI: the channels side by side."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.join = conv_block(2 * width, width, 1)

    def forward(self, x_c: Tensor, x_o: Tensor, d_s: Tensor) -> Tensor:
        return self.join(torch.cat([x_c, x_o], dim=1))


class AuthorsCues(nn.Module):
    """As the authors' code has them, which is what their checkpoint was trained with."""

    def __init__(self, width: int, size: tuple[int, int]) -> None:
        super().__init__()
        self.size = size
        self.ipi, self.idsi = (nn.MultiheadAttention(width, 8, batch_first=True) for _ in range(2))
        widths = pairwise([1, width // 4, width // 2, width])
        self.depth = nn.Sequential(*(conv_block(before, after, 3) for before, after in widths))

    def forward(self, x_c: Tensor, x_o: Tensor, d_s: Tensor) -> Tensor:
        def read(attention: nn.Module, *grids: Tensor) -> Tensor:
            mixed = _over_positions(lambda *x: attention(*x, need_weights=False)[0], *grids)
            return _resize(mixed, x_c.shape[2:])

        query, key = _resize(x_o, self.size), _resize(x_c.detach(), self.size)
        o_a = read(self.ipi, query, key, key + query)
        z = _resize((x_c + ALPHA * o_a).detach(), self.size)
        return cpo(x_c, o_a, d_s / 3, read(self.idsi, self.depth(_resize(d_s, self.size)), z, z))
