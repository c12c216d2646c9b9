"""A 20 Hz loop fed by a decoder process. Faulty: the decoder is killed at 4 s."""
import itertools
import multiprocessing
import os
import signal
import sys
import time

from field_common import name, report, sleep_until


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
