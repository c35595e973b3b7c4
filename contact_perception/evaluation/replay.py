"""Score a recording, frame by frame, and write the outcome."""

import json
import time
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from contact_perception.bags.camera import BagCamera
from contact_perception.bags.recording import Recording
from contact_perception.bags.results import ResultStore, Said
from contact_perception.bags.writer import OUTPUTS, new_bag
from contact_perception.errors import InputError
from contact_perception.evaluation.journal import Journal
from contact_perception.evaluation.report import FORMAT_VERSION, write_report
from contact_perception.evaluation.scorecard import Scorecard
from contact_perception.files import atomic
from contact_perception.result import ContactResult, Event
from contact_perception.sources.frames import Frame

PREFIX = "/human_contact"
SAVE_EVERY = 30.0  # seconds, so that even a killed run leaves scores


class Answer(NamedTuple):
    result: ContactResult
    latency: float | None  # seconds
    offered: Collection[str] = OUTPUTS


@dataclass(frozen=True)
class Answerer:
    """Where the results come from."""

    mode: str
    info: Any  # a ModelInfo message
    answer: Callable[[Frame, Said | None], Answer | None]  # None for a frame that was skipped
    finish: Callable[[], list[Event]] = list
    played: int | None = None  # frames, if they have all been through the model already


class Replay:
    def __init__(
        self,
        bag: Recording,
        camera: BagCamera,
        truth: ResultStore,
        answerer: Answerer,
        distances: np.ndarray | None,
    ) -> None:
        self._bag, self._camera, self._truth, self._answerer = bag, camera, truth, answerer
        objects = answerer.info.object_names
        self._card = Scorecard(
            objects, truth.info.object_names if truth.info else objects, distances
        )
        self._journal, self._has_truth = Journal(), truth.frames_left() > 0
        self._frames = Counter(
            dict.fromkeys(("total", "answered", "skipped", "failed", "scored"), 0)
        )
        self._seconds, self._ended = 0.0, False

    def run(self, out: Path, stopped: Callable[[], bool]) -> dict[str, Any]:
        """Returns what it wrote to metrics.json."""
        info, played, last = self._answerer.info, self._answerer.played, None
        start = saved = time.monotonic()
        with new_bag(out / "results") as results:
            for frame in tqdm(
                self._camera.frames(), total=len(self._camera), unit="frame", disable=None
            ):
                if stopped() if played is None else self._frames["total"] == played:
                    break
                self._frames["total"] += 1
                try:
                    if isinstance(frame, InputError):
                        raise frame
                    if answer := self._frame(frame):
                        results.write_result(
                            PREFIX, frame.header, answer.result, info, answer.offered, last
                        )
                        last = frame.header
                except InputError as error:
                    self._frames["failed"] += 1
                    if self._frames["failed"] <= 5:
                        self._bag.problems[str(error)] = None
                self._seconds = time.monotonic() - start
                if start + self._seconds > saved + SAVE_EVERY:
                    saved = time.monotonic()
                    _write_json(out / "metrics.json", self._metrics())
            else:
                self._ended = True
            self._journal.add_events(ends := self._answerer.finish())
            results.write_events(PREFIX, last, ends)
        metrics, details = self._metrics(), self._journal.details() | self._card.parts.tables()
        _write_json(out / "metrics.json", metrics)
        _write_json(out / "details.json", details)
        write_report([out], out / "report.html")
        return metrics

    def _frame(self, frame: Frame) -> Answer | None:
        truth = self._truth.take(frame.header.stamp)
        try:
            if not (answer := self._answerer.answer(frame, truth)):
                self._frames["skipped"] += 1
                return None
            if truth:
                badness, true = self._card.update(answer.result, truth, answer.offered, frame.depth)
                self._journal.judge(badness, frame, answer.result, true)
                self._frames["scored"] += 1
        except InputError as error:
            raise InputError(f"{frame.source}, frame {frame.index}: {error}") from error
        self._frames["answered"] += 1
        self._journal.add(frame, answer.result, answer.latency)
        return answer

    def _metrics(self) -> dict[str, Any]:
        info, frames, mode = self._answerer.info, dict(self._frames), self._answerer.mode
        problems = [
            *self._bag.problems,
            *([] if self._ended else ["the evaluation did not finish"]),
        ]
        if self._has_truth:
            frames["without_truth"] = frames["answered"] - frames["scored"]
            frames["truth_without_frame"] = self._truth.frames_left()
        timing = self._journal.timing()
        if mode == "every frame" and self._seconds:
            timing["frames_per_second"] = frames["answered"] / self._seconds
        unmatched = ["no frame has the stamp of any truth"] * (
            self._has_truth and not frames["scored"]
        )
        lacking = self._camera.without_depth.items()
        return {
            "format_version": FORMAT_VERSION,
            "complete": not problems,
            "problems": problems,
            "notes": [
                *self._card.notes,
                *unmatched,
                *(f"{n} frames have no positions: {why}" for why, n in lacking),
            ],
            "run": {
                "bag": self._bag.path.resolve().name,
                "topic": self._camera.image_topic,
                "mode": mode,
            }
            | {
                name: getattr(info, name)
                for name in ("model", "weights", "weights_sha256", "device", "backend")
            },
            "scores": self._card.compute()
            | {"timing": timing, "frames": frames, "found": dict(self._journal.counts)},
        }


def _write_json(path: Path, content: dict[str, Any]) -> None:
    with atomic(path) as draft:
        draft.write_text(json.dumps(content, indent=1) + "\n")
