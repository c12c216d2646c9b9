"""usage: python3 -m benchmarks.soak PIPETOP MINUTES

The screen and the flight recorder at the highest rate, while processes, traced threads, queues and
servers come and go. Fails if either dies or never traces, or if its memory or descriptors grow.
"""
import contextlib
import os
import socket
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from .kotekan import serving
from .load import demo, forked, start_processes
from .measure import Terminal, build, drain, running, status_mb

KEYS = b"2MtHtH1\r\x1b3\r\x1b4P"
WARM_UP_MINUTES = 6  # the histories fill in two, and the allocator settles


def churn_sources(pipetop: Path, bus: Path, port: int) -> None:
    """A new pipeline and a new server every 40 s, with 4 s of nothing between."""
    while True:
        with demo(pipetop, "--no-server") as found, forked(lambda: serve(port)):
            bus.symlink_to(found["folder"])
            time.sleep(18)
            os.kill(found["pids"]["plannerd"], 9)
            time.sleep(18)
            bus.unlink()
        time.sleep(4)


def serve(port: int) -> None:
    parent = os.getppid()
    with serving(port):
        while os.getppid() == parent:
            time.sleep(0.5)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Holdings(NamedTuple):
    anonymous_mb: float
    descriptors: int
    perf_events: int


def holdings(pid: int) -> Holdings:
    targets = []
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            targets.append(os.readlink(link))
    return Holdings(status_mb(pid, "RssAnon"), len(targets),
                    targets.count("anon_inode:[perf_event]"))


def watch_for_a_minute(terminals: dict[str, Terminal]) -> dict[str, Holdings]:
    """The most that each had."""
    samples: dict[str, list[Holdings]] = {name: [] for name in terminals}
    for second in range(60):
        os.write(terminals["screen"].fd, bytes([KEYS[second % len(KEYS)]]))
        drain(list(terminals.values()), 1)
        for name, terminal in terminals.items():
            samples[name].append(holdings(terminal.process.pid))
    return {name: Holdings._make(max(column) for column in zip(*rows))
            for name, rows in samples.items()}


def is_flat(name: str, minutes: list[Holdings]) -> bool:
    settled = minutes[WARM_UP_MINUTES:]
    third = len(settled) // 3
    early, late = ([statistics.median(column) for column in zip(*part)]
                   for part in (settled[:third], settled[-third:]))
    print(f"{name}: {early[0]:.1f} MB and {early[1]:.0f} descriptors in the first third, "
          f"{late[0]:.1f} MB and {late[1]:.0f} in the last, {late[2]:.0f} of them for tracing")
    return bool(late[0] <= early[0] * 1.1 and late[1] <= early[1] * 1.1 and late[2] > 0)


def main(pipetop: Path, minutes: int) -> int:
    if minutes < WARM_UP_MINUTES + 3:
        sys.exit(f"soak: it takes at least {WARM_UP_MINUTES + 3} minutes to tell")
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pipetop-soak-")))
        bus, port = scratch / "bus", free_port()
        stack.enter_context(forked(start_processes))
        stack.enter_context(forked(lambda: churn_sources(pipetop, bus, port)))
        waker, = stack.enter_context(running([build("waker", scratch), 9, 50, 150], 1))
        common = [pipetop, "--bus", bus, "--url", f"127.0.0.1:{port}", "--rate", 50, "-d", 0.1,
                  "--metrics", f"http://127.0.0.1:{port}/metrics", "-p", waker, "--cycles", "on"]
        recorder = ["--format", "json", "-o", "/dev/null", "--record-on", "any",
                    "--record-limit", 8]
        terminals = {name: stack.enter_context(contextlib.closing(Terminal(argv, scratch)))
                     for name, argv in {"screen": common, "recorder": common + recorder}.items()}
        history = []
        for minute in range(minutes):
            history.append(watch_for_a_minute(terminals))
            print(f"{minute + 1:3} min", flush=True,
                  *(f"  {name} {held.anonymous_mb:.1f} MB, {held.descriptors} descriptors"
                    for name, held in history[-1].items()))
    return 0 if all([is_flat(name, [row[name] for row in history]) for name in terminals]) else 1


sys.exit(main(Path(sys.argv[1]), int(sys.argv[2])))
