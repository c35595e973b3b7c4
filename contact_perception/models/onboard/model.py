"""The onboard model on a back end. With OpenVINO, this process never imports torch."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from filelock import FileLock

from contact_perception.errors import InputError
from contact_perception.files import atomic, cache_folder, digest
from contact_perception.models.backends import Backend
from contact_perception.models.checkpoint import Checkpoint
from contact_perception.models.onboard.decode import Stage, describe, sight
from contact_perception.models.preprocess import fit_to_grid
from contact_perception.models.sighting import Sighting


class OnboardModel:
    def __init__(self, frame: Stage, people: Stage) -> None:
        self._frame, self._people = frame, people

    @classmethod
    def load(cls, folder: Path, checkpoint: Checkpoint, backend: Backend) -> "OnboardModel":
        if backend.engine == "openvino":
            from contact_perception.models import intel

            converted = _converted(folder, f"{checkpoint.digest} {intel.VERSION}")
            return cls(*(intel.Compiled(converted / name) for name in ("frame.xml", "people.xml")))
        from contact_perception.models.onboard.build import build_stages
        from contact_perception.models.torch_backend import TorchStage

        stages = build_stages(checkpoint)
        return cls(*(TorchStage(stage, backend.device, backend.precision) for stage in stages))

    def __call__(self, rgb: np.ndarray, least_score: float) -> list[Sighting]:
        return sight(self._frame(fit_to_grid(rgb)[None]), self._people, least_score)

    def given(self, rgb: np.ndarray, box: np.ndarray) -> Sighting:
        """Of the person in this box, on whom no part counts as out of view."""
        streams = self._frame(fit_to_grid(rgb)[None])[2]
        (person,) = describe(streams, self._people, np.ones(1), box[None].astype(np.float32))
        return replace(person, in_view=np.ones_like(person.in_view))


def _converted(weights: Path, versions: str) -> Path:
    """The cached OpenVINO model. Its key covers the networks' source too, so it cannot go stale."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    folder = cache_folder("openvino") / digest(versions, *map(Path.read_bytes, sources))
    if folder.exists():
        return folder
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            with atomic(folder) as draft:
                # In a process of its own, which takes torch's gigabyte away with it.
                module = "contact_perception.models.onboard.build"
                command = [sys.executable, "-m", module, str(weights.resolve()), str(draft)]
                done = subprocess.run(command, capture_output=True, text=True, cwd=draft.parent)
                if done.returncode:
                    raise InputError(
                        f"cannot prepare {weights} for OpenVINO: {done.stderr[-2000:]}"
                    )
    return folder
