"""PIHOT's network, for training and serving."""

import torch
from torch import Tensor, nn

from contact_perception.models.cues import AuthorsCues, JoinedCues, PaperCues
from contact_perception.models.encoder import Normalize
from contact_perception.models.heads import MaskHead, conv_block
from contact_perception.models.pihot.backbone import dilated_resnet
from contact_perception.models.pihot.config import STRIDE, PihotConfig


class Pihot(nn.Module):
    def __init__(self, config: PihotConfig) -> None:
        super().__init__()
        width, authors = config.width, config.variant == "authors"
        self.normalize, self.backbone = Normalize(), dilated_resnet(config)
        self.contact = conv_block(config.channels[-1], width, 3)
        self.objects = conv_block(config.channels[-1], width, 3) if config.inpaints else None
        self.cues: nn.Module | None = None
        if authors:
            self.cues = AuthorsCues(width, config.attention_size)
        elif config.up_to == "oi":
            self.cues = JoinedCues(width)
        elif config.inpaints:
            self.cues = PaperCues(width, config.attention_size, idsi=config.up_to == "idsi")
        self.head = MaskHead([width, width, width // 2, width // 4], kernel=3 if authors else 1)

    def encode(self, rgb: Tensor) -> Tensor:
        return self.backbone(self.normalize(rgb)).last_hidden_state

    def fuse(self, seen: Tensor, emptied: Tensor | None, difference: Tensor) -> Tensor:
        """From the backbone's features of both pictures, and d_s as bytes (B, H, W)."""
        x_c = self.contact(seen)
        if self.cues is None or self.objects is None:
            return x_c
        d_s = difference[:, None, ::STRIDE, ::STRIDE].to(x_c.dtype) / 255
        return self.cues(x_c, self.objects(emptied), d_s)

    def forward(self, rgb: Tensor, inpainted: Tensor, difference: Tensor) -> Tensor:
        """`Priors.beside`'s bytes, to logits (B, 18, H / 8, W / 8)."""
        emptied = self.encode(inpainted) if self.objects else None
        return self.head(self.fuse(self.encode(rgb), emptied, difference))


def read_cells(logits: Tensor, y: Tensor, x: Tensor) -> Tensor:
    """Interpolate (..., rows, columns) at every pair of these row and column numbers."""

    def weights(at: Tensor, count: int) -> Tensor:
        distance = at.clamp(0, count - 1)[:, None] - torch.arange(count)
        return (1 - distance.abs()).relu().to(logits)

    return weights(y, logits.shape[-2]) @ (logits @ weights(x, logits.shape[-1]).T)


def enlarge(
    logits: Tensor, size: tuple[int, ...], region: tuple[float, ...] = (0, 0, 1, 1)
) -> Tensor:
    """To the pixels of a picture of this height and width, which shows this part of the frame.

    A cell stands for the first of its 8x8 input pixels, not for their middle: the convolutions
    are centred there, and so are the labels that they learn from.
    """
    left, top, right, bottom = region
    y, x = (
        (low + (high - low) * (torch.arange(count) + 0.5) / count) * cells - 0.5 / STRIDE
        for low, high, count, cells in zip(
            (top, left), (bottom, right), size, logits.shape[-2:], strict=True
        )
    )
    return read_cells(logits, y, x)


def subsample(logits: Tensor, size: tuple[int, ...]) -> Tensor:
    """To the first pixel of each cell of another grid, as in `labels[::8, ::8]`."""
    y, x = (torch.arange(n) * cells / n for n, cells in zip(size, logits.shape[-2:], strict=True))
    return read_cells(logits, y, x)
