"""usage: python3 -m benchmarks PIPETOP [NAME...]"""
import sys
import tempfile
from pathlib import Path
from typing import Callable, Iterable

from . import bus, kotekan, logs, metrics, pipes, processes, profilers, routes, threads, traces

BENCHMARKS: dict[str, Callable[[Path, Path], Iterable[str]]] = {
    "idle": processes.run_idle, "crowd": processes.run_crowd, "waking": processes.run_waking,
    "watched": processes.run_watched, "pipes": pipes.run, "threads": threads.run,
    "bus": bus.run, "kotekan": kotekan.run, "fleet": kotekan.run_fleet, "logs": logs.run,
    "routes": routes.run, "traces": traces.run, "profilers": profilers.run, "metrics": metrics.run,
}


def main(pipetop: str, *names: str) -> None:
    if unknown := set(names) - BENCHMARKS.keys():
        sys.exit(f"bench: there is no benchmark {unknown.pop()}; there are {', '.join(BENCHMARKS)}")
    for name in names or BENCHMARKS:
        with tempfile.TemporaryDirectory(prefix="pipetop-bench-") as scratch:
            for line in BENCHMARKS[name](Path(pipetop), Path(scratch)):
                print(line, flush=True)


main(*sys.argv[1:])
