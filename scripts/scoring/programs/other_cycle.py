"""What the Python programs share: pacing, thread names, and a count of missed cycles."""
import os
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

FAULTY = "faulty" in sys.argv
LIFETIME = 20  # seconds
tally: Counter[str] = Counter(cycles=0, missed=0)


def name_thread(name: str) -> None:
    Path("/proc/thread-self/comm").write_text(name)


def report(*_: object) -> None:
    print(dict(tally), file=sys.stderr, flush=True)
    os._exit(0)


def begin(name: str) -> None:
    name_thread(name)
    signal.signal(signal.SIGTERM, report)
    signal.alarm(LIFETIME)


def spawn(name: str, body: Callable[[], None]) -> None:
    def run() -> None:
        name_thread(name)
        body()
    threading.Thread(target=run, daemon=True).start()


def compute(seconds: float) -> None:
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        sum(range(2000))


def next_tick(due: float, period: float) -> float:
    """Counts a cycle, and the ticks that it overran."""
    missed = max(0, int((time.monotonic() - due) / period))
    tally.update(cycles=1, missed=missed)
    return due + (missed + 1) * period


def ticks(hz: float) -> Iterator[int]:
    due = time.monotonic()
    while True:
        yield tally["cycles"]
        due = next_tick(due, 1 / hz)
        time.sleep(max(0, due - time.monotonic()))
