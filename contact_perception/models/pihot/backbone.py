"""A ResNet whose later stages are dilated, so that its output stays at an eighth of the input."""

from typing import Any

from torch import nn
from transformers import ResNetConfig, ResNetModel
from transformers.models.resnet.modeling_resnet import ResNetConvLayer

from contact_perception.models.pihot.config import PihotConfig


def dilated_resnet(config: PihotConfig) -> ResNetModel:
    deep_stem = config.variant == "authors"  # the MIT scene-parsing ResNet's
    sizes: Any = {
        "embedding_size": 128 if deep_stem else 64,
        "hidden_sizes": list(config.channels),
        "depths": list(config.blocks),
        "layer_type": "bottleneck" if config.bottleneck else "basic",
    }
    resnet: Any = ResNetModel(ResNetConfig(**sizes))
    if deep_stem:
        resnet.embedder.embedder = nn.Sequential(
            ResNetConvLayer(3, 64, stride=2), ResNetConvLayer(64, 64), ResNetConvLayer(64, 128)
        )
    for stage, rate in zip(resnet.encoder.stages[2:], (2, 4), strict=False):
        for conv in (layer for layer in stage.modules() if isinstance(layer, nn.Conv2d)):
            if conv.kernel_size == (3, 3):
                # The convolution that used to stride still reads the stage before.
                own = rate // conv.stride[0]
                conv.dilation = conv.padding = (own, own)
            conv.stride = (1, 1)
    return resnet
