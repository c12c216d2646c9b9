"""Ordinary faults in Node.js, Java, Python, Perl, the shell and stock programs.

Each program prints a line for every item that it finishes, most with the item's delay in ms.
Faults that begin while watched do so about 3.5 s after the first item.
"""
import shutil
import time
from dataclasses import dataclass
from functools import partial

from .case import GSTREAMER, JDK, SLOW_STAGE, Case, Cause, Report, cause
from .rig import PROGRAMS, Rig, free_port, wait_for

SETTLE = 1.0  # seconds from the first item
DURATION = 6

NODE = ("nodejs",)
PYTHON = ("python3",)
JAVA = ("exec java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xms256m -Xmx256m "
        "{file} {mode}")

STUCK = "hung|blocked|silent"
LOCKED = "lock-wait|blocked|late"


@dataclass(frozen=True)
class Fault:
    name: str
    file: str
    command: str
    packages: tuple[str, ...]
    answer: Cause


FAULTS = [
    Fault("node-sync-exec", "runtime_node_exec.js", "exec node {file} {mode}", NODE,
          cause("telemetry", f"{SLOW_STAGE}|blocked")),
    Fault("node-big-flush", "runtime_node_flush.js", "exec node {file} {mode}", NODE,
          cause("game-server", f"{SLOW_STAGE}|cpu-bound")),
    Fault("node-back-pressure", "runtime_node_streams.js",
          "node {file} exporter | node {file} redactor | node {file} uploader {mode}", NODE,
          cause("uploader", SLOW_STAGE)),
    Fault("node-worker-hangs", "runtime_node_workers.js", "exec node {file} {mode}", NODE,
          cause("resize-1", f"{STUCK}|lock-wait")),
    # A lock's finding may be about its holder or its victim, if it names the holder or a lock.
    Fault("java-monitor-held", "runtime_java_monitor.java", JAVA, JDK,
          cause("cache-reload|quote-server", f"{LOCKED}|bottleneck", r"cache-reload|\b(f?lock)")),
    Fault("java-deadlock", "runtime_java_deadlock.java", JAVA, JDK,
          cause("payments|refunds", "hung|lock-wait|blocked")),
    Fault("java-full-gc", "runtime_java_gc.java", JAVA, JDK,
          cause("VM Thread|housekeeping|matcher", f"{SLOW_STAGE}|cpu-bound|lock-wait|blocked",
                "VM Thread|housekeeping|garbage")),
    Fault("java-stage-slows", "runtime_java_queues.java", JAVA, JDK, cause("enrich", SLOW_STAGE)),
    Fault("asyncio-peer-silent", "runtime_py_peer.py",
          "/usr/bin/python3 {file} inventory {mode} {port} & "
          "exec /usr/bin/python3 {file} checkout {mode} {port}", PYTHON,
          cause("inventory", f"{STUCK}|bottleneck|source-lost")),
    Fault("python-worker-dies", "runtime_py_worker.py", "exec /usr/bin/python3 {file} {mode}",
          PYTHON, cause("parser", "process-down|source-lost|silent|hung")),
    Fault("python-stderr-unread", "runtime_py_stderr.py", "exec /usr/bin/python3 {file} {mode}",
          PYTHON, cause("job-runner|converter", "hung|blocked|bottleneck", "job-runner")),
    Fault("perl-flock-held", "runtime_perl_flock.pl", "exec perl {file} {mode}", ("perl",),
          cause("archiver|spool-writer", f"{LOCKED}|bottleneck", r"archiver|\b(f?lock)")),
    Fault("mqtt-shell-handler", "runtime_mqtt.sh", "exec bash {file} {mode} {port}",
          ("mosquitto", "mosquitto-clients", "perl"),
          cause("handler|sleep", SLOW_STAGE, "handler")),
    Fault("video-relay-filter", "runtime_video.sh", "exec bash {file} {mode}",
          ("ffmpeg", "socat", *GSTREAMER),
          cause(r"filter:src|gst-launch-1\.0", SLOW_STAGE)),
]


def watch(fault: Fault, mode: str, options: tuple[str, ...], rig: Rig) -> Report:
    shutil.copy(PROGRAMS / fault.file, rig.dir)
    command = fault.command.format(file=fault.file, mode=mode, port=free_port())
    program = rig.start(f"exec > progress.log; {command}")
    log = rig.dir / "progress.log"
    wait_for(lambda: log.exists() and log.stat().st_size, f"the first item of {fault.name}")
    time.sleep(SETTLE)
    return rig.why("--proc-only", "-p", program.pid, "--duration", DURATION, *options)


CASES = [
    Case(f"{fault.name}{level}{twin}", partial(watch, fault, mode, options), answer,
         packages=fault.packages)
    for fault in FAULTS
    for level, options in (("", ()), ("-sampled", ("--cycles", "off")))
    for twin, mode, answer in (("", "faulty", fault.answer), ("-twin", "healthy", None))
]
