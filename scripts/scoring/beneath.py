"""Causes beneath the program: limits, containers, stops, rivals and sockets."""
import time

from .case import Case, Cause, Report
from .rig import Rig


def twins(name: str) -> list[tuple[str, bool]]:
    return [(name, True), (f"{name}-twin", False)]


def planted(name: str, cause: Cause, seconds: float = 5, needs_root: bool = False) -> list[Case]:
    """One of ../shared/cases, and its twin."""
    def case(title: str, faulty: bool) -> Case:
        return Case(title, lambda rig: rig.why("--proc-only", "-p", rig.planted(name, faulty),
                                               "--duration", seconds),
                    cause if faulty else None, needs_root=needs_root)
    return [case(*twin) for twin in twins(name)]


def staged(name: str, cause: Cause, seconds: float = 5, needs_root: bool = False,
           warm_up: float = 0.3) -> list[Case]:
    """A scene of programs/cramped.py, and its twin."""
    def case(title: str, faulty: bool) -> Case:
        def run(rig: Rig) -> Report:
            scene = rig.start(f"exec {rig.program('cramped.py')} {name} "
                              f"{'faulty' if faulty else 'healthy'} {rig.user or 0}",
                              as_root=True, read=True)
            assert scene.stdout
            pid = int(scene.stdout.readline())
            time.sleep(warm_up)
            return rig.why("--proc-only", "-p", pid, "--duration", seconds)
        return Case(title, run, cause if faulty else None, needs_root=needs_root)
    return [case(*twin) for twin in twins(name)]


CASES = [
    *planted("cpu_quota", Cause("detector", "throttled", r"20 ms in every 100.*% of periods")),
    *staged("parent_quota", Cause("tracker", "throttled", r"scene-\d+ \(25 ms")),
    *staged("real_time_budget", Cause("servo", "throttled", "real-time budget of cgroup")),
    *planted("oom_kill", Cause("decoder", "limit", "OOM killer.*48 MiB"), seconds=8),
    *staged("eviction", Cause("inference", "limit", r"evicted.*32 MiB"), warm_up=1.5),
    *staged("tasks", Cause("gateway", "limit", "run out of tasks.*50 of 50")),
    *planted("short_lived", Cause("mixer", "cpu-contention", r"children of prober.*[5-8]\d% CPU")),
]
