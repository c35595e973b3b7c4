"""Fetch the LaMa file that a run names."""

import hashlib
from dataclasses import replace
from pathlib import Path

from huggingface_hub import hf_hub_download

from contact_perception.errors import InputError
from contact_perception.models.pihot.config import PihotConfig, Stages

HUB = "hf://"


def read_lama(source: str, config: PihotConfig) -> bytes:
    """`source` is a path or hf://OWNER/REPOSITORY/FILE. Empty if the stages do not use LaMa."""
    if not config.inpaints or config.stages.inpainter != "lama":
        return b""
    try:
        path = source
        if source.startswith(HUB):
            owner, repository, file = source.removeprefix(HUB).split("/", 2)
            path = hf_hub_download(f"{owner}/{repository}", file)
        onnx = Path(path).expanduser().read_bytes()
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot get LaMa from {source!r}. Name its ONNX file with recipe.lama=FILE, or "
            f"set the stages' inpainter to opencv. ({error})"
        ) from error
    if config.stages.lama_sha256 not in ("", hashlib.sha256(onnx).hexdigest()):
        raise InputError(f"{source} is not the LaMa file that this run was trained with")
    return onnx


def pinned(stages: Stages, onnx: bytes) -> Stages:
    """With the file's hash, which also keys the cache."""
    return replace(stages, lama_sha256=hashlib.sha256(onnx).hexdigest() if onnx else "")
