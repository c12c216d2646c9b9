"""What following a pipeline of processes adds to the screen.

Watching is the sampler, and all that is read of a watched process, judged and drawn for it.
"""
import contextlib
import os
import signal
import subprocess
from pathlib import Path
from typing import Iterator

from .measure import Argv, costs

SECONDS = 20


@contextlib.contextmanager
def pipeline(stages: int) -> Iterator[int]:
    """Yields the pid of its shell."""
    line = "pv -qL 1m /dev/zero" + " | cat" * (stages - 1)
    with subprocess.Popen(["bash", "-c", line], stdout=subprocess.DEVNULL,
                          start_new_session=True) as shell:
        try:
            yield shell.pid
        finally:
            os.killpg(shell.pid, signal.SIGKILL)


def run(pipetop: Path, scratch: Path) -> Iterator[str]:
    screen: Argv = [pipetop, "--proc-only"]
    yield "Stages   the screen alone   watching adds   tracing adds"
    for stages in 3, 12, 48:
        with pipeline(stages) as shell:
            bare, sampled, traced = (cost.percent for cost in costs(
                {"bare": screen, "sampled": [*screen, "-p", shell, "--cycles", "off"],
                 "traced": [*screen, "-p", shell]}, scratch, SECONDS).values())
        yield f"{stages:6}{bare:18.2f}%{sampled - bare:15.2f}%{traced - sampled:14.2f}%"
