"""How well, and how fast, a model would have done on a recording."""

import os
import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from contact_perception.bags.camera import BagCamera
from contact_perception.bags.recording import Recording
from contact_perception.bags.results import ResultStore
from contact_perception.body.geodesics import scoring_distances
from contact_perception.cli import model_options
from contact_perception.errors import InputError
from contact_perception.evaluation import answerers
from contact_perception.evaluation.labels import read_labels
from contact_perception.evaluation.replay import Answerer, Replay
from contact_perception.evaluation.report import HEADLINES, number
from contact_perception.files import require_unused
from contact_perception.memory import reuse_frame_memory
from contact_perception.pipeline import Pipeline
from contact_perception.tracking.tracker import SMOOTHING

TRUTH = "/truth"


def run(arguments: Namespace) -> int:
    require_unused(arguments.out)
    with Recording(arguments.bag) as bag:
        camera = BagCamera(
            bag, arguments.image_topic, arguments.depth_topic, arguments.camera_info_topic
        )
        with closing(_truth(bag, arguments)) as truth, _stoppable() as stopped:
            answerer, distances = _answerer(bag, camera, arguments, stopped)
            reuse_frame_memory()
            metrics = Replay(bag, camera, truth, answerer, distances).run(arguments.out, stopped)
    scores = metrics["scores"]
    for (group, name), title in HEADLINES.items():
        if name in scores.get(group, ()):
            print(f"{title}: {number(scores[group][name])}")
    print(f"Frames: {', '.join(f'{n} {name}' for name, n in scores['frames'].items() if n)}")
    print(f"Report: {arguments.out / 'report.html'}")
    misses = _misses(scores, arguments.min, arguments.max)
    for line in (*metrics["notes"], *(f"incomplete: {p}" for p in metrics["problems"]), *misses):
        print(line, file=sys.stderr)
    return 130 if stopped() else 3 if misses else 0 if metrics["complete"] else 1


def _truth(bag: Recording, arguments: Namespace) -> ResultStore:
    if arguments.labels:
        return read_labels(arguments.labels)
    return _store(bag, arguments.truth) if arguments.truth else ResultStore.of(bag, TRUTH)


def _store(bag: Recording, prefix: str) -> ResultStore:
    store = ResultStore.of(bag, "/" + prefix.strip("/"))
    if not store.frames_left():
        ours = [topic for topic, kind in bag.kinds.items() if kind.startswith("contact_msgs/")]
        raise InputError(
            f"{bag.path} has no results under {prefix}, only: {', '.join(ours) or 'none'}"
        )
    return store


def _answerer(
    bag: Recording, camera: BagCamera, arguments: Namespace, stopped: Callable[[], bool]
) -> tuple[Answerer, np.ndarray | None]:
    """And, for DAMON's protocol, the geodesic distances."""
    options, tracking = model_options(arguments), arguments.tracking and not camera.packed
    smoothing = SMOOTHING if arguments.smoothing else 0.0
    if arguments.recorded:
        return answerers.recorded("recorded", _store(bag, arguments.recorded)), None
    if arguments.live:
        from contact_perception.ros.processes import stay_on_this_host

        stay_on_this_host(os.environ)
        try:
            from contact_perception.ros.live import play_live
        except ImportError as error:
            raise InputError(f"--live needs ROS 2 and contact_msgs: {error}") from error
        parameters = options | {"tracking": tracking, "smoothing": smoothing}
        store, played = play_live(bag, camera, parameters, stopped)
        return replace(answerers.recorded("live", store), played=played), None
    pipeline, damon = Pipeline(**options), camera.packed == "damon"
    distances = scoring_distances(pipeline.body, arguments.geodesics) if damon else None
    return answerers.every_frame(pipeline, tracking, smoothing, person_given=damon), distances


@contextmanager
def _stoppable() -> Iterator[Callable[[], bool]]:
    """A first signal lets the frame in hand finish and the files close; a second does not wait."""
    stop = threading.Event()

    def ask(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    before = {number: signal.signal(number, ask) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop.is_set
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


def _misses(
    scores: dict[str, Any], least: list[tuple[str, float]], most: list[tuple[str, float]]
) -> list[str]:
    """A figure that was not measured misses its limit."""
    figures = {
        f"{group}.{name}": value for group, own in scores.items() for name, value in own.items()
    }
    misses = []
    for sign, word, limits in ((1, "below", least), (-1, "above", most)):
        for name, limit in limits:
            found = [key for key in figures if name in (key, key.partition(".")[2])]
            if len(found) != 1:
                misses.append(
                    f"missed: {name} is not one measured figure. Use: {', '.join(found or figures)}"
                )
            elif sign * figures[found[0]] < sign * limit:
                misses.append(f"missed: {found[0]} is {figures[found[0]]:g}, {word} {limit:g}")
    return misses
