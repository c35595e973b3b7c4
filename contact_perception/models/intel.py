"""OpenVINO, with its telemetry off. Import it from here only."""

import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np

# OpenVINO reports its own import to an analytics server, unless this module is missing.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as ov  # noqa: E402

VERSION: str = ov.__version__
# One for the life of the process: its CPU plugin gives the thread a signal stack, and frees it when
# the core is dropped. The next signal, such as Ctrl-C, would then crash.
_CORE = ov.Core()


def convert(network: Any, examples: tuple[Any, ...], shapes: list[list[int]]) -> ov.Model:
    """Trace a torch module; -1 in `shapes` marks a size that varies."""
    inputs = [
        (ov.PartialShape(shape), ov.Type(example.numpy().dtype))
        for shape, example in zip(shapes, examples, strict=True)
    ]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer remarks on every shape check in transformers
        return ov.convert_model(network.eval(), example_input=examples, input=inputs)


def save(model: ov.Model, path: Path) -> None:
    ov.save_model(model, path, compress_to_fp16=False)


class Compiled:
    """A converted model, or its file, as a function of arrays. For one thread at a time."""

    def __init__(self, model: ov.Model | Path) -> None:
        # Pinned threads would fight the robot's other processes for the same cores.
        options = {"PERFORMANCE_HINT": "LATENCY", "ENABLE_CPU_PINNING": False}
        self._request = _CORE.compile_model(model, "CPU", options).create_infer_request()

    def __call__(self, *inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        return self._request.infer(inputs, share_inputs=True).to_tuple()
