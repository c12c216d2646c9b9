"""usage: workers.py sleep|compute|wait MILLISECONDS

Threads joined by queues: a source at 50 Hz, a worker that takes that long for an item, a sink, and
a heartbeat that has nothing to do with them. None has a name that the kernel knows.
The worker's thread id is written to the file `culprit`.
"""
import queue
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

MODE, COST = sys.argv[1], float(sys.argv[2]) / 1000
PERIOD = 0.02
raw: queue.Queue[int] = queue.Queue(4)
done: queue.Queue[int] = queue.Queue(4)


def burn(seconds: float) -> None:
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        sum(range(500))


WORK: dict[str, Callable[[float], object]] = {
    "sleep": time.sleep, "compute": burn, "wait": threading.Event().wait}


def source() -> None:
    due = time.monotonic()
    while True:
        raw.put(0)
        due = max(due + PERIOD, time.monotonic())
        time.sleep(max(0, due - time.monotonic()))


def worker() -> None:
    Path("culprit").write_text(str(threading.get_native_id()))
    while True:
        item = raw.get()
        WORK[MODE](COST)
        done.put(item)


def sink() -> None:
    while True:
        done.get()


def heartbeat() -> None:
    while True:
        time.sleep(0.1)


threads = [threading.Thread(target=each) for each in (heartbeat, source, worker, sink)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
