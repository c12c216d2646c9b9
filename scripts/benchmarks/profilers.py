"""pipetop beside a program that is linked to a real Tracy client: its accuracy, and its cost."""
import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PACKAGES = ("tracy-client=0.11.1", "tracy-profiler-client=0.13.1")  # of conda-forge
ADDRESS = "tracy://127.0.0.1"
FRAMES = 200
FLOOD_SECONDS = 10


def build(package: str, scratch: Path) -> Path:
    prefix = scratch / package.partition("=")[0]
    subprocess.run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", package],
                   check=True)
    subprocess.run(["cc", "-O2", "-pthread", Path(__file__).with_name("tracy_program.c"),
                    f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-Wl,--allow-shlib-undefined",
                    "-lTracyClient", "-o", prefix / "program"], check=True)
    return prefix / "program"


@contextmanager
def isolated(program: Path, *args: object) -> Iterator["subprocess.Popen[str]"]:
    """A client listens on every address and broadcasts, so it gets a network with only loopback."""
    with subprocess.Popen(
            ["unshare", "-rn", "sh", "-c", 'ip link set lo up && echo && exec "$@"', "sh", program,
             *map(str, args)], stdout=subprocess.PIPE, text=True,
            env={**os.environ, "TRACY_NO_INVARIANT_CHECK": "1", "TRACY_NO_SYS_TRACE": "1"}
    ) as process:
        assert process.stdout
        try:
            process.stdout.readline()
            yield process
        finally:
            process.kill()


def listen(pipetop: Path, program: "subprocess.Popen[str]", *args: str) -> tuple[Any, Any, str]:
    """Returns pipetop's last table, the program's own account, and what pipetop cost."""
    started = time.monotonic()
    process = subprocess.Popen(
        ["nsenter", "-t", str(program.pid), "-U", "-n", "--preserve-credentials", pipetop, *args,
         ADDRESS, "--format", "json"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    assert process.stdout and program.stdout
    text = process.stdout.read()
    _, _, usage = os.wait4(process.pid, 0)
    cost = (f"{usage.ru_utime + usage.ru_stime:.2f} s CPU in {time.monotonic() - started:.1f} s, "
            f"{usage.ru_maxrss * 1024 / 1e6:.0f} MB")
    table = json.loads(text if args[0] == "stats" else text.splitlines()[-1])
    return table, json.loads(program.stdout.readline()), cost


def accuracy(pipetop: Path, program: Path) -> str:
    with isolated(program, "frames", FRAMES) as process:
        table, own, _ = listen(pipetop, process, "stats", "--duration=60")
    totals = {scope["name"]: scope["totalMs"] for scope in table["scopes"]}
    worst = max(abs(totals[name] / total - 1) for name, total in own.items())
    return (f"{table['format']}: the totals of {len(own)} zones over {FRAMES} frames are within "
            f"{worst:.2%} of the program's own clock (must: 2%)")


def flood(pipetop: Path, program: Path, rate: int, command: str) -> str:
    with isolated(program, "flood", rate, FLOOD_SECONDS) as process:
        table, sent, cost = listen(pipetop, process, command, f"--duration={FLOOD_SECONDS + 2}")
    read = table["events"] - (100 * FLOOD_SECONDS - 1)  # the rest are frames
    return (f"  {command:5} {rate:>9,} zones/s: read {read:,} of {sent:,}, let go "
            f"{table.get('forgottenSpans', 0):,}, ending {table['ending']}; {cost}")


def run(pipetop: Path, scratch: Path) -> Iterator[str]:
    if not shutil.which("micromamba"):
        yield "micromamba is not installed, so there is no Tracy client to measure"
        return
    programs = [build(package, scratch) for package in PACKAGES]
    for program in programs:
        yield accuracy(pipetop, program)
    for rate, command in (10_000, "view"), (1_000_000, "view"), (1_000_000, "stats"):
        yield flood(pipetop, programs[-1], rate, command)
