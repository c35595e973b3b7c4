"""The pretrained encoder's files: downloaded once, at a pinned revision."""

from dataclasses import dataclass
from pathlib import Path

from contact_perception.errors import InputError

FILES = ("config.json", "model.safetensors")


@dataclass(frozen=True)
class HubModel:
    name: str
    revision: str

    def folder(self) -> Path:
        """With a commit as the revision, cached files are found without asking the network."""
        from huggingface_hub import hf_hub_download

        try:
            paths = [hf_hub_download(self.name, file, revision=self.revision) for file in FILES]
        except OSError as error:
            raise InputError(
                f"cannot download the encoder {self.name}. Run `contact-perception prefetch` once "
                f"with a network, or copy ~/.cache/huggingface from a machine that has. ({error})"
            ) from error
        return Path(paths[0]).parent
