"""Runs programs on a pseudo-terminal, and measures what they cost."""
import contextlib
import fcntl
import os
import select
import struct
import subprocess
import termios
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Mapping, Sequence

Argv = Sequence[object]
# A pipe that a load inherited would make it part of the benchmark's own pipeline.
UNCONNECTED = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in range(3)]


def cpu_seconds(pid: int) -> float:
    """From the process's CPU-time clock, which covers all of its threads."""
    return time.clock_gettime(~pid << 3 | 2)


def status_mb(pid: int, key: str) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(key + ":")) * 1024 / 1e6


@dataclass
class Cost:
    cpu_ms: float  # a second
    peak_mb: float
    anonymous_mb: float
    output_bytes: float  # a second

    @property
    def percent(self) -> float:
        return self.cpu_ms / 10


class Terminal:
    """A program on a terminal of 120x40 that takes its output as fast as it comes."""

    def __init__(self, argv: Argv, home: Path):
        self.fd, far = os.openpty()
        fcntl.ioctl(far, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        # An empty ATOPACCT keeps atop from turning on process accounting.
        env = {"PATH": os.environ["PATH"], "HOME": str(home), "TERM": "xterm-256color",
               "LANG": "C.UTF-8", "ATOPACCT": ""}
        self.process = subprocess.Popen(
            [str(word) for word in argv], stdin=far, stdout=far, stderr=far, env=env, cwd=home,
            start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        self.started = time.perf_counter()
        self.received = 0
        os.close(far)

    def read(self, timeout: float) -> bytes:
        if not select.select([self.fd], [], [], timeout)[0]:
            return b""
        data = os.read(self.fd, 1 << 16)
        self.received += len(data)
        return data

    def wait_for(self, text: bytes) -> float:
        """Returns the time at which it came."""
        seen = b""
        while text not in seen:
            more = self.read(30)
            if not more:
                raise TimeoutError(f"{text!r} never came")
            seen += more
        return time.perf_counter()

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.fd)


def drain(terminals: Sequence[Terminal], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    by_fd = {terminal.fd: terminal for terminal in terminals}
    while (left := deadline - time.monotonic()) > 0:
        for fd in select.select(list(by_fd), [], [], left)[0]:
            by_fd[fd].read(0)


def costs(programs: Mapping[str, Argv], home: Path, seconds: float,
          warm_up: float = 4.5) -> dict[str, Cost]:
    """Runs them side by side. The half second keeps both readings between two frames."""
    with contextlib.ExitStack() as stack:
        terminals = [stack.enter_context(contextlib.closing(Terminal(argv, home)))
                     for argv in programs.values()]
        drain(terminals, warm_up)
        before = [(cpu_seconds(t.process.pid), t.received) for t in terminals]
        drain(terminals, seconds)
        found = {name: Cost((cpu_seconds(t.process.pid) - cpu) * 1000 / seconds,
                            status_mb(t.process.pid, "VmHWM"), status_mb(t.process.pid, "RssAnon"),
                            (t.received - received) / seconds)
                 for name, t, (cpu, received) in zip(programs, terminals, before)}
    return found


@contextlib.contextmanager
def running(argv: Argv, count: int = 1) -> Iterator[list[int]]:
    """That many copies of a program, for as long as the block lasts. Yields their pids."""
    pids: list[int] = []
    try:
        for _ in range(count):
            pids.append(os.posix_spawnp(str(argv[0]), [str(word) for word in argv], os.environ,
                                        file_actions=UNCONNECTED))
        yield pids
    finally:
        for pid in pids:
            os.kill(pid, 9)
        for pid in pids:
            os.waitpid(pid, 0)


def build(name: str, scratch: Path) -> Path:
    """One of the C programs in this folder."""
    subprocess.run(["cc", "-O2", "-D_GNU_SOURCE", "-pthread", "-o", scratch / name,
                    Path(__file__).with_name(f"{name}.c")], check=True)
    return scratch / name


def verdict(value: float, must: float, goal: float) -> str:
    return "goal met" if value <= goal else "must met" if value <= must else "MISSED"
