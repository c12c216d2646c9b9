"""Appends readings to a journal. The fault leaves it open each time, and then loses readings."""
import os
import time

from other_cycle import FAULTY, begin, compute, spawn, tally, ticks


def keep_alive() -> None:
    while True:
        time.sleep(1)
        print("alive", flush=True)


begin("meterd")
spawn("keepalive", keep_alive)
for cycle in ticks(45):
    compute(0.001)
    try:
        journal = os.open("readings", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    except OSError:
        tally["lost"] += 1
        continue
    os.write(journal, b"%d 230.1\n" % cycle)
    if not FAULTY:
        os.close(journal)
