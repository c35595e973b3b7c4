"""The frozen encoder's tokens of every view, computed once and kept on disk."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm import tqdm

from contact_perception.files import atomic, cache_folder, digest
from contact_perception.models import int8
from contact_perception.models.encoder import Encoder, load_dino
from contact_perception.models.hub import HubModel
from contact_perception.models.preprocess import fit_to_grid
from contact_training.coco import views
from contact_training.coco.photos import Photo
from contact_training.coco.views import View

CALIBRATION_PHOTOS = 32


class TokenCache:
    """Keyed by the encoder, the photo's content and the view, so a stopped run carries on."""

    def __init__(self, source: HubModel, layers: Sequence[int], train: list[Photo]) -> None:
        self._source, self._layers = source, tuple(layers)
        self._samples = train[:: max(1, len(train) // CALIBRATION_PHOTOS)][:CALIBRATION_PHOTOS]
        recipe = source, self._layers, views.VERSION
        key = digest(recipe, *(photo.path.read_bytes() for photo in self._samples))
        self._folder = cache_folder("tokens") / key
        self._keys: dict[Path, str] = {}

    @cached_property
    def calibration(self) -> Tensor:
        """The encoder's int8 ranges, from training photos."""
        path = self._folder / "calibration.safetensors"
        if not path.exists():
            pictures = (fit_to_grid(photo.picture()) for photo in self._samples)
            ranges = int8.calibrate(self._encoder(), (torch.tensor(p)[None] for p in pictures))
            with atomic(path) as draft:
                save_file({"ranges": ranges}, draft)
        return load_file(path)["ranges"]

    def fill(self, wanted: list[View]) -> None:
        missing = [view for view in wanted if not self._path(view).exists()]
        if not missing:
            return
        encode = self._start_encoder()
        for view in tqdm(missing, desc="Encoding views", unit="view", mininterval=1):
            tokens = encode(view.draw(view.photo.picture()))
            # A byte a value: the rounding is far below the int8 encoder's own noise.
            step = np.abs(tokens).max((0, 1)).clip(1e-6) / 127
            stored = {"tokens": np.rint(tokens / step).astype(np.int8), "step": step}
            with atomic(self._path(view)) as draft:
                save_file({name: torch.from_numpy(array) for name, array in stored.items()}, draft)

    def load(self, view: View) -> Tensor:
        """Tokens (rows, columns, width) of a view that `fill` has seen."""
        stored = load_file(self._path(view))
        return stored["tokens"].bfloat16().mul_(stored["step"].bfloat16())

    def _path(self, view: View) -> Path:
        path = view.photo.path
        if path not in self._keys:
            self._keys[path] = digest(path.name.encode(), path.read_bytes())
        name: object = view.number
        if view.without_people and view.photo.priors:
            name = digest(*(array.tobytes() for array in view.photo.priors()))
        return self._folder / f"{self._keys[path]}-{name}.safetensors"

    def _encoder(self) -> Encoder:
        return Encoder(load_dino(self._source), self._layers)

    def _start_encoder(self) -> Callable[[np.ndarray], np.ndarray]:
        encoder = self._encoder()
        if torch.cuda.is_available():
            encoder.cuda().half()
            return lambda rgb: encoder(torch.tensor(rgb)[None].cuda())[0].float().cpu().numpy()
        # Twice as fast as torch, and the heads learn on the tokens that they will be served.
        from contact_perception.models import intel

        int8.quantize(encoder, self.calibration)
        example = torch.zeros(1, 280, 392, 3, dtype=torch.uint8)
        compiled = intel.Compiled(intel.convert(encoder, (example,), [[1, -1, -1, 3]]))
        return lambda rgb: compiled(rgb[None])[0][0]
