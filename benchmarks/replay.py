"""What `evaluate` costs beyond inference, and how its time and memory grow with the bag.

BAG is from `contact-train render`. Run it on an idle machine; it exits with 1 on a miss.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from contact_perception import InputError, Pipeline
from contact_perception.bags.camera import BagCamera
from contact_perception.bags.recording import Recording
from contact_perception.bags.types import header
from contact_perception.bags.writer import new_bag
from contact_perception.messages import nanoseconds_of


def repeat(source: Path, times: int, out: Path) -> None:
    with Recording(source) as bag, new_bag(out) as longer:
        items = [(record, bag.unpack(record)) for record in bag.records(bag.kinds)]
        length = items[-1][0].logged - items[0][0].logged + 10**8
        for shift in range(0, times * length, length):
            for record, message in items:
                if old := getattr(message, "header", None):
                    message = replace(
                        message, header=header(nanoseconds_of(old.stamp) + shift, old.frame_id)
                    )
                longer.write(record.topic, record.logged + shift, message)


def evaluate(bag: Path, out: Path) -> tuple[float, float]:
    """Seconds and peak megabytes of the whole command."""
    command = [sys.executable, "-m", "contact_perception", "evaluate", str(bag), "--out", str(out)]
    start, process = time.perf_counter(), subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("evaluate failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1000


def infer(source: Path, times: int) -> float:
    """Seconds to load the model and call it on as many frames, which are already in memory."""
    with Recording(source) as bag:
        pictures = [f.rgb for f in BagCamera(bag).frames() if not isinstance(f, InputError)]
    start, pipeline = time.perf_counter(), Pipeline()
    for rgb in pictures * times:
        pipeline(rgb)
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bag", type=Path, metavar="BAG")
    source = parser.parse_args().bag
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        runs: list[tuple[float, float]] = []
        for times in (2, 2, 20):  # the first fills the caches
            repeat(source, times, bag := folder / f"bag{len(runs)}")
            runs.append(evaluate(bag, folder / f"out{len(runs)}"))
    (_, (short, small), (long, large)), alone = runs, infer(source, 20)
    figures = {
        "short_s": short,
        "long_s": long,
        "inference_s": alone,
        "short_mb": small,
        "long_mb": large,
    }
    print(json.dumps({name: round(value, 1) for name, value in figures.items()}, indent=1))
    return not (long <= 11 * short and large <= 1.05 * small and long <= 1.15 * alone)


if __name__ == "__main__":
    sys.exit(main())
