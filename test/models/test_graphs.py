"""A CUDA graph cannot hold a step that reads a value on the host, or brings a tensor from it.

The meta device has no values, so it shows both without a GPU.
"""

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from transformers import Dinov2Model, ZoeDepthForDepthEstimation

from contact_perception.bench.untrained import GIANT, PIHOT, SIZES
from contact_perception.models.checkpoint import SHIPPED, Checkpoint
from contact_perception.models.decodino.config import DecoDinoConfig
from contact_perception.models.decodino.model import DecoDino, _Answers
from contact_perception.models.onboard.build import build_stages
from contact_perception.models.pihot.config import ZOEDEPTH
from contact_perception.models.pihot.depth import _Features
from contact_perception.models.pihot.model import _Logits
from contact_perception.models.pihot.network import Pihot


class OnlyOnTheDevice(TorchDispatchMode):
    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **kwargs or {})
        tensors = filter(torch.is_tensor, tree_leaves((args, kwargs, result)))
        assert all(tensor.is_meta or not tensor.ndim for tensor in tensors), operation
        return result


def record(module, *inputs):
    """As `GraphStage` does: a first call may fill caches."""
    module = module.to("meta", torch.float16).eval()
    with torch.no_grad():
        module(*inputs)
        with OnlyOnTheDevice():
            outputs = module(*inputs)
    assert all(output.is_meta and len(output) == len(inputs[-1]) for output in outputs)
    return outputs


def empty(*shape, dtype=torch.uint8):
    return torch.empty(shape, dtype=dtype, device="meta")


def hub_model(kind, source, **changes):
    return kind(kind.config_class(**SIZES[source.name] | changes))


@pytest.mark.parametrize("step", [lambda x: x * x.sum().item(), lambda x: x[:, torch.arange(2)]])
def test_the_check_notices_the_host(step):
    module = torch.nn.Module()
    module.forward = lambda x: (step(x),)
    with pytest.raises((RuntimeError, AssertionError), match=r"meta|index|arange"):
        record(module, empty(2, 2))


def test_onboard_can_be_recorded():
    frame, people = build_stages(Checkpoint.load(SHIPPED / "onboard"))
    streams = record(frame, empty(2, 280, 392, 3))[2]
    record(people, streams, empty(4, 4, dtype=torch.float32), empty(4, dtype=torch.long))


def test_decodino_can_be_recorded():
    config = DecoDinoConfig()
    with torch.device("meta"):
        network = DecoDino(hub_model(Dinov2Model, GIANT, num_hidden_layers=2), config, 6890, 70)
    record(_Answers(network), empty(2, config.input_size, config.input_size, 3))


def test_pihot_and_its_depth_can_be_recorded():
    with torch.device("meta"):
        network, zoe = Pihot(PIHOT), hub_model(ZoeDepthForDepthEstimation, ZOEDEPTH)
    picture, (rows, columns) = empty(1, *PIHOT.input_size, 3), PIHOT.stages.depth_size
    record(_Logits(network), picture, picture, picture[..., 0])
    record(_Features(zoe), empty(1, rows, 2 * columns, 3))
