"""What a PIHOT checkpoint records about its network and stages. The defaults are the paper's."""

from dataclasses import dataclass
from typing import Any, Literal

from contact_perception.models.hub import HubModel

STRIDE = 8  # input pixels to a cell of the network's output
LEAST_DEPTH_SIDE = 192  # on smaller pictures, ZoeDepth gives one flat depth
ZOEDEPTH = HubModel("Intel/zoedepth-nyu-kitti", "f364d4c7936e91f465abba182208dd68142bf0ca")


@dataclass(frozen=True)
class Stages:
    """How the person-free picture and the depth difference are made."""

    dilation: float = 60 / 640  # the side of the square, as a share of the picture's longer side
    inpainter: Literal["lama", "opencv"] = "lama"
    lama_sha256: str = ""  # of the ONNX file; training fills it in
    depth: HubModel = ZOEDEPTH
    depth_size: tuple[int, int] = (384, 512)  # height and width of each of the two pictures

    def __post_init__(self) -> None:
        if not 0 <= self.dilation < 1:
            raise ValueError(f"dilation is a share of the picture, not {self.dilation}")
        if any(side < LEAST_DEPTH_SIDE or side % 32 for side in self.depth_size):
            raise ValueError(
                f"depth_size must be multiples of 32 from {LEAST_DEPTH_SIDE}, not {self.depth_size}"
            )


@dataclass(frozen=True)
class PihotConfig:
    input_size: tuple[int, int] = (480, 640)  # height and width
    # The ResNet: blocks and channels of each of its stages.
    blocks: tuple[int, ...] = (3, 4, 6, 3)
    channels: tuple[int, ...] = (256, 512, 1024, 2048)
    bottleneck: bool = True
    variant: Literal["paper", "authors"] = "paper"  # by its equations, or by its authors' code
    # The last row of the paper's ablation table that is switched on.
    up_to: Literal["baseline", "oi", "ipi", "spo", "idsi"] = "idsi"
    width: int = 512
    attention_size: tuple[int, int] = (15, 15)
    stages: Stages = Stages()

    def __post_init__(self) -> None:
        if any(side < STRIDE or side % STRIDE for side in self.input_size):
            raise ValueError(f"input_size must be multiples of {STRIDE}, not {self.input_size}")
        if not 2 <= len(self.blocks) == len(self.channels) <= 4:
            raise ValueError("blocks and channels must both list 2 to 4 stages")
        if self.width < 8 or self.width % 8 or min(self.attention_size) < 1:
            raise ValueError("width must be a multiple of 8, and attention_size above 0")
        if self.variant == "authors" and self.up_to != "idsi":
            raise ValueError("the authors' code has no ablations: use variant: paper")

    @property
    def inpaints(self) -> bool:
        return self.up_to != "baseline"

    @property
    def measures_depth(self) -> bool:
        return self.up_to in ("spo", "idsi")

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "PihotConfig":
        stages = values["stages"] | {"depth": HubModel(**values["stages"]["depth"])}
        nested: Any = {"stages": Stages(**stages)}
        return cls(**values | nested)
