"""The checkpoint format: a folder with `model.json` and `model.safetensors`. Neither holds code."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from contact_perception.body.mesh import Body
from contact_perception.errors import InputError
from contact_perception.files import atomic, require_unused
from contact_perception.models.hub import HubModel
from contact_perception.models.sighting import Thresholds

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parents[1] / "weights"
REMEDY = "Give a folder from `contact-train export`, or no weights for the shipped ones."
BODY_ARRAYS = ("vertices", "faces", "parts")


@dataclass(frozen=True, eq=False, repr=False)
class Checkpoint:
    model: str
    config: dict[str, Any]  # the model's own sizes
    encoder: HubModel
    body: Body
    objects: tuple[str, ...]
    thresholds: Thresholds
    steps: int  # of training
    weights: dict[str, np.ndarray]
    calibration: np.ndarray  # the encoder's int8 ranges

    @cached_property
    def digest(self) -> str:
        """Changes with anything that the checkpoint holds."""
        return hashlib.sha256(self._serialize()[0].encode()).hexdigest()

    def save(self, folder: Path) -> None:
        require_unused(folder)
        description, tensors = self._serialize()
        with atomic(folder) as draft:
            draft.mkdir()
            (draft / "model.json").write_text(description)
            (draft / "model.safetensors").write_bytes(tensors)

    @classmethod
    def load(cls, folder: Path) -> "Checkpoint":
        try:
            description = json.loads((folder / "model.json").read_bytes())
            if (version := description["format_version"]) != FORMAT_VERSION:
                raise InputError(
                    f"{folder} has checkpoint format {version}, and this release reads format "
                    f"{FORMAT_VERSION}: upgrade contact_perception"
                )
            return cls._parse(description, (folder / "model.safetensors").read_bytes())
        except (OSError, ValueError, TypeError, SafetensorError) as error:
            raise InputError(f"cannot load weights from {folder}: {error}. {REMEDY}") from error
        except KeyError as error:
            raise InputError(f"the weights in {folder} lack {error}. {REMEDY}") from error

    @classmethod
    def _parse(cls, description: dict[str, Any], tensors: bytes) -> "Checkpoint":
        if hashlib.sha256(tensors).hexdigest() != description["tensors_sha256"]:
            raise ValueError("model.safetensors is damaged, or belongs to another model.json")
        if description["steps"] < 1:
            raise ValueError("they are untrained")
        arrays = load(tensors)
        return cls(
            model=description["model"],
            config=description["config"],
            encoder=HubModel(**description["encoder"]),
            body=Body(description["body"], *(arrays.pop(f"body.{name}") for name in BODY_ARRAYS)),
            objects=tuple(description["objects"]),
            thresholds=Thresholds(**description["thresholds"]),
            steps=description["steps"],
            calibration=arrays.pop("calibration"),
            weights=arrays,
        )

    def _serialize(self) -> tuple[str, bytes]:
        body = {f"body.{name}": getattr(self.body, name) for name in BODY_ARRAYS}
        arrays = self.weights | body | {"calibration": self.calibration}
        tensors = save({name: np.asarray(array, order="C") for name, array in arrays.items()})
        description = {
            "format_version": FORMAT_VERSION,
            "model": self.model,
            "config": self.config,
            "encoder": asdict(self.encoder),
            "body": self.body.name,
            "thresholds": asdict(self.thresholds),
            "steps": self.steps,
            "tensors_sha256": hashlib.sha256(tensors).hexdigest(),
            "objects": self.objects,
        }
        return json.dumps(description, indent=1) + "\n", tensors
