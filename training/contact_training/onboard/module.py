"""The Lightning module that trains and scores the onboard model."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from lightning import LightningModule
from torch import Tensor, nn

from contact_perception.body.mesh import Body
from contact_perception.errors import InputError
from contact_perception.evaluation.parts import PartScores
from contact_perception.interpret import interpret
from contact_perception.models import int8
from contact_perception.models.checkpoint import SHIPPED, Checkpoint
from contact_perception.models.encoder import Encoder, load_dino
from contact_perception.models.onboard.model import OnboardModel
from contact_perception.models.onboard.network import OnboardHeads
from contact_perception.models.onboard.stages import FrameStage, PeopleStage
from contact_perception.models.sighting import Findings, Sighting
from contact_perception.models.torch_backend import TorchStage
from contact_perception.objects import OBJECTS
from contact_perception.pipeline import Pipeline
from contact_perception.result import ContactResult
from contact_training import adapters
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
        self.settings, self.body, config = settings, body, settings.network
        self.calibration = torch.zeros(0)  # the encoder's int8 ranges
        self._typical: list[Tensor] = []
        self._adapting = bool(config.lora_rank and settings.adapter_rate)
        attention = adapters.quickest_attention() if self._adapting else "sdpa"
        dino = load_dino(settings.encoder, attention)
        self.encoder = Encoder(dino, config.encoder_layers)
        paths = self.encoder.adaptable() if config.lora_rank else {}
        adapters.inject(self.encoder, paths, config.lora_rank, config.lora_rank)
        self._adapters = adapters.named(self.encoder, paths)
        if not self._adapting:
            self.encoder.requires_grad_(False)
        self.heads = OnboardHeads(config, body.part_sizes.tolist(), len(OBJECTS))
        self.posture = nn.Linear(config.width, len(POSTURES))
        if settings.only:
            for name, parameter in self.heads.named_parameters():
                parameter.requires_grad_(name.startswith(settings.only))
            self.heads.people.mask.eval()  # its batch norms would move all the same
        # Every part counts alike, however many vertices it has.
        weight = np.repeat(1 / body.part_sizes, body.part_sizes).astype(np.float32)
        self.register_buffer("vertex_weight", torch.tensor(weight), persistent=False)

    @torch.no_grad()
    def start(self, typical: list[Tensor]) -> None:
        """`typical` are some of the training pictures."""
        self._typical = typical
        if self.settings.start or self.settings.from_shipped:
            # With the statistics that those weights learned on.
            self._start_from(Path(self.settings.start or SHIPPED / "onboard").expanduser())
        else:
            tokens = torch.cat([self.encoder(rgb).flatten(0, 2) for rgb in typical])
            self.heads.frame.token_mean.copy_(tokens.mean(0))
            self.heads.frame.token_std.copy_(tokens.std(0).clamp(min=1e-2))
        # An adapter is a product, so only one of its halves is averaged.
        halves = {name: half for name, half in self._adapters.items() if name.endswith(".up")}
        weights = self.heads.state_dict() | halves
        self._first = {n: w.detach().clone() for n, w in weights.items() if w.is_floating_point()}

    def _start_from(self, folder: Path) -> None:
        """All but the layers with one output a vertex, if the body is another."""
        saved = Checkpoint.load(folder)
        weights = {name: torch.tensor(array) for name, array in saved.weights.items()}
        if saved.body.name != self.body.name:
            weights |= self.heads.people.patches.state_dict(prefix="people.patches.")
        if self.heads.frame.cues and not saved.config.get("cues"):
            weights |= self.heads.frame.cues.state_dict(prefix="frame.cues.")
        try:
            for name, adapter in self._adapters.items():
                adapter.copy_(weights.pop(name))
            self.heads.load_state_dict(weights)
        except (KeyError, RuntimeError) as error:
            raise InputError(
                f"recipe.network is not that of the weights in {folder}: {error}"
            ) from error

    def get_extra_state(self) -> Tensor:
        return self.calibration

    def set_extra_state(self, state: Tensor) -> None:
        self.calibration = state

    def _pretrained(self) -> dict[str, Tensor]:
        weights = self.encoder.state_dict(prefix="encoder.")
        return {name: weight for name, weight in weights.items() if "lora_" not in name}

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """With int8 ranges that suit the adapters as they are now, and nothing from the hub."""
        if self._adapting or not len(self.calibration):
            pictures = (rgb.to(self.device) for rgb in self._typical)
            self.calibration = int8.calibrate(self.encoder, pictures).cpu()
        state, pretrained = checkpoint["state_dict"], self._pretrained()
        state["_extra_state"] = self.calibration
        checkpoint["state_dict"] = {name: state[name] for name in state if name not in pretrained}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["state_dict"] |= self._pretrained()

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
                name: (tensor.half() if tensor.is_floating_point() else tensor).numpy(force=True)
                for name, tensor in (self.heads.state_dict() | self._adapters).items()
            },
            calibration=self.calibration.cpu().numpy(),
        )

    def on_fit_start(self) -> None:
        # It would make a new plan for every number of people.
        torch.backends.cuda.enable_cudnn_sdp(False)

    def training_step(self, batch: Sample) -> Tensor:
        frame = self.heads.frame(self.encoder(batch["rgb"]))
        terms = losses.detection_losses(frame, batch)
        classes = self.heads.people.scene_classes(frame.streams)
        terms["scene"] = losses.scene_loss(classes, batch["things"])
        if frame.emptied is not None:
            terms["difference"] = losses.known_binary(frame.difference, batch["difference"])
            if (which := batch.get("emptied_frame")) is not None:
                with torch.no_grad():
                    truth = self.heads.frame.split(self.encoder(batch["emptied"]))[0]
                x_o, difference = frame.emptied[which], batch["difference"][which]
                terms["emptied"] = losses.emptied_loss(x_o, truth, difference)
        if len(batch["frame"]):
            people = self.heads.people(frame.streams.index_select(0, batch["frame"]), batch["box"])
            terms |= losses.people_losses(people, batch, self.settings.rare_weight)
            patch = self.heads.people.patch(people.parts)
            terms["patch"] = losses.known_binary(patch, batch["patch"], self.vertex_weight)
            terms["posture"] = losses.known_classes(self.posture(people.summary), batch["posture"])
        loss = weigh(self, terms, vars(self.settings.loss_weights))
        if not len(batch["frame"]):  # DDP waits for a gradient of every weight
            loss = loss + 0 * sum(weight.sum() for weight in self.parameters())
        return loss

    def optimizer_step(self, *arguments: Any, **named: Any) -> None:
        last = self.global_step + 1 == self.trainer.max_steps
        super().optimizer_step(*arguments, **named)
        if last and self.settings.keep:
            weights = self.heads.state_dict() | self._adapters
            for name, first in self._first.items():
                weights[name].data.lerp_(first.to(self.device), self.settings.keep)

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
        frame = FrameStage(self.encoder, self.heads.frame)
        people = PeopleStage(self.heads.people, self.body)
        device = str(self.device)
        self._model = OnboardModel(
            TorchStage(frame, device, [2]), TorchStage(people.to(device), device)
        )

    def serve(self, photo: Photo) -> ContactResult:
        """Through the same steps as a served frame."""
        if self.served:
            return self.served(photo.picture())
        (people,) = self._model([photo.picture()], [self.settings.thresholds.person])
        return self._interpret(photo, people)

    def _interpret(self, photo: Photo, people: list[Sighting]) -> ContactResult:
        size, thresholds = (photo.width, photo.height), self.settings.thresholds
        return interpret(Findings(people), size, self.body, OBJECTS, thresholds)

    def validation_step(self, batch: list[Photo]) -> None:
        (photo,) = batch
        self._scores.update(*photo.truth(), self.serve(photo).people)

    def on_validation_epoch_end(self) -> None:
        self.log_dict({f"val/{name}": value for name, value in self._scores.compute().items()})

    def configure_optimizers(self) -> Any:
        settings = self.settings
        optimizer = MuonAdamW(
            self,
            settings.learning_rate,
            settings.weight_decay,
            adapters=list(self._adapters.values()) if self._adapting else [],
            adapter_rate=settings.adapter_rate,
        )
        return warm_up_and_decay(optimizer, self.trainer.max_steps)
