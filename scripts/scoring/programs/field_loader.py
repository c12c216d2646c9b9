"""A 20 Hz loop fed by a decoder process. Faulty: the decoder is killed at 4 s."""
import itertools
import multiprocessing
import os
import signal
import sys
import time
from pathlib import Path


def name(text: str) -> None:
    Path("/proc/thread-self/comm").write_text(text)


def sleep_until(due: float) -> None:
    time.sleep(max(0.0, due - time.monotonic()))


def report(due: float) -> None:
    """Prints how many milliseconds after its due time an item was finished."""
    print(f"{(time.monotonic() - due) * 1000:.1f}", flush=True)


def decode() -> None:
    name("decoder")
    for count in itertools.count():
        due = jobs.get()
        if sys.argv[1] == "faulty" and count == 80:
            os.kill(os.getpid(), signal.SIGKILL)
        sum(range(30000))
        results.put(due)


context = multiprocessing.get_context("fork")
jobs = context.SimpleQueue()
results = context.SimpleQueue()
context.Process(target=decode, daemon=True).start()
name("annotator")
start = time.monotonic()
for number in itertools.count():
    sleep_until(start + number / 20)
    jobs.put(start + number / 20)
    report(results.get())
