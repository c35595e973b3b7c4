"""Every setting of the PIHOT recipe; `configs/pihot.yaml` holds the values."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from contact_perception.models.hub import HubModel
from contact_perception.models.pihot.config import PihotConfig
from contact_training.hot.release import Subset
from contact_training.pihot.lama import pinned

Chance = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class Augment:
    crop: (
        tuple[
            Annotated[int, Field(gt=8, multiple_of=8)], Annotated[int, Field(gt=8, multiple_of=8)]
        ]
        | None
    )
    focus: Chance  # of centring the crop near a contact
    zoom: PositiveFloat
    turn: Chance  # each of: quarter turns, upside down, transposed
    move: Chance  # of the next three together
    shift: NonNegativeFloat
    scale: Annotated[float, Field(ge=0, lt=1)]
    degrees: NonNegativeFloat
    effects: Chance  # scales the chances of the warp and of every colour change


@dataclass(frozen=True)
class PihotSettings:
    subset: Subset
    backbone: HubModel
    backbone_file: str
    network: PihotConfig
    lama: str
    augment: Augment
    by_contact: Chance
    loss: Literal["binary", "softmax"]
    background_weight: PositiveFloat
    part_weight: NonNegativeFloat
    label_stride: Literal[1, 2, 4, 8]
    learn_from_inpainted: bool
    batch_size: PositiveInt
    optimizer: Literal["adam", "muon"]
    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat
    workers: NonNegativeInt

    def with_lama(self, onnx: bytes) -> "PihotSettings":
        network = replace(self.network, stages=pinned(self.network.stages, onnx))
        return replace(self, network=network)
