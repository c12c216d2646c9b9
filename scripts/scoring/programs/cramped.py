"""usage: cramped.py SCENE faulty|healthy UID

Stages one cause beneath a program, prints the victim's pid, and tidies up on SIGTERM. It starts as
root if the scene needs a cgroup or a namespace; the scene's processes then become UID.
"""
import contextlib
import ctypes
import mmap
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

FAULTY = sys.argv[2] == "faulty"
UID = int(sys.argv[3])
MIB = 1 << 20
LIFE = 60  # seconds, in case nobody ends it
libc = ctypes.CDLL(None, use_errno=True)
cleanup = contextlib.ExitStack()
Step = Callable[[], object]
SCENES: dict[str, Callable[[], int]] = {}


def scene(stage: Callable[[], int]) -> Callable[[], int]:
    SCENES[stage.__name__] = stage
    return stage


def burn(seconds: float) -> None:
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass


def paced(period: float, step: Step) -> None:
    due = time.monotonic()
    while True:
        time.sleep(max(0, due - time.monotonic()))
        with contextlib.suppress(OSError, RuntimeError):
            step()
        due += period * (1 + int((time.monotonic() - due) / period))


def end(pid: int) -> None:
    with contextlib.suppress(ChildProcessError):
        if os.waitpid(pid, os.WNOHANG)[0] == 0:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def spawn(name: str, body: Step, as_root: Sequence[Step] = ()) -> int:
    if pid := os.fork():
        cleanup.callback(end, pid)
        return pid
    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.alarm(LIFE)
        Path("/proc/self/comm").write_text(name)
        for step in as_root:
            step()
        if UID:
            os.setgid(UID)
            os.setuid(UID)
            libc.prctl(4, 1, 0, 0, 0)  # dumpable again, so that its owner may look at it
        body()
    finally:
        os._exit(0)


def cgroup(controller: str, settings: dict[str, int], parent: Path | None = None) -> Path:
    """A new group of version 1, below this process's own."""
    own = next(line.split(":", 2)[2] for line in Path("/proc/self/cgroup").read_text().split()
               if controller in line.split(":")[1].split(","))
    path = (parent or Path(f"/sys/fs/cgroup/{controller}{own}")) / f"scene-{os.getpid()}"
    path.mkdir()
    cleanup.callback(path.rmdir)
    for key, value in settings.items():
        (path / key).write_text(str(value))
    return path


def join(group: Path) -> Step:
    return lambda: (group / "cgroup.procs").write_text(str(os.getpid()))


def loop(work: float = 0.002, period: float = 0.02) -> Step:
    return lambda: paced(period, lambda: burn(work))


@scene
def parent_quota() -> int:
    """A neighbour in the pod spends the quota that both share."""
    pod = cgroup("cpu", {"cpu.shares": 65536, "cpu.cfs_quota_us": 25000 if FAULTY else 150000})
    spawn("sidecar", loop(0.015, 0.05), [join(pod)])
    return spawn("tracker", loop(), [join(cgroup("cpu", {}, pod))])


@scene
def real_time_budget() -> int:
    group = cgroup("cpu", {"cpu.rt_runtime_us": 200000})
    return spawn("servo", loop(0.004 if FAULTY else 0.001, 0.01), [
        join(group), lambda: os.sched_setaffinity(0, [max(os.sched_getaffinity(0))]),
        lambda: os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(10))])


@scene
def eviction() -> int:
    """The model's weights do not fit in the container."""
    def infer() -> None:
        with open("weights", "w+b") as file:
            for _ in range(48):
                file.write(bytes(MIB))
                os.fsync(file.fileno())
            weights = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        paced(0.05, lambda: weights[::65536])
    limit = (32 if FAULTY else 128) * MIB
    return spawn("inference", infer, [join(cgroup("memory", {"memory.limit_in_bytes": limit}))])


@scene
def tasks() -> int:
    """Each request starts a thread, which never ends."""
    def serve() -> None:
        threading.Thread(target=time.sleep, args=[LIFE if FAULTY else 0.01]).start()
    return spawn("gateway", lambda: paced(0.05, serve), [join(cgroup("pids", {"pids.max": 50}))])


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with cleanup:
        print(SCENES[sys.argv[1]](), flush=True)
        deadline = time.monotonic() + LIFE
        while time.monotonic() < deadline:
            time.sleep(0.05)
            with contextlib.suppress(ChildProcessError):
                os.waitpid(-1, os.WNOHANG)


main()
