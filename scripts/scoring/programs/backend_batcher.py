"""Healthy: events come at random, and are written in batches of 20 or after 250 ms."""
import itertools
import queue
import random
import threading
import time
import zlib
from pathlib import Path

events: queue.Queue[tuple[int, float]] = queue.Queue()


def write() -> None:
    Path("/proc/thread-self/comm").write_text("batch-writer")
    with open("events.z", "wb", buffering=0) as out:
        while True:
            batch = [events.get()]
            deadline = time.monotonic() + 0.25
            while len(batch) < 20 and (left := deadline - time.monotonic()) > 0:
                try:
                    batch.append(events.get(timeout=left))
                except queue.Empty:
                    break
            out.write(zlib.compress(repr(batch).encode()))
            number, made = batch[0]
            print(number, f"{(time.monotonic() - made) * 1000:.1f}", flush=True)


def main() -> None:
    Path("/proc/self/comm").write_text("events")
    threading.Thread(target=write, daemon=True).start()
    for number in itertools.count():
        events.put((number, time.monotonic()))
        time.sleep(random.expovariate(60))


main()
