"""A made-up route of 10 and of 60 minutes through `check` and `why`."""
import os
import subprocess
import sys
from pathlib import Path
from typing import Iterator

DRIVE = Path(__file__).resolve().parents[2] / "tests" / "system" / "drive.py"


def cost(*argv: str | Path) -> str:
    process = subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"bench: {argv[1]} ended with status {process.returncode}")
    return f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU and {usage.ru_maxrss / 976.6:.0f} MB"


def run(pipetop: Path, scratch: Path) -> Iterator[str]:
    budget = scratch / "budget"
    budget.write_text("modelV2.published.rateHz > 19\n")
    for minutes in 10, 60:
        route = scratch / str(minutes)
        subprocess.run([sys.executable, DRIVE, route, str(minutes)], check=True)
        yield (f"A route of {minutes} minutes, 900 messages a second and 400 processes: check "
               f"takes {cost(pipetop, 'check', route, '--budget', budget)}, "
               f"why {cost(pipetop, 'why', route)}")
