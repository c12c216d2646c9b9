"""The screen beside top, htop, btop and atop, on a machine full of processes."""
import contextlib
import os
import statistics
import time
from pathlib import Path
from typing import Iterator

from .load import forked, start_processes, wake_often
from .measure import Argv, Cost, Terminal, build, costs, drain, running, verdict

PEERS: dict[str, Argv] = {"top": ["top", "-d", 1], "htop": ["htop", "-d", 10], "btop": ["btop"],
                          "atop": ["atop", 1]}
FLOOR = "floor: one clock read a process"
HISTORY_SECONDS = 120


def table(title: str, results: dict[str, Cost], must: float, goal: float) -> Iterator[str]:
    yield f"{title:<44}CPU ms/s  peak MB  anon MB  output B/s"
    for name, cost in results.items():
        yield (f"  {name:<42}{cost.cpu_ms:8.2f} {cost.peak_mb:8.1f} {cost.anonymous_mb:8.1f} "
               f"{cost.output_bytes:11.0f}")
    cheapest = min(results.keys() & PEERS.keys(), key=lambda name: results[name].cpu_ms)
    ratio = results["pipetop"].cpu_ms / results[cheapest].cpu_ms
    yield f"  CPU: 1/{1 / ratio:.1f} of {cheapest}'s ({verdict(ratio, must, goal)})"


def footprint(results: dict[str, Cost]) -> Iterator[str]:
    own, top, htop = results["pipetop"], results["top"], results["htop"]
    yield f"  peak RSS: {own.peak_mb:.1f} MB ({verdict(own.peak_mb, 7, htop.peak_mb)})"
    yield (f"  output: {own.output_bytes:.0f} B/s "
           f"({verdict(own.output_bytes, top.output_bytes, htop.output_bytes)})")


def first_screen_ms(argv: Argv, home: Path) -> float:
    with contextlib.closing(Terminal(argv, home)) as terminal:
        return (terminal.wait_for(b"sleep") - terminal.started) * 1000


def key_ms(terminal: Terminal, key: bytes) -> float:
    """From the key to the last byte of the burst that answers it."""
    drain([terminal], 0.13)
    pressed = last = time.perf_counter()
    os.write(terminal.fd, key)
    timeout = 1.0
    while terminal.read(timeout):
        last, timeout = time.perf_counter(), 0.002
    return (last - pressed) * 1000


def responses(argv: Argv, home: Path) -> Iterator[str]:
    first = statistics.median(first_screen_ms([*argv, "--filter", "sleep"], home) for _ in range(9))
    with contextlib.closing(Terminal(argv, home)) as terminal:
        drain([terminal], 3)
        key = statistics.median(key_ms(terminal, key) for key in [b"M", b"P"] * 10)
    yield f"  first screen with processes: {first:.0f} ms ({verdict(first, 100, 30)})"
    yield f"  a sorting key: {key:.1f} ms ({verdict(key, 30, 10)})"


def contestants(pipetop: Path, scratch: Path, *peers: str) -> dict[str, Argv]:
    (scratch / ".config/btop").mkdir(parents=True, exist_ok=True)
    (scratch / ".config/btop/btop.conf").write_text("update_ms = 1000\n")
    return {"pipetop": [pipetop], **{name: PEERS[name] for name in peers},
            FLOOR: [build("floor", scratch), 1, "clocks"]}


def run_idle(pipetop: Path, scratch: Path) -> Iterator[str]:
    with running(["sleep", 3600], 1000):
        idle = costs(contestants(pipetop, scratch, *PEERS), scratch, HISTORY_SECONDS)
        yield from table("1,000 idle processes", idle, 1 / 8, 1 / 10)
        yield from footprint(idle)
        yield from responses([pipetop], scratch)


def run_crowd(pipetop: Path, scratch: Path) -> Iterator[str]:
    """All four peers would want more than two cores, and so be measured too low."""
    with running(["sleep", 3600], 10000):
        idle = costs(contestants(pipetop, scratch, "top", "btop"), scratch, 30, 8.5)
        yield from table("10,000 idle processes", idle, 1 / 8, 1 / 10)
        yield from responses([pipetop], scratch)


def run_waking(pipetop: Path, scratch: Path) -> Iterator[str]:
    programs = contestants(pipetop, scratch, "top", "btop")
    with running([build("waker", scratch), 1, 2], 1000):
        yield from table("1,000 processes waking twice a second", costs(programs, scratch, 30, 7.5),
                         1 / 3, 1 / 5)
    with running(["sleep", 3600], 1000), forked(wake_often, 100), forked(start_processes):
        yield from table("1,000 idle, 100 busy, 50 starts a second", costs(programs, scratch, 20),
                         1, 1 / 3)


def run_watched(pipetop: Path, scratch: Path) -> Iterator[str]:
    with running([build("waker", scratch), 32, 2], 64) as pids:
        cost = costs({"pipetop": [pipetop, "-p", ",".join(map(str, pids))]}, scratch, 30,
                     17.5)["pipetop"]
    yield (f"64 watched processes of 32 threads that wake twice a second: {cost.percent:.2f}% of "
           f"a core ({verdict(cost.percent, 2, 1)}), peak {cost.peak_mb:.1f} MB")
