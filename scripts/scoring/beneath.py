"""Causes beneath the program: limits, containers, stops, rivals and sockets."""
import json
import time
from collections.abc import Callable
from dataclasses import replace

from .case import Case, Cause, Report
from .rig import SHARED, Rig

SECONDS = 5
Asker = Callable[[Rig, int], Report]


def with_twin(name: str, cause: Cause, run: Callable[[Rig, bool], Report]) -> list[Case]:
    return [Case(name, lambda rig: run(rig, True), cause),
            Case(f"{name}-twin", lambda rig: run(rig, False), None)]


def as_root(cases: list[Case]) -> list[Case]:
    """The kernel does not show this cause to the process's owner."""
    return [replace(case, needs_root=True) for case in cases]


def planted(name: str, cause: Cause, seconds: float = SECONDS) -> list[Case]:
    """One of ../shared/cases."""
    return with_twin(name, cause, lambda rig, faulty: rig.why(
        "--proc-only", "-p", rig.planted(name, faulty), "--duration", seconds))


def from_outside(rig: Rig, pid: int) -> Report:
    return rig.why("--proc-only", "-p", pid, "--duration", SECONDS)


def from_inside(rig: Rig, pid: int) -> Report:
    """In the victim's namespaces of pids and mounts, where it has pid 1."""
    asker = rig.start(f"nsenter -t {pid} -p -m -S {rig.user or 0} {rig.pipetop} why --proc-only "
                      f"--format json -p 1 --duration {SECONDS}", as_root=True, read=True)
    return dict(json.loads(asker.communicate()[0]))


def staged(name: str, cause: Cause, warm_up: float = 0.3, ask: Asker = from_outside) -> list[Case]:
    """A scene of programs/cramped.py."""
    def run(rig: Rig, faulty: bool) -> Report:
        scene = rig.start(f"exec {rig.program('cramped.py')} {name} "
                          f"{'faulty' if faulty else 'healthy'} {rig.user or 0}",
                          as_root=True, read=True)
        assert scene.stdout
        pid = int(scene.stdout.readline())
        time.sleep(warm_up)
        return ask(rig, pid)
    return with_twin(name, cause, run)


def reader_slots(rig: Rig, faulty: bool) -> Report:
    case = rig.start(f"STAGE_UID={rig.user or 0} exec python3 -B {SHARED}/cases/reader_slots.py "
                     f"{'faulty' if faulty else 'healthy'}", as_root=True, read=True)
    assert case.stdout
    pid, options = int(case.stdout.readline()), case.stdout.readline().decode().split()
    return rig.why("-p", pid, *options, "--duration", 8)


def explains(kind: str) -> Callable[[Report], bool]:
    return lambda report: any(finding["kind"] == kind and finding["cause"]
                              for finding in report["findings"])


CASES = [
    *planted("cpu_quota", Cause("detector", "throttled", r"20 ms in every 100.*% of periods")),
    *staged("parent_quota", Cause("tracker", "throttled", r"scene-\d+ \(25 ms")),
    *staged("real_time_budget", Cause("servo", "throttled", "real-time budget of cgroup")),
    *planted("oom_kill", Cause("decoder", "limit", "OOM killer.*48 MiB", explains("process-down")),
             seconds=7),
    *staged("eviction", Cause("inference", "limit", r"evicted.*32 MiB"), warm_up=1.5),
    *staged("tasks", Cause("gateway", "limit", "run out of tasks.*50 of 50")),
    *planted("fd_leak", Cause("restreamer", "limit", "descriptors: 25[56] of 256"), seconds=7),
    *staged("shared_memory", Cause("loader", "limit", "SIGBUS.*/dev/shm is full at 16 MiB")),
    *staged("full_disk", Cause("recorder", "limit", "run out of space in .*/out")),
    *staged("inodes", Cause("snapshots", "limit", "run out of inodes in .*/out")),
    *with_twin("reader_slots", Cause("roadCameraState", "slots", "evicted", explains("dropping")),
               reader_slots),
    *staged("crash", Cause("decoder", "process-down", "SIGSEGV")),
    *staged("child_crash", Cause("worker", "process-down", "SIGABRT")),
    *staged("stop_bursts", Cause("player", "blocked", "stopped .* in bursts, by a signal")),
    *staged("debugger", Cause("planner", "blocked", "stopped by a debugger.*gdb")),
    *staged("freezer", Cause("mapper", "blocked", "stopped .*by the freezer")),
    *planted("short_lived", Cause("mixer", "cpu-contention", r"children of prober.*[5-8]\d% CPU")),
    *staged("crowd", Cause("encoder", "cpu-contention", "6 busy threads for 1 core")),
    *staged("unseen_rival", Cause("mixer", "cpu-contention", "something that I cannot see"),
            ask=from_inside),
    *staged("slow_reader", Cause("viewer", "bottleneck"), warm_up=1),
    *as_root(staged("slow_reader_inside", Cause("viewer", "bottleneck"), warm_up=1)),
    *staged("retransmissions", Cause("camera", "packet-drops", "retransmitted")),
    *staged("nagle", Cause("teleop", "blocked", "Nagle")),
    *staged("udp_inside", Cause("lidar", "packet-drops", "UDP datagrams")),
]
