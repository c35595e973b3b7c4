"""OpenVINO, with its telemetry off. Import it from here only."""

import sys
import warnings
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np

# OpenVINO reports its own import to an analytics server, unless this module is missing.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as ov  # noqa: E402

VERSION: str = ov.__version__
# One for the life of the process: its CPU plugin gives the thread a signal stack, and frees it when
# the core is dropped. The next signal, such as Ctrl-C, would then crash.
_CORE = ov.Core()
# Its bindings let go of the GIL while they set up NumPy, inside a C++ static's initialiser. If two
# threads brought the first arrays, they would deadlock.
ov.Tensor(np.zeros(1, np.float32))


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
    """A converted model as a function of arrays. `at_once` threads can gain by sharing it."""

    def __init__(self, model: Path, throughput: bool) -> None:
        # Pinned threads would fight the robot's other processes for the same cores.
        hint = "THROUGHPUT" if throughput else "LATENCY"
        options = {"PERFORMANCE_HINT": hint, "ENABLE_CPU_PINNING": False}
        compiled = _CORE.compile_model(model, "CPU", options)
        self.at_once: int = compiled.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS")
        self._idle: SimpleQueue[ov.InferRequest] = SimpleQueue()
        for _ in range(self.at_once):
            self._idle.put(compiled.create_infer_request())

    def __call__(self, *inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        request = self._idle.get()
        try:
            return request.infer(inputs, share_inputs=True).to_tuple()
        finally:
            self._idle.put(request)
