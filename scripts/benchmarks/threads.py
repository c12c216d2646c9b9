"""What tracing costs the traced, beside pipetop's estimate of that. Run it as root for both levels.

Two copies of one program run side by side on one core, and only one is watched. The other shows
how the machine's speed drifts. It pays for the tracepoints' filter too, so that is measured apart,
in turns with and without pipetop, and added.
"""
import contextlib
import json
import os
import re
import shutil
import statistics
import subprocess
import time
from pathlib import Path
from typing import Iterator

from .measure import build, verdict

NOBODY = 65534
SECONDS = 20  # two whole slots of the allowance
UNWATCHED_SECONDS = 3  # before and after
ROUNDS_A_SECOND = 100
RATES = (100, 1000, 3000, 10000, 100000)  # near 3,000, bursts use the whole allowance


class Target:
    def __init__(self, scratch: Path, name: str, rate: int, user: int | None) -> None:
        self.log = scratch / name
        with self.log.open("w") as log:
            self.process = subprocess.Popen([scratch / "ping_pong", str(rate)], stdout=log,
                                            user=user, group=user)
        self.taken = 0

    def new_rounds(self) -> list[int]:
        """The nanoseconds of each, since the last call."""
        lines = self.log.read_text().split("\n")[self.taken:-1]
        self.taken += len(lines)
        return [int(line) for line in lines]

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


def watch(scratch: Path, pid: int, seconds: int, user: int | None) -> tuple[str, float]:
    """The source's last word, and pipetop's own CPU in percent."""
    done = subprocess.run([scratch / "pipetop", "-b", "--format", "json", "--proc-only", "-p",
                           str(pid), "-n", str(seconds)], capture_output=True, check=True,
                          user=user, group=user)
    frames = [json.loads(line) for line in done.stdout.splitlines()]
    return (next(row["detail"] for row in frames[-1]["sources"] if row["name"] == "threads"),
            statistics.median(frame["system"]["selfCpuPercent"] for frame in frames))


def percent(rounds: list[int]) -> float:
    """Of a core. A round that the host cut into counts for three usual ones at most."""
    most = 3 * statistics.median(rounds)
    return statistics.mean(min(took, most) for took in rounds) * ROUNDS_A_SECOND / 1e7


def measure(scratch: Path, rate: int, user: int | None, filter_ns: float) -> str:
    with contextlib.closing(Target(scratch, "watched", rate, user)) as watched, \
            contextlib.closing(Target(scratch, "control", rate, user)) as control:
        def shares() -> tuple[float, float]:
            return percent(watched.new_rounds()), percent(control.new_rounds())

        time.sleep(UNWATCHED_SECONDS)
        before = shares()
        detail, own = watch(scratch, watched.process.pid, SECONDS, user)
        during = shares()
        time.sleep(UNWATCHED_SECONDS)
        after = shares()
    estimate = re.search(r"about ([\d.]+%)", detail)
    bursts = re.search(r"(\d+)% of the time", detail)
    duty = int(bursts[1]) if bursts else 100 if estimate else 0
    # No two copies cost quite the same, and how far that itself moves is the noise.
    low, high = sorted(during[0] - during[1] * mine / other + filter_ns * rate * duty / 1e9
                       for mine, other in (before, after))
    added = (low + high) / 2
    return (f"  {detail.split(' of ')[0]:<20}{rate:>12,}{duty:>7}%"
            f"{estimate[1] if estimate else '-':>10}{added:>9.2f}%{high - added:>7.2f}%"
            f"{own:>9.2f}%  ({verdict(added, 0.5, 0.2)})")


def bystander_ns(scratch: Path) -> float:
    rate = 4000
    medians: dict[bool, list[float]] = {False: [], True: []}
    with contextlib.closing(Target(scratch, "watched", 0, None)) as watched, \
            contextlib.closing(Target(scratch, "control", rate, None)) as control:
        for is_traced in [False, True] * 4:
            if is_traced:
                watch(scratch, watched.process.pid, 2, None)
            else:
                time.sleep(1.5)
            medians[is_traced].append(statistics.median(control.new_rounds()[-120:-20]))
    added = statistics.median(b - a for a, b in zip(medians[False], medians[True]))
    return added * ROUNDS_A_SECOND / rate


def run(pipetop: Path, scratch: Path) -> Iterator[str]:
    scratch.chmod(0o755)
    shutil.copy(pipetop, scratch / "pipetop")
    build("ping_pong", scratch)
    yield (f"{'Tracing':<22}{'switches/s':>12}{'traced':>8}{'estimate':>10}{'measured':>10}"
           "   noise   pipetop")
    is_root = os.getuid() == 0
    for rate in RATES:
        yield measure(scratch, rate, NOBODY if is_root else None, 0)
    if is_root:
        filter_ns = bystander_ns(scratch)
        yield f"  the filter, for each switch of any thread: {filter_ns:.0f} ns"
        for rate in RATES:
            yield measure(scratch, rate, None, filter_ns)
