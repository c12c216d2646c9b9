"""Threads joined by queues with timeouts. Faulty: 3.5 s in, a bad record kills the parser."""
import contextlib
import json
import queue
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

ONSET = time.monotonic() + (3.5 if sys.argv[1] == "faulty" else 1e9)
raw: queue.Queue[str] = queue.Queue(20)
parsed: queue.Queue[float] = queue.Queue(20)


def receive() -> None:
    time.sleep(0.025)
    now = time.monotonic()
    raw.put_nowait("{" if now > ONSET else json.dumps(now))


def parse() -> None:
    parsed.put(json.loads(raw.get(timeout=0.2)))


def write() -> None:
    sent = parsed.get(timeout=0.2)
    print("record", round((time.monotonic() - sent) * 1000), flush=True)


def repeat(name: str, step: Callable[[], None]) -> None:
    Path("/proc/thread-self/comm").write_text(name)
    while True:
        with contextlib.suppress(queue.Empty, queue.Full):
            step()


for stage in (("receiver", receive), ("parser", parse), ("writer", write)):
    threading.Thread(target=repeat, args=stage).start()
while True:
    time.sleep(1)
    Path("alive").touch()
