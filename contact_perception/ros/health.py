"""One camera's counts and troubles, for `/diagnostics`."""

import time
from collections import Counter, deque

from diagnostic_msgs.msg import DiagnosticStatus

SILENCE = 3.0  # seconds without a frame before a camera counts as silent
WINDOW = 5  # reports over which rates are averaged
COUNTS = ("received", "processed", "skipped", "failed")


class Health:
    def __init__(self) -> None:
        self.frames: Counter[str] = Counter(dict.fromkeys(COUNTS, 0))
        self.heard = time.monotonic()
        self.processing = self.latency = 0.0  # of the last frame, in seconds
        self.failure = self.no_depth = ""  # of the last frame
        self._history = deque([(self.heard, 0, 0)], maxlen=WINDOW)

    @property
    def silent(self) -> bool:
        return time.monotonic() - self.heard > SILENCE

    def report(self, silence: str, wants_depth: bool) -> tuple[bytes, str, dict[str, object]]:
        """A level, its reason and the values. `silence` is what to say of a silent camera."""
        now = time.monotonic(), self.frames["received"], self.frames["processed"]
        seconds, received, processed = (a - b for a, b in zip(now, self._history[0], strict=True))
        self._history.append(now)
        values: dict[str, object] = {f"frames_{name}": self.frames[name] for name in COUNTS}
        values |= {
            "input_hz": round(received / seconds, 1),
            "output_hz": round(processed / seconds, 1),
            "processing_ms": round(1000 * self.processing, 1),
            "latency_ms": round(1000 * self.latency, 1),
            "depth": self.no_depth or ("in use" if wants_depth else "no depth_topic is set"),
        }
        if self.silent:
            return DiagnosticStatus.WARN, silence, values
        if self.failure:
            return DiagnosticStatus.ERROR, self.failure, values
        if self.no_depth:
            return DiagnosticStatus.WARN, f"no positions: {self.no_depth}", values
        return DiagnosticStatus.OK, "running", values
