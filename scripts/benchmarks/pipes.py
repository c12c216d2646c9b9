"""What following a pipeline of processes adds to the screen."""
import os
import signal
import subprocess
from pathlib import Path
from typing import Iterator

from .measure import costs

SECONDS = 30


def run(pipetop: Path, scratch: Path) -> Iterator[str]:
    screen: list[object] = [pipetop, "--proc-only"]
    bare = costs({"bare": screen}, scratch, SECONDS)["bare"].percent
    yield f"The screen with nothing to follow: {bare:.2f}% of a core"
    for stages in 3, 12, 48:
        line = "pv -qL 1m /dev/zero" + " | cat" * (stages - 1)
        shell = subprocess.Popen(["bash", "-c", line], stdout=subprocess.DEVNULL,
                                 start_new_session=True)
        try:
            watched = costs({"watched": [*screen, "-p", shell.pid]}, scratch, SECONDS)["watched"]
        finally:
            os.killpg(shell.pid, signal.SIGKILL)
            shell.wait()
        yield f"Watching {stages} processes in a pipeline adds {watched.percent - bare:.2f}%"
