"""`pipetop stats` beside `jq length` on a large trace, and alone on one ten times the size."""
import os
import random
import shutil
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

EVENTS = 1_600_000
BLOCK_EVENTS = 40_000  # these are repeated, 100 s apart, which is far quicker than drawing all
THREADS = 4
STAGES = ("capture", "undistort", "detect", "track", "fuse", "plan", "publish")


@dataclass(frozen=True)
class Cost:
    cpu: float  # seconds
    wall: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.cpu:6.2f} s CPU {self.wall:6.2f} s wall {self.peak_mb:6.0f} MB"


def _event(name: str, tid: int, start: int, duration: int, frame: int) -> str:
    return (f'{{"name":"{name}","cat":"pipeline","ph":"X","pid":4120,"tid":{tid},'
            f'"ts":@{start // 1000:08}.{start % 1000:03},"dur":{duration / 1000:.3f},'
            f'"args":{{"frame":{frame}}}}}')


def _frames(count: int) -> Iterator[str]:
    """Children come before their parents, as they do from a program that writes as spans end."""
    draw = random.Random(1).randrange
    clocks = [0] * THREADS
    for frame in range(count):
        thread = frame % THREADS
        start = now = clocks[thread]
        events = []
        for stage in STAGES:
            duration = draw(2_000, 900_000)
            events.append(_event(f"{stage}_{frame % 29}", 4120 + thread, now, duration, frame))
            now += duration + 150
        events.append(_event("frame", 4120 + thread, start, now - start, frame))
        clocks[thread] = now + 1_000
        yield ",\n".join(events)


def generate(path: Path, events: int = EVENTS) -> None:
    """Writes the same trace every time, in whole blocks, at about 125 bytes an event."""
    block = ",\n".join(_frames(BLOCK_EVENTS // (len(STAGES) + 1))).encode()
    with path.open("wb") as file:
        for index in range(events // BLOCK_EVENTS):
            file.write(b",\n" if index else b'{"traceEvents":[\n')
            file.write(block.replace(b"@", str(100 + index).encode()))
        file.write(b"\n]}\n")


def measure(*argv: str | Path) -> Cost:
    """Runs a program to its end. Its peak memory reads as no less than this process's."""
    started = time.monotonic()
    process = subprocess.Popen(argv, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, argv)
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - started,
                usage.ru_maxrss * 1024 / 1e6)


def run(pipetop: Path, scratch: Path) -> list[str]:
    """Needs 2 GB in `scratch`, and 2 GB of memory for jq. Returns the lines to print."""
    path = scratch / "benchmark-trace.json"
    try:
        generate(path)
        lines = [f"A trace of {EVENTS:,} events, {path.stat().st_size / 1e6:.0f} MB"]
        ours = measure(pipetop, "stats", path)
        lines.append(f"  pipetop stats            {ours}  (must: 100 MB)")
        lines.append(f"  pipetop stats --by path  {measure(pipetop, 'stats', path, '--by=path')}")
        if shutil.which("jq"):
            jq = measure("jq", "length", path)
            lines.append(f"  jq length                {jq}")
            lines.append(f"  stats is {jq.cpu / ours.cpu:.1f} times as fast by CPU and "
                         f"{jq.wall / ours.wall:.1f} by the clock (must: 5; goal: 10)")
        else:
            lines.append("  jq is not installed, so there is no ratio")
        generate(path, 10 * EVENTS)
        large = measure(pipetop, "stats", path)
        lines.append(f"  stats, ten times as much {large}")
        lines.append(f"  which is {large.cpu / ours.cpu:.1f} times the CPU and "
                     f"{large.peak_mb / ours.peak_mb:.1f} times the memory (must: linear)")
        return lines
    finally:
        path.unlink(missing_ok=True)
