"""A data logger. The fault sorts its whole history in one call, holding the interpreter lock."""
import random
import signal
import time

from other_cycle import FAULTY, begin, compute, spawn, ticks

history = [random.random() for _ in range(700_000)]


def sample() -> None:
    for cycle in ticks(60):
        compute(0.001)
        history[cycle] = random.random()


def summarize() -> None:
    while True:
        time.sleep(0.6)
        ordered = sorted(history if FAULTY else history[:3000])
        print(ordered[len(ordered) // 2], flush=True)


begin("daq")
spawn("sampler", sample)
spawn("summary", summarize)
signal.pause()
