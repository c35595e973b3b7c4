"""Every setting of the onboard recipe; `configs/onboard.yaml` holds the values."""

from dataclasses import dataclass

from contact_perception.models.hub import HubModel
from contact_perception.models.onboard.config import OnboardConfig
from contact_perception.models.sighting import Thresholds


@dataclass(frozen=True)
class OnboardSettings:
    encoder: HubModel
    network: OnboardConfig
    thresholds: Thresholds
    views: int
    batch_size: int
    learning_rate: float
    weight_decay: float
    loss_weights: dict[str, float]
