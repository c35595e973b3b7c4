import shutil

import pytest
import torch
from transformers import (
    BeitConfig,
    ResNetConfig,
    ResNetForImageClassification,
    ZoeDepthConfig,
    ZoeDepthForDepthEstimation,
)

from lama_like import lama_file


@pytest.fixture
def hot(rendered, tmp_path):
    return shutil.copytree(rendered / "hot", tmp_path / "hot")


@pytest.fixture(scope="session")
def tiny_stages(tmp_path_factory):
    """ZoeDepth with random weights, small. A test that needs the real one says so."""
    folder = tmp_path_factory.mktemp("zoe")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    beit = BeitConfig(
        num_hidden_layers=4, out_indices=[1, 2, 3, 4], reshape_hidden_states=False, **sizes
    )
    config = ZoeDepthConfig(
        backbone_config=beit,
        neck_hidden_sizes=[8] * 4,
        fusion_hidden_size=8,
        bottleneck_features=8,
        bin_embedding_dim=8,
        num_relative_features=4,
        initializer_range=0.2,
        bin_configurations=[{"n_bins": 4, "min_depth": 0.001, "max_depth": 10.0}],
    )
    ZoeDepthForDepthEstimation(config).save_pretrained(folder)
    return f"{{depth: {{name: {folder}, revision: none}}, depth_size: [192, 192]}}"


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, tiny_stages):
    """Settings that shrink any config."""
    folder = tmp_path_factory.mktemp("resnet")
    sizes = ResNetConfig(hidden_sizes=[8, 8, 16, 16], depths=[1, 1, 1, 1])
    ResNetForImageClassification(sizes).save_pretrained(folder)
    network = "input_size: [48, 64], blocks: [1, 1, 1, 1], channels: [8, 8, 16, 16], width: 16"
    recipe = f"backbone.name={folder} lama={lama_file(folder)} workers=0 learning_rate=0.01"
    return [
        *(f"recipe.{setting}" for setting in recipe.split()),
        f"recipe.network={{{network}, bottleneck: true, stages: {tiny_stages}}}",
        *("epochs=2", "trainer.precision=32", "trainer.sync_batchnorm=false"),
    ]
