"""The Lightning module that trains and scores DecoDINO."""

from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from lightning import LightningModule
from torch import Tensor
from torch.distributed.fsdp import fully_shard

from contact_perception.body.mesh import Body
from contact_perception.errors import InputError
from contact_perception.models.checkpoint import Checkpoint
from contact_perception.models.sighting import Thresholds
from contact_perception.objects import DAMON_OBJECTS, OTHER
from contact_training.damon.scoring import Answer, answer
from contact_training.decodino import losses
from contact_training.decodino.settings import DecoDinoSettings
from contact_training.decodino.trainee import Trainee
from contact_training.optimizer import MuonAdamW, warm_up_and_decay, weigh


class DecoDinoModule(LightningModule):
    monitor = "val/f1"
    phi: Tensor

    def __init__(self, settings: DecoDinoSettings, body: Body) -> None:
        super().__init__()
        self.settings, self.body = settings, body
        # Objects that no label has taught are not named.
        self.objects = DAMON_OBJECTS if settings.loss_weights.semantic else (OTHER,)
        self.trainee = Trainee(settings, len(body.parts), len(self.objects))
        self.register_buffer("phi", torch.full([len(body.parts)], settings.positive_weight), False)
        # Checkpoints leave out the pretrained weights, which are gigabytes and never change.
        tensors = self.state_dict(keep_vars=True).items()
        pretrained = ("trainee.network.encoder.", "trainee.network.text.")
        self._kept = {
            name for name, t in tensors if t.requires_grad or not name.startswith(pretrained)
        }
        self.strict_loading = False

    def expect(self, counts: np.ndarray, images: int) -> None:
        """`counts` is in how many of the training images each vertex touches."""
        if self.settings.class_balance:
            self.phi[:] = torch.tensor(losses.class_balance(counts, self.settings.positive_weight))
        if self.settings.prior_bias:
            odds = self.phi * torch.tensor((counts + 0.5) / (images - counts + 0.5))
            self.trainee.network.heads.contact[-1].get_parameter("bias").data[:] = odds.log()

    def configure_model(self) -> None:
        """With the fsdp strategy. A block's two copies are one unit, so they still share."""
        if self.device_mesh is not None:
            if self.settings.optimizer == "muon":
                raise InputError("muon needs whole matrices: use it with the strategy ddp")
            for unit in (*self.trainee.network.encoder.blocks, self.trainee):
                fully_shard(unit, mesh=self.device_mesh["data_parallel"])

    def configure_optimizers(self) -> Any:
        rate, decay = self.settings.learning_rate, self.settings.weight_decay
        optimizer: torch.optim.Optimizer
        if self.settings.optimizer == "muon":
            optimizer = MuonAdamW(self, rate, decay)
        else:
            trained = [weight for weight in self.parameters() if weight.requires_grad]
            optimizer = torch.optim.Adam(trained, rate, weight_decay=decay, fused=True)
        if self.settings.schedule == "plateau":
            return optimizer
        return warm_up_and_decay(optimizer, self.trainer.max_steps)

    def training_step(self, batch: dict[str, Any]) -> Tensor:
        logits = self.trainee(batch)
        terms = {"contact": losses.contact_loss(logits["contact"], batch["contact"], self.phi)}
        if "objects" in batch:
            touching = batch["objects"][batch["objects"].any(-1)]
            terms["semantic"] = losses.semantic_loss(logits["objects"], touching)
        if "anchors" in batch:
            terms["anchoring"] = losses.anchoring_loss(logits["contact"], batch["anchors"])
        for name in self.trainee.decoders:
            terms[name] = losses.mask_loss(logits[name], batch[name])
        return weigh(self, terms, vars(self.settings.loss_weights))

    def validation_step(self, batch: dict[str, Any]) -> list[Answer]:  # type: ignore[override]
        logits = self.trainee(batch)
        contact = (logits["contact"].float().sigmoid() >= self.settings.threshold).cpu().numpy()
        objects = logits["objects"].float().cpu().numpy()
        return [
            answer(row, said, own.argmax(1), self.objects, own >= 0.5 if own.shape[1] > 1 else None)
            for row, said, own in zip(batch["row"].tolist(), contact, objects, strict=True)
        ]

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        state = checkpoint["state_dict"]
        checkpoint["state_dict"] = {name: state[name] for name in state if name in self._kept}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        # A sharding strategy has taken the weights out by now.
        if odd := self._kept ^ set(checkpoint.get("state_dict", self._kept)):
            raise InputError(f"the run's checkpoint does not fit its config, at {min(odd)}")

    def export(self, steps: int) -> Checkpoint:
        weights = self.trainee.served_weights()
        return Checkpoint(
            model="decodino",
            config=asdict(self.settings.network),
            encoder=self.settings.encoder,
            body=self.body,
            objects=self.objects,
            thresholds=Thresholds(contact=self.settings.threshold),
            steps=steps,
            weights={name: tensor.detach().cpu().numpy() for name, tensor in weights.items()},
            calibration=np.zeros(0, np.float32),
        )
