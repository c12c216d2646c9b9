"""Runs a command in a new v1 cgroup beneath its own, prints its pid, and removes the cgroup."""
import argparse
import os
import signal
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

LIFETIME = 20  # seconds
ENDINGS = {signal.SIGTERM, signal.SIGINT, signal.SIGHUP}


def own_cgroup(controller: str) -> Path:
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if controller in controllers.split(","):
            return Path(f"/sys/fs/cgroup/{controller}{path}")
    raise SystemExit(f"no v1 {controller} controller")


def make(group: Path, undo: ExitStack) -> Path:
    group.mkdir()
    undo.callback(group.rmdir)
    return group


def is_ended_within(seconds: float) -> bool:
    return signal.sigtimedwait(ENDINGS, seconds) is not None


def end(child: subprocess.Popen[bytes]) -> None:
    try:
        child.wait(timeout=0.3)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()


def supervise(child: subprocess.Popen[bytes], group: Path, freeze: float) -> None:
    deadline = time.monotonic() + LIFETIME
    while time.monotonic() < deadline and not is_ended_within(0.7):
        child.poll()
        if freeze:
            try:
                (group / "freezer.state").write_text("FROZEN")
                time.sleep(freeze)
            finally:
                (group / "freezer.state").write_text("THAWED")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("controller")
    parser.add_argument("--set", action="append", default=[], metavar="FILE=VALUE")
    parser.add_argument("--nested", action="store_true", help="run one level below the limits")
    parser.add_argument("--freeze", type=float, default=0, help="now and then, for these seconds")
    parser.add_argument("--run", required=True, help="a line of shell")
    options = parser.parse_args()
    signal.pthread_sigmask(signal.SIG_BLOCK, ENDINGS)
    with ExitStack() as undo:
        group = make(own_cgroup(options.controller) / f"site-{os.getpid()}.slice", undo)
        for setting in options.set:
            name, value = setting.split("=")
            (group / name).write_text(value)
        if options.nested:
            group = make(group / "app.service", undo)

        def enter() -> None:
            (group / "cgroup.procs").write_text("0")
            signal.pthread_sigmask(signal.SIG_UNBLOCK, ENDINGS)

        child = subprocess.Popen(["sh", "-c", f"exec {options.run}"], preexec_fn=enter,
                                 stdout=subprocess.DEVNULL)
        undo.callback(end, child)
        print(child.pid, flush=True)
        supervise(child, group, options.freeze)


main()
