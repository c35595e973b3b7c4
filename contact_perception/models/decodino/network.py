"""DecoDINO's heads: two streams of tokens to a pooled vector, contact and objects."""

from typing import NamedTuple

from torch import Tensor, nn

from contact_perception.models.attention import Attention, AttentionPooling, PatchCrossAttention
from contact_perception.models.decodino.config import DecoDinoConfig
from contact_perception.models.heads import ContactHead, SemanticHead

HEADS = 8


class Text(NamedTuple):
    tokens: Tensor  # (B, words, text width)
    real: Tensor  # (B, words): false on padding


class Output(NamedTuple):
    contact: Tensor  # (B, V) logits
    pooled: Tensor  # (B, width), for `DecoDinoHeads.objects`
    scene: Tensor  # (B, patches, width), for the decoders
    part: Tensor


class NormedAttention(nn.Module):
    """The authors' fusion: one direction, with projections, and no residual or product."""

    def __init__(self, width: int, context_width: int | None = None) -> None:
        super().__init__()
        self.attention, self.norm = Attention(width, HEADS, context_width), nn.LayerNorm(width)

    def forward(self, tokens: Tensor, context: Tensor, real: Tensor | None = None) -> Tensor:
        return self.norm(self.attention(tokens, context, real))


class ChannelAttention(nn.Module):
    """DECO's fusion of two vectors (B, width): attention among their channels."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.key, self.value = (nn.Linear(width, width) for _ in range(3))
        self.norm = nn.LayerNorm(width)

    def forward(self, scene: Tensor, part: Tensor) -> Tensor:
        def read(a: Tensor, b: Tensor) -> Tensor:
            weights = (self.query(a)[:, :, None] * self.key(b)[:, None]).softmax(-1)
            return (weights @ self.value(b)[:, :, None])[..., 0] / a.shape[-1] ** 0.5

        return self.norm(read(scene, part) * read(part, scene))


class TextReader(nn.Module):
    """A stream reads the caption, then itself."""

    def __init__(self, width: int, text_width: int) -> None:
        super().__init__()
        self.across, self.own = NormedAttention(width, text_width), Attention(width, HEADS)

    def forward(self, tokens: Tensor, text: Text) -> Tensor:
        tokens = self.across(tokens, *text)
        return self.own(tokens, tokens)


class DecoDinoHeads(nn.Module):
    """With one class there is nothing to tell apart, and no semantic head."""

    def __init__(
        self,
        config: DecoDinoConfig,
        encoder_width: int,
        text_width: int,
        vertices: int,
        classes: int,
    ) -> None:
        super().__init__()
        self.vertices, by_channels = vertices, config.fusion == "channels"
        self.width = width = config.channel_width if by_channels else encoder_width
        norms = (nn.BatchNorm1d(encoder_width, affine=False) for _ in range(2))
        self.standardize = nn.ModuleList(norms if config.standardize else [])
        # One encoder needs two projections to make two streams; two encoders share one, or none.
        projections = 2 if config.encoders == 1 else int(by_channels)
        self.project = nn.ModuleList(nn.Linear(encoder_width, width) for _ in range(projections))
        self.read = nn.ModuleList(TextReader(width, text_width) for _ in range(2) if text_width)
        fusions = {"paper": PatchCrossAttention, "authors": NormedAttention}
        self.fuse = fusions.get(config.fusion, ChannelAttention)(width)
        self.pool = None if by_channels else AttentionPooling(width, std=config.pooling_std)
        self.contact = ContactHead(width, config.contact_hidden, vertices)
        self.objects = (
            SemanticHead(width, config.semantic_hidden, vertices, classes) if classes > 1 else None
        )

    def forward(self, scene: Tensor, part: Tensor, text: Text | None = None) -> Output:
        if self.standardize:
            pairs = zip(self.standardize, (scene, part), strict=True)
            scene, part = (norm(x.flatten(0, 1)).reshape(x.shape) for norm, x in pairs)
        if self.project:
            scene, part = self.project[0](scene), self.project[-1](part)
        whole, scene, part = (scene[:, 0], part[:, 0]), scene[:, 1:], part[:, 1:]
        if self.read:
            scene, part = self.read[0](scene, text), self.read[1](part, text)
        pooled = self.pool(self.fuse(scene, part))[:, 0] if self.pool else self.fuse(*whole)
        return Output(self.contact(pooled), pooled, scene, part)

    def object_logits(self, pooled: Tensor) -> Tensor:
        """(B, V, classes)."""
        if self.objects:
            return self.objects(pooled[:, None])
        return pooled.new_zeros(len(pooled), self.vertices, 1)
