"""What a DecoDINO checkpoint records about its network. The defaults are the paper's."""

from dataclasses import dataclass
from typing import Any, Literal

from contact_perception.models.hub import HubModel


@dataclass(frozen=True)
class DecoDinoConfig:
    input_size: int = 256
    encoders: Literal[1, 2] = 2
    lora_rank: int = 8  # 0 freezes the encoder
    lora_alpha: float = 32
    lora_blocks: int | None = None  # adapt only the last so many
    # Patch cross-attention by the paper's equations or by the authors' code, or DECO's attention
    # over the channels of the class tokens.
    fusion: Literal["paper", "authors", "channels"] = "paper"
    channel_width: int = 1024
    pooling_std: float = 1.0
    # Batch-normalise the tokens. Raw ones saturate the fusion's softmax at a high learning rate.
    standardize: bool = False
    contact_hidden: int = 4096
    semantic_hidden: int = 1024
    captioner: HubModel | None = None  # these two make the VLM variant
    text_encoder: HubModel | None = None

    def __post_init__(self) -> None:
        if (self.captioner is None) != (self.text_encoder is None):
            raise ValueError("captioner and text_encoder go together")
        if self.captioner and self.fusion == "channels":
            raise ValueError("the VLM variant needs patch attention, not fusion: channels")
        sizes = self.channel_width, self.contact_hidden, self.semantic_hidden, self.input_size - 13
        if (
            min(sizes) < 1
            or self.lora_rank < 0
            or (self.lora_blocks is not None and self.lora_blocks < 1)
        ):
            raise ValueError(f"sizes must be above 0, and input_size at least 14: {self}")

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "DecoDinoConfig":
        hub: Any = {
            k: HubModel(**values[k]) for k in ("captioner", "text_encoder") if values.get(k)
        }
        return cls(**values | hub)
