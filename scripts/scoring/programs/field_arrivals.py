"""Events arrive at random, 30 a second, or in a burst each second; all are served at once."""
import itertools
import queue
import random
import sys
import threading
import time

from field_common import name, report, sleep_until


def serve() -> None:
    name("handler")
    while True:
        due = events.get()
        sum(range(15000))
        report(due)


events: queue.Queue[float] = queue.Queue()
threading.Thread(target=serve, daemon=True).start()
name("receiver")
chance = random.Random(71)
arrival = time.monotonic()
for number in itertools.count(1):
    sleep_until(arrival)
    events.put(arrival)
    if sys.argv[1] == "poisson":
        arrival += chance.expovariate(30)
    else:
        arrival += 0.005 if number % 20 else 0.905
