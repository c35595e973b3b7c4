"""Every setting of the DecoDINO recipe; `configs/decodino.yaml` holds the values."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from contact_perception.models.decodino.config import DecoDinoConfig
from contact_perception.models.hub import HubModel
from contact_training.damon.release import DatasetName


@dataclass(frozen=True)
class LossWeights:
    """A weight of 0 leaves out the loss, and any layers that only it trains."""

    contact: PositiveFloat
    semantic: NonNegativeFloat
    anchoring: NonNegativeFloat
    scene: NonNegativeFloat
    part: NonNegativeFloat


@dataclass(frozen=True)
class DecoDinoSettings:
    encoder: HubModel
    network: DecoDinoConfig
    datasets: Annotated[
        dict[DatasetName, Annotated[float, Field(ge=0, le=100)]], Field(min_length=1)
    ]
    body_file: str
    threshold: Annotated[float, Field(gt=0, le=1)]
    loss_weights: LossWeights
    positive_weight: PositiveFloat
    class_balance: bool
    prior_bias: bool
    mask_size: PositiveInt
    decoder_rounds: PositiveInt
    augment: Annotated[float, Field(ge=0, le=1)]
    batch_size: PositiveInt
    optimizer: Literal["adam", "muon"]
    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat
    schedule: Literal["plateau", "linear"]
    halve_after: PositiveInt
    stop_after: PositiveInt
    gradient_checkpointing: bool
    workers: NonNegativeInt
