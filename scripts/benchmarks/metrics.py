"""The screen on a large --metrics endpoint: how long a key waits, and what reading it costs."""
import contextlib
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from .measure import Terminal, cpu_seconds, drain, status_mb
from .processes import key_ms

WARM_UP, SECONDS = 12, 30


def reply(series: int) -> str:
    """Half gauges, a quarter counters, and a quarter histograms of ten series each."""
    def labels(index: int) -> str:
        return f'stage="s{index % 100}",shard="{index}"'
    lines = [f"app_depth{{{labels(i)}}} {i}" for i in range(series // 2)]
    lines += [f"app_frames_total{{{labels(i)}}} {i}" for i in range(series // 4)]
    for i in range(series // 40):
        lines += [f'app_work_seconds_bucket{{{labels(i)},le="{le}"}} 1'
                  for le in [*range(1, 8), "+Inf"]]
        lines += [f"app_work_seconds_{part}{{{labels(i)}}} 1" for part in ("sum", "count")]
    return "\n".join(lines) + "\n"


def measure(pipetop: Path, scratch: Path, port: str, series: int) -> str:
    (scratch / "metrics").write_text(reply(series))
    argv = [pipetop, "--metrics", f"127.0.0.1:{port}"]
    with contextlib.closing(Terminal(argv, scratch)) as screen:
        pid, waits = screen.process.pid, []
        drain([screen], WARM_UP)
        cpu = cpu_seconds(pid)
        drain([screen], SECONDS)
        share = (cpu_seconds(pid) - cpu) / SECONDS
        end = time.monotonic() + SECONDS / 2
        while time.monotonic() < end:
            waits += [key_ms(screen, key) for key in (b"M", b"P")]
        waits.sort()
        return (f"{series:>7,} series: {share:.1%} of a core (must: 5%), "
                f"{status_mb(pid, 'VmHWM'):.0f} MB; of {len(waits)} keys the median took "
                f"{waits[len(waits) // 2]:.1f} ms and the slowest {waits[-1]:.1f} (must: 30)")


def run(pipetop: Path, scratch: Path) -> Iterator[str]:
    with subprocess.Popen([sys.executable, "-u", "-m", "http.server", "-b", "127.0.0.1", "0"],
                          cwd=scratch, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          text=True) as server:
        assert server.stdout
        port = server.stdout.readline().split()[5]
        try:
            for series in 5_000, 50_000, 199_000:
                yield measure(pipetop, scratch, port, series)
        finally:
            server.kill()
