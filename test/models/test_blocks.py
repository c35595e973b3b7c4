import pytest
import torch
from torch import nn

from contact_perception.models import int8
from contact_perception.models.attention import AttentionPooling, PatchCrossAttention
from contact_perception.models.heads import SemanticHead
from contact_perception.models.onboard import layers


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_patch_cross_attention_is_the_papers_equation():
    scene, part = torch.randn(2, 5, 8)
    from_scene = (part @ scene.T / 8**0.5).softmax(-1) @ scene
    from_part = (scene @ part.T / 8**0.5).softmax(-1) @ part
    wanted = nn.functional.layer_norm(from_scene * from_part, [8])
    torch.testing.assert_close(PatchCrossAttention(8)(scene[None], part[None])[0], wanted)


def test_attention_pooling_is_an_unscaled_softmax():
    pool, tokens = AttentionPooling(8), torch.randn(5, 8)
    wanted = (tokens @ pool.queries[0]).softmax(0) @ tokens
    torch.testing.assert_close(pool(tokens[None])[0, 0], wanted)


def test_the_semantic_head_equals_one_layer_on_the_concatenation():
    head, feature = SemanticHead(4, 6, 3, 5), torch.randn(1, 4)
    weight = torch.cat([head.from_feature.weight, head.from_site.weight], dim=1)
    joined = torch.cat([feature.expand(3, -1), head.sites], dim=1)
    wanted = head.out((joined @ weight.T + head.from_feature.bias).relu())
    torch.testing.assert_close(head(feature[None])[0], wanted)


def test_resampling_at_the_cell_centres_changes_nothing():
    grid = torch.randn(1, 4, 6, 3)
    down, across = (
        layers.sampling_weights(layers.cell_centres(n, grid)[None], torch.tensor([[1 / n]]), n)
        for n in (4, 6)
    )
    torch.testing.assert_close(layers.resample(grid, down, across), grid)


def test_int8_survives_an_outlier_channel():
    network = nn.Sequential(nn.Linear(32, 32))
    inputs = torch.randn(200, 32) * torch.tensor([100.0] + [1.0] * 31)
    network[0].weight.data[:, 0] /= 100
    wanted = network(inputs)
    int8.quantize(network, int8.calibrate(network, [inputs]))
    assert 0 < (network(inputs) - wanted).norm() / wanted.norm() < 0.02
