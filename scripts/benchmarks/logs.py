"""A frame log of 1 GB on the screen: the first frame, the index, and seeking."""
import contextlib
import json
import random
import statistics
import subprocess
import time
from datetime import datetime, timezone
from pathlib import Path
from typing import Iterator

from .load import demo
from .measure import Terminal, cpu_seconds, drain, status_mb
from .processes import key_ms

SIZE = 10**9


def write_log(pipetop: Path, path: Path) -> int:
    """A real frame of the demo, again and again, a second apart. Returns how many."""
    with demo(pipetop, "--steady") as found:
        line = subprocess.check_output([pipetop, "--bus", found["folder"], "--url", found["url"],
                                        "--format", "json", "-n", "3"], text=True).splitlines()[-1]
    frame = json.loads(line)
    rest = line[line.index(',"host":'):]
    count = SIZE // len(line) + 1
    with open(path, "w") as log:
        for second in range(count):
            wall = datetime.fromtimestamp(1.8e9 + second, timezone.utc).isoformat()
            log.write(f'{{"schemaVersion":1,"kind":"{frame["kind"]}","time":"{wall}",'
                      f'"monotonic":{second}{rest}\n')
    return count


def wait_until_idle(terminal: Terminal) -> float:
    before = -1.0
    while (now := cpu_seconds(terminal.process.pid)) - before > 0.002:
        before = now
        drain([terminal], 0.1)
    return time.perf_counter() - 0.1


def run(pipetop: Path, scratch: Path) -> Iterator[str]:
    path = scratch / "big.jsonl"
    count = write_log(pipetop, path)
    with contextlib.closing(Terminal([pipetop, "view", path], scratch)) as terminal:
        first = terminal.wait_for(b"carControl") - terminal.started
        indexed = wait_until_idle(terminal) - terminal.started
        places = random.Random(1).sample(range(count), 20)
        seeks = [key_ms(terminal, b"@%d\r" % second) for second in places]
        peak = status_mb(terminal.process.pid, "VmHWM")
    yield (f"A log of 1 GB, {count} frames: first frame in {first * 1000:.0f} ms, indexed in "
           f"{indexed:.1f} s, peak {peak:.0f} MB")
    yield f"  a seek: median {statistics.median(seeks):.0f} ms, worst {max(seeks):.0f} ms"
