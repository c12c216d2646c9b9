"""A parent reads a child's results. Faulty: nobody reads the child's stderr, which fills."""
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import IO


def convert() -> None:
    Path("/proc/self/comm").write_text("converter")
    while True:
        time.sleep(0.025)
        print("debug: ".ljust(450, "."), file=sys.stderr, flush=True)
        print(time.monotonic(), flush=True)


def drain(log: IO[bytes]) -> None:
    for _ in log:
        pass


def supervise(faulty: bool) -> None:
    Path("/proc/self/comm").write_text("job-runner")
    child = subprocess.Popen([sys.executable, __file__, "child"],
                             stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert child.stdout and child.stderr
    if not faulty:
        threading.Thread(target=drain, args=(child.stderr,)).start()
    for line in child.stdout:
        print("page", round((time.monotonic() - float(line)) * 1000), flush=True)


if sys.argv[1] == "child":
    convert()
else:
    supervise(sys.argv[1] == "faulty")
