"""The screen on a large --metrics endpoint: how long a key waits, and what reading it costs."""
import contextlib
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from .measure import Terminal, cpu_seconds, drain, status_mb
from .processes import key_ms

WARM_UP, SECONDS = 12, 30
DOWN, UP, PAGE, END, HOME = b"\x1bOB", b"\x1bOA", b"\x1b[6~", b"\x1bOF", b"\x1bOH"
ENTER, ERASE, CLEAR = b"\r", b"\x7f", b"\x15"


def keys(text: str) -> list[bytes]:
    return [letter.encode() for letter in text]


def filtering(text: str) -> list[bytes]:
    """Typed, deleted and typed again."""
    return [b"/", *keys(text), *[ERASE] * len(text), *keys(text), ENTER]


# A key is timed by its answer, so each of these changes the screen.
SCROLLING = [DOWN, DOWN, PAGE, PAGE, END, UP, HOME]
SORTING = keys(">" * 9 + "I" + "<" * 9 + "Io")
# Each starts where the one before it ends.
TASKS = {
    "sorting processes": keys("MP" * 20),
    "a filter that none match": [*filtering("shardx"), b"/", CLEAR, ENTER],
    "a filter that all match": [*filtering("shard"), *SCROLLING],
    "every order of those": [*SORTING, *keys(">>"), *SCROLLING],
    "zoom and Tab": keys("ff\t3"),
    "pause and rewind": keys("z" + "," * 12 + "[]z"),
    "the Latency pane": [b"4", *filtering("work"), *SCROLLING, *SORTING, b"3"],
    "a stage's detail": [ENTER, *SCROLLING, *filtering("shard"), *SORTING, b">", *SCROLLING],
}
# The CPU is read after these: at rest, and in the two costliest listings, which are by name.
READ_AFTER = ("sorting processes", "every order of those", "a stage's detail")


def reply(series: int, stages: int) -> str:
    """Half gauges, a quarter counters, and a quarter histograms of ten series each."""
    def labels(index: int) -> str:
        return f'stage="s{index % stages}",shard="{index}"'
    lines = [f"app_depth{{{labels(i)}}} {i}" for i in range(series // 2)]
    lines += [f"app_frames_total{{{labels(i)}}} {i}" for i in range(series // 4)]
    for i in range(series // 40):
        lines += [f'app_work_seconds_bucket{{{labels(i)},le="{le}"}} 1'
                  for le in [*range(1, 8), "+Inf"]]
        lines += [f"app_work_seconds_{part}{{{labels(i)}}} 1" for part in ("sum", "count")]
    return "\n".join(lines) + "\n"


def share_of_core(screen: Terminal) -> float:
    cpu = cpu_seconds(screen.process.pid)
    drain([screen], SECONDS)
    return (cpu_seconds(screen.process.pid) - cpu) / SECONDS


def measure(pipetop: Path, scratch: Path, port: str, series: int, stages: int) -> Iterator[str]:
    (scratch / "metrics").write_text(reply(series, stages))
    argv = [pipetop, "--metrics", f"127.0.0.1:{port}"]
    yield f"{series:,} series, {series // stages:,} a stage (must: 30 ms a key, 5% of a core)"
    with contextlib.closing(Terminal(argv, scratch)) as screen:
        drain([screen], WARM_UP)
        for task, presses in TASKS.items():
            waits = sorted(key_ms(screen, key) for key in presses)
            cost = f"; then {share_of_core(screen):.1%} of a core" if task in READ_AFTER else ""
            yield (f"  {task}: of {len(waits)} keys the median took {waits[len(waits) // 2]:.1f} "
                   f"ms and the slowest {waits[-1]:.1f}{cost}")
        yield f"  peak RSS {status_mb(screen.process.pid, 'VmHWM'):.0f} MB"


def run(pipetop: Path, scratch: Path) -> Iterator[str]:
    with subprocess.Popen([sys.executable, "-u", "-m", "http.server", "-b", "127.0.0.1", "0"],
                          cwd=scratch, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          text=True) as server:
        assert server.stdout
        port = server.stdout.readline().split()[5]
        try:
            for series, stages in (5_000, 10), (199_000, 100), (199_000, 1):
                yield from measure(pipetop, scratch, port, series, stages)
        finally:
            server.kill()
