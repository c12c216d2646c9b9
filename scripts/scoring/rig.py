"""Starts a case's programs in a scratch folder, asks pipetop, and ends what it started."""
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

SHARED = Path(__file__).resolve().parents[3] / "shared"
# A checkout with no ../shared has only the samples that `make check` unpacks.
SAMPLES = os.environ.get("PIPETOP_SAMPLES")
DATA = Path(SAMPLES) if SAMPLES else SHARED / "data"
PROGRAMS = Path(__file__).resolve().parent / "programs"
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
NOBODY = 65534
PATIENCE = 60  # seconds


def wait_for(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.02)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    lines = Path("/proc/net/tcp").read_text().splitlines()
    return any(line.split()[1].endswith(f":{port:04X}") and line.split()[3] == "0A"
               for line in lines[1:])


class Rig:
    def __init__(self, pipetop: str, as_user: bool) -> None:
        self.dir = Path(tempfile.mkdtemp(prefix="pipetop-score-"))
        self.user: int | None = None
        self.started: list[subprocess.Popen[bytes]] = []
        self.pipetop = pipetop
        if as_user:
            self.become_nobody()

    def become_nobody(self) -> None:
        self.user = NOBODY  # who may not be able to reach the tree
        self.pipetop = shutil.copy(self.pipetop, self.dir / "pipetop").as_posix()
        self.dir.chmod(0o777)

    def options(self, as_root: bool = False) -> dict[str, Any]:
        user = None if as_root else self.user
        return {"cwd": self.dir, "user": user, "group": user, "stdin": subprocess.DEVNULL}

    def program(self, name: str) -> str:
        """The command that runs one of programs/ with Debian's Python."""
        return f"/usr/bin/python3 {shutil.copy(PROGRAMS / name, self.dir)}"

    def start(self, command: str, as_root: bool = False,
              read: bool = False) -> subprocess.Popen[bytes]:
        """Runs a line of shell in a process group of its own."""
        self.started.append(subprocess.Popen(
            ["bash", "-c", command], start_new_session=True, stderr=subprocess.DEVNULL,
            stdout=subprocess.PIPE if read else subprocess.DEVNULL, **self.options(as_root)))
        return self.started[-1]

    def serve(self, command: str, port: int) -> subprocess.Popen[bytes]:
        server = self.start(command, as_root=True)
        wait_for(lambda: is_listening(port), f"a server at port {port}")
        return server

    def planted(self, name: str, faulty: bool, seconds: float = 15) -> int:
        """Starts one of ../shared/cases, and returns its victim's pid."""
        case = self.start(f"STAGE_UID={self.user or 0} exec python3 -B {SHARED}/cases/{name}.py "
                          f"{'faulty' if faulty else 'healthy'} {seconds}", as_root=True, read=True)
        assert case.stdout
        return int(case.stdout.readline())

    def why(self, *arguments: object) -> dict[str, Any]:
        command = [self.pipetop, "why", "--format", "json", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, check=True, **self.options())
        return dict(json.loads(done.stdout))

    def close(self) -> None:
        for number in (signal.SIGTERM, signal.SIGKILL):
            for process in self.started:
                try:
                    os.killpg(process.pid, number)
                    process.wait(timeout=3)
                except (ProcessLookupError, subprocess.TimeoutExpired):
                    pass
        shutil.rmtree(self.dir)
