"""Check half precision on a CUDA device against full precision on the CPU, and time it.

Needs neither ROS nor a download: the shipped heads sit on an encoder with random weights, so the
numbers that come out mean nothing and are only compared.
"""

import copy
import json
import statistics
import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from transformers import Dinov2Config, Dinov2Model

from contact_perception.models.backends import choose_backend
from contact_perception.models.checkpoint import SHIPPED, Checkpoint
from contact_perception.models.encoder import Encoder
from contact_perception.models.onboard.build import build_stages
from contact_perception.models.preprocess import fit_to_grid
from contact_perception.models.torch_backend import TorchStage

TOLERANCE = 0.02  # of probabilities, and of boxes as fractions of the frame


def run(arguments: Namespace) -> int:
    device = choose_backend(arguments.device, "torch").device
    report = check(device, runs=100)
    hardware = torch.cuda.get_device_name(device) if device != "cpu" else "cpu"
    print(json.dumps({"hardware": hardware, **report}, indent=1))
    return 0 if report["passed"] else 1


def check(device: str, runs: int) -> dict[str, Any]:
    torch.manual_seed(0)
    checkpoint = Checkpoint.load(SHIPPED / "onboard")
    small = Dinov2Config(
        hidden_size=384, num_attention_heads=6, image_size=518, layerscale_value=0.1
    )
    stages = build_stages(
        checkpoint, Encoder(Dinov2Model(small), checkpoint.config["encoder_layers"])
    )
    full_frame, full_people = (TorchStage(copy.deepcopy(s), "cpu", "float32") for s in stages)
    half_frame, half_people = (TorchStage(stage, device, "float16") for stage in stages)

    random = np.random.default_rng(0)
    rgb = fit_to_grid(random.integers(0, 256, (480, 640, 3), np.uint8))[None]
    corners = random.uniform(0, 0.5, (10, 2)).astype(np.float32)
    boxes = np.c_[corners, corners + 0.4]
    *wanted, full_streams = full_frame(rgb)
    *got, half_streams = half_frame(rgb)
    wanted += full_people(full_streams, boxes)
    got += half_people(half_streams, boxes)
    names = ("scores", "boxes", "vertices", "objects", "in_view", "outline", "where")
    errors = {
        name: float((a != b).mean() if name == "objects" else np.quantile(abs(a - b), 0.999))
        for name, a, b in zip(names, wanted, got, strict=True)
    }
    timed = {
        "frame_stage": partial(half_frame, rgb),
        "1_person": partial(half_people, half_streams, boxes[:1]),
        "10_people": partial(half_people, half_streams, boxes),
    }
    return {
        "passed": all(error <= TOLERANCE for error in errors.values()),
        "errors": errors,
        "median_ms": {name: _median_ms(call, runs) for name, call in timed.items()},
    }


def _median_ms(call: Callable[[], object], runs: int) -> float:
    """Stages return arrays in host memory, so the device has finished when they do."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return round(1000 * statistics.median(times), 2)
