"""Read the authors' checkpoint files, strictly: every tensor is either used or known to be idle."""

import re
from pathlib import Path

import torch
from torch import Tensor, nn

from contact_perception.errors import InputError
from contact_training.resume import WholeCheckpoints

IDLE = re.compile(
    r".*\.(_tmp_running_mean|_tmp_running_var|_running_iter)"
    r"|(cbr_part|conv_last|conv_binary|part_branch\.f_[kv]_conv)\..*"
)
DECODER = {
    "cbr.": "contact.",
    "bbr.": "objects.",
    "multihead_attn.": "cues.ipi.",
    "part_branch.multihead_attn.": "cues.idsi.",
    "part_branch.depth_conv.": "cues.depth.",
    "part_branch.cbr.": "head.",
}
KINDS = {"conv": "convolution", "bn": "normalization", "0": "convolution", "1": "normalization"}


def load_into(network: nn.Module, encoder: Path, decoder: Path) -> None:
    weights = {f"backbone.{name}": tensor for name, tensor in backbone_weights(encoder).items()}
    weights |= {_decoder_name(name): tensor for name, tensor in _read(decoder).items()}
    try:
        network.load_state_dict(weights)
    except RuntimeError as error:
        raise InputError(
            f"{encoder} and {decoder} are not PIHOT's encoder and decoder: {str(error)[:1000]}"
        ) from error


def backbone_weights(path: Path) -> dict[str, Tensor]:
    """A ResNet with the MIT scene-parsing names, under those of `transformers`."""
    weights = {_backbone_name(name): tensor for name, tensor in _read(path).items()}
    for name in [name for name in weights if name.endswith("running_mean")]:
        # Files from before PyTorch 0.4.1 lack this counter.
        weights.setdefault(name.replace("running_mean", "num_batches_tracked"), torch.tensor(0))
    return weights


def _read(path: Path) -> dict[str, Tensor]:
    state = WholeCheckpoints().load_checkpoint(path)
    if not isinstance(state, dict) or not all(isinstance(t, Tensor) for t in state.values()):
        raise InputError(f"{path} is not a bare state dict")
    if broken := [name for name, tensor in state.items() if not tensor.isfinite().all()]:
        raise InputError(f"{path}: {broken[0]} is not finite")
    return {name: tensor for name, tensor in state.items() if not IDLE.fullmatch(name)}


def _backbone_name(name: str) -> str:
    if stem := re.fullmatch(r"(conv|bn)([123])\.(\w+)", name):
        return f"embedder.embedder.{int(stem[2]) - 1}.{KINDS[stem[1]]}.{stem[3]}"
    pattern = r"layer(\d)\.(\d+)\.(?:(conv|bn)([123])|downsample\.([01]))\.(\w+)"
    if not (block := re.fullmatch(pattern, name)):
        return name
    stage, number, kind, place, shortcut, tensor = block.groups()
    layer = f"shortcut.{KINDS[shortcut]}" if shortcut else f"layer.{int(place) - 1}.{KINDS[kind]}"
    return f"encoder.stages.{int(stage) - 1}.layers.{number}.{layer}.{tensor}"


def _decoder_name(name: str) -> str:
    ours = (new + name.removeprefix(old) for old, new in DECODER.items() if name.startswith(old))
    return next(ours, name)
