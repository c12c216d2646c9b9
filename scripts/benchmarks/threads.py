"""What tracing costs the traced, beside pipetop's estimate of that. Run it as root for both levels.

Two copies of one program run side by side on one core, and only one is watched. The other pays
for the tracepoints' filter too, so that is measured apart, in turns with and without pipetop.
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

NOBODY = 65534
SECONDS = 20  # two whole slots of the allowance
ROUNDS_A_SECOND = 100


class Target:
    def __init__(self, scratch: Path, name: str, rate: int, user: int | None) -> None:
        self.log = scratch / name
        with self.log.open("w") as log:
            self.process = subprocess.Popen([scratch / "ping_pong", str(rate)], stdout=log,
                                            user=user, group=user)

    def rounds(self) -> list[int]:
        return [int(line) for line in self.log.read_text().split("\n")[:-1]]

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
    """Of a core. The dearest rounds are those that something else cut into."""
    return statistics.mean(sorted(rounds)[:len(rounds) * 98 // 100]) * ROUNDS_A_SECOND / 1e7


def measure(scratch: Path, rate: int, user: int | None) -> str:
    with contextlib.closing(Target(scratch, "watched", rate, user)) as watched, \
            contextlib.closing(Target(scratch, "control", rate, user)) as control:
        detail, own = watch(scratch, watched.process.pid, SECONDS, user)
        added = percent(watched.rounds()) - percent(control.rounds())
    estimate = re.search(r"about ([\d.]+%)", detail)
    duty = re.search(r"(\d+%) of the time", detail)
    return (f"  {detail.split(' of ')[0]:<20}{rate:>12,}"
            f"{duty[1] if duty else '100%' if estimate else '-':>8}"
            f"{estimate[1] if estimate else '-':>10}{added:>9.2f}%{own:>9.2f}%")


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
            medians[is_traced].append(statistics.median(control.rounds()[-120:-20]))
    added = statistics.median(medians[True]) - statistics.median(medians[False])
    return added * ROUNDS_A_SECOND / rate


def run(pipetop: Path, scratch: Path) -> Iterator[str]:
    scratch.chmod(0o755)
    shutil.copy(pipetop, scratch / "pipetop")
    subprocess.run(["cc", "-O2", "-D_GNU_SOURCE", "-pthread", "-o", scratch / "ping_pong",
                    Path(__file__).with_name("ping_pong.c")], check=True)
    yield (f"{'Tracing':<22}{'switches/s':>12}{'traced':>8}{'estimate':>10}{'measured':>10}"
           "   pipetop")
    for user in [NOBODY, None] if os.getuid() == 0 else [None]:
        for rate in (1000, 10000):
            yield measure(scratch, rate, user)
    if os.getuid() == 0:
        yield f"  the filter, for each switch of any other thread: {bystander_ns(scratch):.0f} ns"
