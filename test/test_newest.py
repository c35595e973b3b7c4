import queue
import threading

from contact_perception.newest import NewestWorker


def test_only_the_newest_waiting_item_is_worked_on():
    begun, release = queue.Queue(), threading.Event()
    worker = NewestWorker(lambda item: (begun.put(item), release.wait()))
    worker.offer(0)
    assert begun.get(timeout=10) == 0
    for item in (1, 2, 3):
        worker.offer(item)
    release.set()
    assert begun.get(timeout=10) == 3
    worker.stop()
    assert begun.empty()
    assert worker.skipped == 2
