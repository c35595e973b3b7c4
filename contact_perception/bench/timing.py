"""A row of the benchmark, and how it is measured."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import psutil

from contact_perception import laps

LEAST_RUNS = 3


@dataclass(frozen=True)
class Row:
    name: str
    size: str = ""
    people: int | None = None
    median_ms: float = 0
    p95_ms: float = 0
    rate: float | None = None  # frames a second, over all the runs
    stages_ms: dict[str, float] = field(default_factory=dict)  # means
    memory_mb: float | None = None  # resident, after the runs
    gpu_mb: float | None = None  # the most that PyTorch has held
    start_s: float | None = None  # from the start of the process to the first result

    def timed(self, seconds: Sequence[float] | np.ndarray, process: int | None = None) -> "Row":
        """`seconds` is each frame's, in the `process` of that id or else in this one."""
        median, p95 = 1000 * np.quantile(seconds, [0.5, 0.95])
        memory = psutil.Process(process).memory_info().rss / 1e6
        cuda = getattr(sys.modules.get("torch"), "cuda", None)
        gpu = cuda.max_memory_allocated() / 1e6 if cuda and cuda.is_initialized() else None
        rate = 1 / float(np.mean(seconds))
        return replace(self, median_ms=median, p95_ms=p95, rate=rate, memory_mb=memory, gpu_mb=gpu)


def age(process: int | None = None) -> float:
    """Seconds since the process started. psutil's boot time is only whole seconds."""
    born = psutil.Process(process).create_time() - psutil.boot_time()
    return time.clock_gettime(time.CLOCK_BOOTTIME) - born


def in_turns(calls: Sequence[Callable[[], object]], seconds: float) -> np.ndarray:
    """(calls, runs) seconds."""
    times: list[float] = []
    end = time.perf_counter() + seconds * len(calls)
    while time.perf_counter() < end or len(times) < LEAST_RUNS * len(calls):
        for call in calls:
            start = time.perf_counter()
            call()
            times.append(time.perf_counter() - start)
    return np.reshape(times, (-1, len(calls))).T


def measure(row: Row, call: Callable[[], object], seconds: float, frames: int = 1) -> Row:
    """`call` handles so many `frames`, and returns only when the device has finished."""
    call()
    with laps.listening() as log:
        (times,) = in_turns([call], seconds)
    stages: Counter[str] = Counter()
    for stage, start, end in log:
        stages[stage] += 1000 * (end - start) / frames / len(times)  # type: ignore[assignment]
    return replace(row.timed(times / frames), stages_ms=dict(stages))
