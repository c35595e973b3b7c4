"""The commands as users run them. Each function wants a process of its own."""

import io
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from contact_perception import cli, laps
from contact_perception.bench.models import Options
from contact_perception.bench.scenes import USUAL, scene
from contact_perception.bench.timing import Row, in_turns
from contact_perception.errors import InputError
from contact_perception.sources.pictures import write_picture

FRAMES_A_SECOND = 64  # of a row's `seconds`
WINDOW = 32  # frames


def _folder(path: Path, rgb: np.ndarray, frames: int) -> Path:
    write_picture(first := path / "0.jpg", rgb)
    for index in range(1, frames):
        (path / f"{index}.jpg").hardlink_to(first)
    return path


def _video(path: Path, rgb: np.ndarray, frames: int) -> Path:
    path = path.with_suffix(".mp4")
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 30, rgb.shape[1::-1])
    for _ in range(frames):
        writer.write(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))
    writer.release()
    return path


def _bag(path: Path, rgb: np.ndarray, frames: int) -> Path:
    from contact_perception.bags.types import header, messages
    from contact_perception.bags.writer import new_bag

    jpeg = cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1].ravel()
    with new_bag(path) as bag:
        for stamp in range(10**9, 10**9 + frames * 10**8, 10**8):
            fields = {"header": header(stamp, "camera"), "format": "jpeg", "data": jpeg}
            bag.write("/camera", stamp, messages.make("sensor_msgs/CompressedImage", **fields))
    return path


COMMANDS: dict[str, tuple[str, Callable[[Path, np.ndarray, int], Path]]] = {
    "predict: folder": ("predict", _folder),
    "predict: video": ("predict", _video),
    "evaluate: bag": ("evaluate", _bag),
}


def command(name: str, size: str, people: int, options: Options) -> list[Row]:
    """With default settings, from the model's first step to its last."""
    verb, write = COMMANDS[name]
    frames = max(4, round(FRAMES_A_SECOND * options.seconds))
    with tempfile.TemporaryDirectory() as scratch, laps.listening() as log:
        source = write(Path(scratch, "input"), scene(size, people), frames)
        with redirect_stdout(said := io.StringIO()), redirect_stderr(said):
            failed = cli.main([verb, str(source), "--out", f"{scratch}/out", *_flags(options)])
    if failed:
        raise InputError(f"{name} failed: {said.getvalue()}")
    # Results come in bursts, so the time between two is averaged over a batch or more.
    ends = np.sort(
        [min(start for _, start, _ in log), *(end for stage, _, end in log if stage == "result")]
    )
    window = min(WINDOW, frames // 2)
    row = Row(name, size, people).timed((ends[window:] - ends[:-window]) / window)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    return [replace(row, rate=frames / np.ptp(ends), memory_mb=peak)]


def starts(options: Options) -> list[Row]:
    """Whole processes, with warm caches."""

    def run(*arguments: str) -> None:
        program = [sys.executable, "-m", "contact_perception", *arguments]
        subprocess.run(program, check=True, capture_output=True)

    with tempfile.TemporaryDirectory() as scratch:
        photo = str(_folder(Path(scratch, "input"), scene(*USUAL), 1))
        calls = {
            "--help": lambda: run("--help"),
            "predict: one photo": lambda: run(
                "predict", photo, "--out", f"{scratch}/{time.time_ns()}", *_flags(options)
            ),
        }
        rows = list(
            map(Row.timed, map(Row, calls), in_turns(list(calls.values()), options.seconds))
        )
    return [replace(row, memory_mb=None, start_s=row.median_ms / 1000) for row in rows]


def _flags(options: Options) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.model.items()]
