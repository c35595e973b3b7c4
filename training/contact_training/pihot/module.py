"""The Lightning module that trains and scores PIHOT."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from lightning import LightningModule
from torch import Tensor, nn
from torch.distributed.fsdp import fully_shard
from torch.nn import functional
from transformers import ResNetForImageClassification

from contact_perception.body.mesh import Body
from contact_perception.errors import InputError
from contact_perception.evaluation.masks import CLASSES, COARSE
from contact_perception.models.checkpoint import Checkpoint
from contact_perception.models.pihot.model import LAMA
from contact_perception.models.pihot.network import Pihot, enlarge, subsample
from contact_perception.models.sighting import Thresholds
from contact_training.hot.scoring import Answer
from contact_training.optimizer import MuonAdamW, warm_up_and_decay, weigh
from contact_training.pihot import authors
from contact_training.pihot.lama import read_lama
from contact_training.pihot.samples import INPUTS
from contact_training.pihot.settings import PihotSettings

PART_BACKGROUND_WEIGHT = 0.1
OUTPUT_HASTE = 10  # at the rate that suits a pretrained backbone, new output layers hardly move


def pixel_loss(logits: Tensor, labels: Tensor, background: float, binary: bool = False) -> Tensor:
    """Each pixel weighs 1, or `background` if that is its label."""
    logits, weight = (
        subsample(logits.float(), labels.shape[1:]).float(),
        torch.where(labels > 0, 1, background),
    )
    if binary:
        target = torch.zeros_like(logits).scatter_(1, labels[:, None], 1)
        errors = functional.binary_cross_entropy_with_logits(logits, target, reduction="none").sum(
            1
        )
    else:
        errors = functional.cross_entropy(logits, labels, reduction="none")
    return (errors * weight).sum() / weight.sum()


class Trainee(nn.Module):
    """The network, and the layer that only the part loss needs."""

    def __init__(self, settings: PihotSettings) -> None:
        super().__init__()
        self.network, self._whole = Pihot(settings.network), settings.learn_from_inpainted
        self.parts = nn.Conv2d(settings.network.width, CLASSES, 1) if settings.part_weight else None

    def forward(self, rgb: Tensor, inpainted: Tensor, difference: Tensor) -> dict[str, Tensor]:
        network, emptied = self.network, None
        if network.objects:
            learning = self.training and self._whole
            network.backbone.train(learning)
            with torch.set_grad_enabled(learning):
                emptied = network.encode(inpainted)
            network.backbone.train(self.training)
            if not learning:
                torch.clear_autocast_cache()  # it holds the weights without their gradients
        fused = network.fuse(network.encode(rgb), emptied, difference)
        return {"contact": network.head(fused)} | (
            {"parts": self.parts(fused)} if self.parts else {}
        )


class PihotModule(LightningModule):
    monitor = "val/dataset/60x80/f1"  # the four official scores would reward false contact

    def __init__(self, settings: PihotSettings, body: Body) -> None:
        super().__init__()
        self.settings, self.body = settings, body
        self.trainee = Trainee(settings)

    def start_from_imagenet(self) -> None:
        backbone, file = self.trainee.network.backbone, self.settings.backbone_file
        if file:
            weights = authors.backbone_weights(Path(file).expanduser())
        elif self.settings.network.variant == "authors":
            raise InputError(
                "the authors' variant starts from the MIT scene-parsing ResNet-50: name "
                "resnet50-imagenet.pth with recipe.backbone_file"
            )
        else:
            weights = self.settings.backbone.pretrained(
                ResNetForImageClassification
            ).resnet.state_dict()
        try:
            # A shorter or narrower backbone takes the first blocks and channels.
            shapes = {name: own.shape for name, own in backbone.state_dict().items()}
            backbone.load_state_dict({n: weights[n][tuple(map(slice, shapes[n]))] for n in shapes})
        except (KeyError, RuntimeError) as error:
            raise InputError(
                f"the backbone's weights do not fit recipe.network: {error}"
            ) from error

    def configure_model(self) -> None:
        if self.device_mesh is not None:
            if self.settings.optimizer == "muon":
                raise InputError("muon needs whole matrices: use it with the strategy ddp")
            fully_shard(self.trainee, mesh=self.device_mesh["data_parallel"])

    def configure_optimizers(self) -> Any:
        rate, decay, steps = (
            self.settings.learning_rate,
            self.settings.weight_decay,
            self.trainer.max_steps,
        )
        if self.settings.optimizer == "muon":
            return warm_up_and_decay(MuonAdamW(self, rate, decay, OUTPUT_HASTE), steps)
        spared = {
            weight for weight in self.trainee.network.backbone.parameters() if weight.ndim == 1
        }
        groups = [
            {"params": [w for w in self.parameters() if (w in spared) == kind], "weight_decay": own}
            for kind, own in ((False, decay), (True, 0.0))
        ]
        optimizer = torch.optim.Adam(groups, rate)
        schedule = torch.optim.lr_scheduler.PolynomialLR(optimizer, steps, power=0.9)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def training_step(self, batch: dict[str, Tensor]) -> Tensor:
        logits, settings = self.trainee(*(batch[name] for name in INPUTS)), self.settings
        binary = settings.loss == "binary"
        terms = {
            "contact": pixel_loss(
                logits["contact"], batch["contact"], settings.background_weight, binary
            )
        }
        if "parts" in logits:
            terms["parts"] = pixel_loss(logits["parts"], batch["parts"], PART_BACKGROUND_WEIGHT)
        return weigh(self, terms, {"contact": 1.0, "parts": settings.part_weight})

    def validation_step(self, batch: dict[str, Tensor]) -> list[Answer]:  # type: ignore[override]
        logits, answers = self.trainee(*(batch[name] for name in INPUTS))["contact"].float(), []
        facts = (batch[name].tolist() for name in ("row", "shape", "peopled"))
        for own, row, shape, peopled in zip(logits, *facts, strict=True):
            maps = enlarge(own, shape), subsample(own, COARSE)
            # As when served: where nobody is, nobody touches anything.
            full, coarse = (each.max(0).indices.byte().mul(peopled).cpu().numpy() for each in maps)
            answers.append(Answer(row, full, coarse))
        return answers

    def export(self, steps: int) -> Checkpoint:
        settings = self.settings
        weights = {name: w.cpu().numpy() for name, w in self.trainee.network.state_dict().items()}
        if lama := read_lama(settings.lama, settings.network):
            weights[LAMA] = np.frombuffer(lama, np.uint8)
        return Checkpoint(
            model="pihot",
            config=asdict(settings.network),
            encoder=settings.backbone,
            body=self.body,
            objects=(),
            thresholds=Thresholds(),
            steps=steps,
            weights=weights,
            calibration=np.zeros(0, np.float32),
        )
