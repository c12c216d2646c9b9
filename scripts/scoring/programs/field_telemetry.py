"""Samples at 40 Hz into a store. Faulty: after 4 s each insert takes 80 ms."""
import itertools
import queue
import sys
import threading
import time

from field_common import name, report, sleep_until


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
