"""Faults of small services and data pipelines, and healthy programs that are calm but uneven.

The cases were written without sight of pipetop's rules, and their answers are model-labelled.
Each program prints a line for every item that it finishes: its number and its delay in ms.
Faults that begin while watched do so 3 to 4 s after the first item.
"""
import shutil
import subprocess
import time
from dataclasses import dataclass
from functools import partial

from .case import JDK, SLOW_STAGE, Case, Cause, Report, cause
from .rig import PROGRAMS, Rig, wait_for

SETTLE = 1.0  # seconds from the first item
DURATION = 7

# By suffix: the command and the packages.
LANGUAGES = {
    "c": ("exec ./{binary} {mode}", ("gcc",)),
    "cpp": ("exec ./{binary} {mode}", ("g++",)),
    "java": ("exec java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData {file} {mode}",
             JDK),
    "js": ("exec node {file} {mode}", ("nodejs",)),
    "pl": ("exec perl {file} {mode}", ("perl",)),
    "py": ("exec /usr/bin/python3 {file} {mode}", ("python3",)),
    "sh": ("exec bash {file} {mode}", ("perl",)),
}
COMPILERS = {"c": "gcc", "cpp": "g++"}


@dataclass(frozen=True)
class Program:
    name: str
    file: str
    answer: Cause | None = None
    binary: str = ""  # the name that it is compiled to
    command: str = ""  # if not that of its language

    @property
    def suffix(self) -> str:
        return self.file.rpartition(".")[2]


FAULTS = [
    Program("gil-held-by-parser", "backend_presence.py",
            cause("catalogue|presence", f"{SLOW_STAGE}|lock-wait|blocked|cpu-bound")),
    Program("retry-in-the-loop", "backend_flowmeter.c",
            cause("flowmeter", f"{SLOW_STAGE}|blocked"), "flowmeter"),
    Program("regex-freeze", "backend_chat.js", cause("chat-relay", f"{SLOW_STAGE}|cpu-bound|hung")),
    # A lock's finding may be about its holder or its victims, if it names the holder or a lock.
    Program("reload-freeze", "backend_router.cpp",
            cause(r"route-reload|forward-\d", "lock-wait|blocked|late|hung|bottleneck",
                  r"route-reload|\block"), "router"),
    Program("pipe-creep", "backend_clicks.pl", cause("geo-tagger", SLOW_STAGE),
            command="perl {file} click-source | perl {file} geo-tagger {mode}"),
    Program("tcp-creep", "backend_audit.c", cause("audit-store", SLOW_STAGE), "audit-tap"),
    Program("hot-shard", "backend_shards.java", cause("shard-2", SLOW_STAGE)),
    Program("worker-stopped", "backend_prefork.c",
            cause("mailer-1", "hung|blocked|silent|bottleneck|process-down"), "mail-queue"),
    Program("child-killed", "backend_receipts.js", cause("signer", "process-down|source-lost")),
    Program("crash-loop", "backend_respawn.sh", cause("decoder", "restarted|process-down")),
    Program("descriptors-run-out", "backend_tiles.py", cause("tile-server", "limit|leak")),
    Program("connections-leak", "backend_bookings.java",
            cause(r"handler-\d", "hung|lock-wait|blocked|starved")),
]

UNEVEN = [
    Program("uneven-batches", "backend_batcher.py"),
    Program("uneven-webhooks", "backend_webhooks.js"),
    Program("uneven-timers", "backend_timers.cpp", binary="timers"),
    Program("uneven-shipper", "backend_shipper.sh"),
]


def start(program: Program, mode: str, rig: Rig) -> int:
    """Returns the program's pid once it has finished an item."""
    shutil.copy(PROGRAMS / program.file, rig.dir)
    if program.binary:
        subprocess.run([COMPILERS[program.suffix], "-O1", "-pthread", f"-I{PROGRAMS}",
                        "-o", program.binary, program.file], cwd=rig.dir, check=True)
    command = (program.command or LANGUAGES[program.suffix][0]).format(
        file=program.file, binary=program.binary, mode=mode)
    process = rig.start(f"exec >> progress.log; {command}")
    log = rig.dir / "progress.log"
    wait_for(lambda: log.exists() and log.stat().st_size, f"the first item of {program.name}")
    return process.pid


def watch(program: Program, mode: str, options: tuple[str, ...], rig: Rig) -> Report:
    pid = start(program, mode, rig)
    time.sleep(SETTLE)
    return rig.why("--proc-only", "-p", pid, "--duration", DURATION, *options)


def cases(faults: list[Program], uneven: list[Program]) -> list[Case]:
    runs = [(fault, twin, mode, answer) for fault in faults
            for twin, mode, answer in (("", "faulty", fault.answer), ("-twin", "healthy", None))]
    runs += [(program, "", "healthy", None) for program in uneven]
    return [
        Case(f"{program.name}{level}{twin}", partial(watch, program, mode, options), answer,
             packages=LANGUAGES[program.suffix][1])
        for program, twin, mode, answer in runs
        for level, options in (("", ()), ("-sampled", ("--cycles", "off")))
    ]


CASES = cases(FAULTS, UNEVEN)
