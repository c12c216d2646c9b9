"""Samples at 40 Hz into a store. Faulty: after 4 s each insert takes 80 ms."""
import itertools
import queue
import sys
import threading
import time
from pathlib import Path


def name(text: str) -> None:
    Path("/proc/thread-self/comm").write_text(text)


def sleep_until(due: float) -> None:
    time.sleep(max(0.0, due - time.monotonic()))


def report(due: float) -> None:
    """Prints how many milliseconds after its due time an item was finished."""
    print(f"{(time.monotonic() - due) * 1000:.1f}", flush=True)


def store() -> None:
    name("db-writer")
    while True:
        due = rows.get()
        time.sleep(0.08 if sys.argv[1] == "faulty" and time.monotonic() > start + 4 else 0.004)
        report(due)


rows: queue.Queue[float] = queue.Queue(8)
start = time.monotonic()
threading.Thread(target=store, daemon=True).start()
name("sampler")
for number in itertools.count():
    sleep_until(start + number / 40)
    rows.put(start + number / 40)
