"""What an evaluation keeps of its frames: little enough that memory does not grow with the bag."""

import base64
import heapq
from array import array
from collections import Counter
from typing import Any

import cv2
import numpy as np

from contact_perception.drawing.overlay import draw_overlay
from contact_perception.result import ContactResult, Event
from contact_perception.sources.frames import Frame

WORST = 8  # frames
POINTS = 400  # of the latency plot
MOST_SPANS = 5000  # of the timeline


class Journal:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter(people=0, contacts=0, events=0)
        self._start, self._end = np.inf, -np.inf
        self._times, self._latencies = array("d"), array("f")
        self._touched: Counter[tuple[str, str]] = Counter()
        self._spans: list[dict[str, Any]] = []
        self._worst: list[tuple[float, int, Frame, ContactResult, ContactResult]] = []

    def add(self, frame: Frame, result: ContactResult, latency: float | None) -> None:
        time = frame.time or 0.0
        self._start, self._end = min(self._start, time), max(self._end, time)
        if latency is not None:
            self._times.append(time)
            self._latencies.append(1000 * latency)
        contacts = [(c.part, c.object) for person in result.people for c in person.contacts]
        self._touched.update(contacts)
        self.counts.update(people=len(result.people), contacts=len(contacts))
        self.add_events(result.events)

    def add_events(self, events: list[Event]) -> None:
        self.counts["events"] += len(events)
        for end in (event for event in events if event.type == "end"):
            if len(self._spans) < MOST_SPANS:
                span = {
                    "person": end.person_id,
                    "part": end.contact.part,
                    "object": end.contact.object,
                }
                self._spans.append(
                    span | {"from": end.time - end.duration, "to": end.time, "reason": end.reason}
                )

    def judge(self, badness: float, frame: Frame, said: ContactResult, true: ContactResult) -> None:
        if badness > 0:
            keep = heapq.heappush if len(self._worst) < WORST else heapq.heappushpop
            keep(self._worst, (badness, -frame.index, frame, said, true))

    def timing(self) -> dict[str, float]:
        if not self._latencies:
            return {}
        median, p95, most = np.quantile(self._latencies, [0.5, 0.95, 1]).tolist()
        jitter = float(np.std(self._latencies))
        return {
            "latency_median_ms": median,
            "latency_p95_ms": p95,
            "latency_max_ms": most,
            "jitter_ms": jitter,
        }

    def details(self) -> dict[str, Any]:
        start = self._start if self._end >= self._start else 0.0
        series = np.c_[np.subtract(self._times, start), self._latencies]
        groups = np.array_split(series, min(POINTS, len(series))) if len(series) else []
        counts, edges = np.histogram(self._latencies, 30)
        return {
            "seconds": max(self._end - start, 0),
            "touched": [[*pair, count] for pair, count in self._touched.most_common()],
            "timeline": [
                s | {"from": s["from"] - start, "to": s["to"] - start} for s in self._spans
            ],
            "timeline_is_cut": len(self._spans) == MOST_SPANS,
            "latency": [[g[0, 0], float(np.median(g[:, 1])), g[:, 1].max()] for g in groups],
            "latency_counts": np.c_[edges[:-1], edges[1:], counts].tolist() if groups else [],
            "worst": [
                {"frame": frame.index, "time": (frame.time or 0) - start, "badness": badness}
                | {"said": _jpeg(frame.rgb, said), "true": _jpeg(frame.rgb, true)}
                for badness, _, frame, said, true in sorted(self._worst, reverse=True)
            ],
        }


def _jpeg(rgb: np.ndarray, result: ContactResult) -> str:
    picture = draw_overlay(rgb, result)
    data = cv2.imencode(".jpg", picture[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
    return base64.b64encode(data.tobytes()).decode()
