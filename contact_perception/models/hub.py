"""Pretrained models: downloaded once, at a pinned revision."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from contact_perception.errors import InputError

FILES = ("config.json", "model.safetensors")


@dataclass(frozen=True)
class HubModel:
    name: str  # on the Hugging Face hub, or the absolute path of a folder
    revision: str

    def folder(self) -> Path:
        """With a commit as the revision, cached files are found without asking the network."""
        if Path(self.name).is_absolute():
            if missing := [file for file in FILES if not Path(self.name, file).is_file()]:
                raise InputError(f"the model's folder {self.name} lacks {missing[0]}")
            return Path(self.name)
        from huggingface_hub import hf_hub_download

        try:
            paths = [hf_hub_download(self.name, file, revision=self.revision) for file in FILES]
        except (OSError, ValueError) as error:
            raise self._unavailable(error) from error
        return Path(paths[0]).parent

    def pretrained(self, kind: Any, **options: Any) -> Any:
        """As a model class of `transformers`, in full precision."""
        from transformers.utils import logging

        logging.disable_progress_bar()
        return kind.from_pretrained(self.folder(), use_safetensors=True, dtype="float32", **options)

    def load(self, kind: Any, **options: Any) -> Any:
        """As one of `transformers`' Auto classes."""
        try:
            return kind.from_pretrained(
                self.name, revision=self.revision, trust_remote_code=False, **options
            )
        except (OSError, ValueError) as error:
            raise self._unavailable(error) from error

    def _unavailable(self, error: Exception) -> InputError:
        return InputError(
            f"cannot download {self.name}. Run `contact-perception prefetch` once with a network, "
            f"or copy ~/.cache/huggingface from a machine that has. ({error})"
        )
