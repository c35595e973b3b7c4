"""The Lightning module that trains and scores the onboard model's heads."""

from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from lightning import LightningModule
from torch import Tensor, nn

from contact_perception.body.mesh import Body
from contact_perception.errors import InputError
from contact_perception.evaluation.parts import PartScores
from contact_perception.interpret import interpret
from contact_perception.models.checkpoint import SHIPPED, Checkpoint
from contact_perception.models.onboard.decode import sight
from contact_perception.models.onboard.network import OnboardHeads
from contact_perception.models.onboard.stages import FrameStage, PeopleStage
from contact_perception.models.sighting import Findings
from contact_perception.models.torch_backend import TorchStage
from contact_perception.objects import OBJECTS
from contact_perception.pipeline import Pipeline
from contact_perception.result import ContactResult
from contact_training.coco.photos import POSTURES, Photo
from contact_training.onboard import losses
from contact_training.onboard.samples import Sample
from contact_training.onboard.settings import OnboardSettings
from contact_training.optimizer import MuonAdamW, warm_up_and_decay, weigh


class OnboardModule(LightningModule):
    monitor = None  # the rate falls to zero, so the last weights are the ones to keep
    vertex_weight: Tensor
    served: Pipeline | None = None  # the export, which `test` scores in the module's place

    def __init__(self, settings: OnboardSettings, body: Body) -> None:
        super().__init__()
        self.settings, self.body = settings, body
        self.calibration = torch.zeros(0)  # the encoder's int8 ranges
        self.heads = OnboardHeads(settings.network, body.part_sizes.tolist(), len(OBJECTS))
        self.posture = nn.Linear(settings.network.width, len(POSTURES))
        # Every part counts alike, however many vertices it has.
        weight = np.repeat(1 / body.part_sizes, body.part_sizes).astype(np.float32)
        self.register_buffer("vertex_weight", torch.tensor(weight), persistent=False)

    def start_from_shipped(self) -> None:
        """All but the layers with one output a vertex, if the body is another."""
        shipped = Checkpoint.load(SHIPPED / "onboard")
        weights = {name: torch.tensor(array) for name, array in shipped.weights.items()}
        if shipped.body.name != self.body.name:
            weights |= self.heads.people.patches.state_dict(prefix="people.patches.")
        if self.heads.frame.cues and not shipped.config.get("cues"):
            weights |= self.heads.frame.cues.state_dict(prefix="frame.cues.")
        try:
            self.heads.load_state_dict(weights)
        except RuntimeError as error:
            raise InputError(
                f"recipe.network is not that of the shipped weights: {error}"
            ) from error

    def get_extra_state(self) -> Tensor:
        return self.calibration

    def set_extra_state(self, state: Tensor) -> None:
        self.calibration = state

    def export(self, steps: int) -> Checkpoint:
        return Checkpoint(
            model="onboard",
            config=asdict(self.settings.network),
            encoder=self.settings.encoder,
            body=self.body,
            objects=OBJECTS,
            thresholds=self.settings.thresholds,
            steps=steps,
            weights={
                name: (tensor.half() if tensor.is_floating_point() else tensor).cpu().numpy()
                for name, tensor in self.heads.state_dict().items()
            },
            calibration=self.calibration.cpu().numpy(),
        )

    def training_step(self, batch: Sample) -> Tensor:
        frame = self.heads.frame(batch["tokens"])
        terms = losses.detection_losses(frame, batch)
        classes = self.heads.people.scene_classes(frame.streams)
        terms["scene"] = losses.scene_loss(classes, batch["things"])
        if frame.emptied is not None:
            terms["difference"] = losses.known_binary(frame.difference, batch["difference"])
            if (which := batch.get("emptied_frame")) is not None:
                with torch.no_grad():
                    truth = self.heads.frame.split(batch["emptied"])[0]
                x_o, difference = frame.emptied[which], batch["difference"][which]
                terms["emptied"] = losses.emptied_loss(x_o, truth, difference)
        if len(batch["frame"]):
            people = self.heads.people(frame.streams.index_select(0, batch["frame"]), batch["box"])
            terms |= losses.people_losses(people, batch, self.vertex_weight)
            terms["posture"] = losses.known_classes(self.posture(people.summary), batch["posture"])
        loss = weigh(self, terms, vars(self.settings.loss_weights))
        if not len(batch["frame"]):  # DDP waits for a gradient of every weight
            loss = loss + 0 * sum(weight.sum() for weight in self.parameters())
        return loss

    def configure_model(self) -> None:
        if self.device_mesh is not None:
            raise InputError("the onboard model is too small to shard: use the strategy ddp")

    def transfer_batch_to_device(
        self, batch: Any, device: torch.device, dataloader_idx: int
    ) -> Any:
        """Validation's stages take arrays from the host, as they do when served."""
        return super().transfer_batch_to_device(batch, device, 0) if self.training else batch

    def on_validation_epoch_start(self) -> None:
        self._scores = PartScores()
        frame = FrameStage(nn.Identity(), self.heads.frame)
        people = PeopleStage(self.heads.people, self.body)
        self._stages = [TorchStage(stage, self.device, "float32") for stage in (frame, people)]

    def serve(self, tokens: Tensor, photo: Photo) -> ContactResult:
        """Through the same steps as a served frame, from the encoder's tokens on."""
        if self.served:
            return self.served(photo.picture())
        frame_stage, people_stage = self._stages
        thresholds = self.settings.thresholds
        sightings = sight(frame_stage(tokens.float().numpy()), people_stage, thresholds.person)
        return interpret(
            Findings(sightings), (photo.width, photo.height), self.body, OBJECTS, thresholds
        )

    def validation_step(self, batch: tuple[Tensor, list[Photo]]) -> None:
        tokens, (photo,) = batch
        result = self.serve(tokens, photo)
        truth = np.array([human.box for human in photo.humans]).reshape(-1, 4)
        self._scores.update(truth, [human.label for human in photo.humans], result.people)

    def on_validation_epoch_end(self) -> None:
        self.log_dict({f"val/{name}": value for name, value in self._scores.compute().items()})

    def configure_optimizers(self) -> Any:
        optimizer = MuonAdamW(self, self.settings.learning_rate, self.settings.weight_decay)
        return warm_up_and_decay(optimizer, self.trainer.max_steps)
