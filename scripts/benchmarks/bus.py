"""The bus at about 680 messages a second: the demo's 464, with hops, and 220 from here."""
import contextlib
import json
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator

from .load import Queue, demo, forked, ticks, wake_often
from .measure import Argv, build, costs, running, verdict

EXTRA = {"can": 4, "carOutput": 125, "radarState": 12}
IDLE_QUEUES = 55  # a car has about 70 in all


def open_queues(folder: Path) -> list[Queue]:
    return [Queue(folder / f"msgq_{name}", tag) for name, tag in EXTRA.items()]


def publish(queues: list[Queue], seconds: float) -> list[int]:
    """Returns how long each send to the first queue took, in nanoseconds."""
    times = []
    for count in ticks(100):
        start = time.perf_counter_ns()
        queues[0].send()
        times.append(time.perf_counter_ns() - start)
        queues[1].send()
        if count % 5 == 0:
            queues[2].send()
        if count >= seconds * 100:
            break
    return times


def publish_for_ever(folder: Path) -> None:
    queues = open_queues(folder)
    while True:
        publish(queues, 3600)


def cost_line(title: str, argv: Argv, scratch: Path, must: float, goal: float) -> str:
    cost, alone, least = costs({"pipetop": argv, "alone": [argv[0], "--proc-only"],
                                "floor": [build("floor", scratch), 10]}, scratch, 30, 11.5).values()
    return (f"{title}: {cost.percent:.2f}% of a core ({verdict(cost.percent, must, goal)}), "
            f"peak {cost.peak_mb:.1f} MB\n  beside it: --proc-only {alone.percent:.2f}%; "
            f"only waking ten times a second {least.percent:.2f}%")


def count_messages(pipetop: Path, folder: Path) -> str:
    queues = open_queues(folder)
    with subprocess.Popen([pipetop, "--bus", folder, "--format", "json", "--busiest", "0",
                           "-n", "13"], stdout=subprocess.PIPE) as process, \
            ThreadPoolExecutor() as pool:
        assert process.stdout
        process.stdout.readline()
        lines = pool.submit(process.stdout.readlines)
        publish(queues, 10)
        services = json.loads(lines.result()[-1])["services"]
    seen = sum(row["messages"] for row in services if row["name"] in EXTRA)
    return (f"  counted {seen} of {sum(queue.sent for queue in queues)} messages sent from here; "
            f"{sum(row['overruns'] for row in services)} overruns on any queue")


def send_times(pipetop: Path, folder: Path) -> str:
    """In turns, so that drift in the machine's speed falls on both alike."""
    queues = open_queues(folder)
    alone: list[int] = []
    watched: list[int] = []
    for _ in range(6):
        alone += publish(queues, 2)
        with running([pipetop, "--bus", folder, "-o", "/dev/null"]):
            watched += publish(queues, 2)
    figures = [f"p50 {statistics.median(times) / 1e3:.1f} us and "
               f"p99 {statistics.quantiles(times, n=100)[98] / 1e3:.1f} us"
               for times in (alone, watched)]
    return f"  a publisher's send: {figures[0]} alone; {figures[1]} with pipetop attached"


@contextlib.contextmanager
def quiet_bus(pipetop: Path) -> Iterator[Path]:
    """The demo's, with nothing from here yet."""
    with demo(pipetop, "--steady", "--no-server") as found:
        folder = Path(found["folder"])
        for number in range(IDLE_QUEUES):
            with open(folder / f"msgq_idle{number}", "wb") as file:
                file.truncate(256384)
        yield folder


@contextlib.contextmanager
def busy_bus(pipetop: Path) -> Iterator[Path]:
    with quiet_bus(pipetop) as folder, forked(lambda: publish_for_ever(folder)):
        yield folder


def run(pipetop: Path, scratch: Path) -> Iterator[str]:
    with busy_bus(pipetop) as folder:
        own: Argv = [pipetop, "--bus", folder]
        yield cost_line("The bus, with the demo's 5 watched processes", own, scratch, 0.5, 0.3)
        with forked(wake_often, 35) as pids:
            yield cost_line("The same with 40", [*own, "-p", ",".join(map(str, pids))],
                            scratch, 2, 0.7)
    with quiet_bus(pipetop) as folder:
        yield count_messages(pipetop, folder)
        yield send_times(pipetop, folder)
