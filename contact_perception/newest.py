"""A worker thread that always takes the newest job of each source, and the sources in turn."""

import threading
from collections.abc import Callable, Hashable


class NewestWorker:
    def __init__(self) -> None:
        self._waiting: dict[Hashable, Callable[[], object]] = {}
        self._stopped = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def offer(self, source: Hashable, job: Callable[[], object]) -> bool:
        """Whether it displaced a job of that source, whose place in the queue it takes."""
        with self._changed:
            displaced, self._waiting[source] = source in self._waiting, job
            self._changed.notify()
        return displaced

    def stop(self, patience: float | None = None) -> None:
        """Drop what waits, and wait for the job in hand, for at most `patience` seconds."""
        with self._changed:
            self._stopped = True
            self._changed.notify()
        self._thread.join(patience)

    def _run(self) -> None:
        while job := self._take():
            job()

    def _take(self) -> Callable[[], object] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._stopped)
            return None if self._stopped else self._waiting.pop(next(iter(self._waiting)))
