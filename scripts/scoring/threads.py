"""The threads of one program. As root they are traced with wakes, and with --as-user by their
switch records. The cases named "sampled" turn tracing off, as a stock Debian does for a user.
"""
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from .case import GSTREAMER, Case, Cause, Report
from .rig import PROGRAMS, Rig

SECONDS = 7
JACK = ("jackd2", "libjack-jackd2-dev")

Starter = Callable[[Rig, bool], int]  # starts the faulty program or its twin, and gives the pid


def build(rig: Rig, name: str, *libraries: str) -> str:
    subprocess.run(["cc", "-O1", "-D_GNU_SOURCE", "-pthread", "-o", rig.dir / name,
                    PROGRAMS / f"{name}.c", *libraries], check=True)
    return f"./{name}"


def ask(rig: Rig, pid: int, *options: str) -> Report:
    report = rig.why("--proc-only", "-p", pid, "--duration", SECONDS, *options)
    culprit = rig.dir / "culprit"
    return report | {"culprit": int(culprit.read_text()) if culprit.exists() else None,
                     "wakes": rig.user is None and os.getuid() == 0 and not options}


def pair(name: str, start: Starter, answer: Cause, *packages: str, root_sets_up: bool = False,
         sampled: bool = True) -> Iterator[Case]:
    """The fault and its twin, traced and sampled. Without `sampled`, samples cannot know it."""
    def case(faulty: bool, *options: str) -> Case:
        return Case(name + "-sampled" * bool(options) + "-twin" * (not faulty),
                    lambda rig: ask(rig, start(rig, faulty), *options),
                    answer if faulty else None, packages=packages, root_sets_up=root_sets_up)
    yield from (case(True), case(False), case(False, "--cycles", "off"))
    if sampled:
        yield case(True, "--cycles", "off")


def command(line: str, faulty: object, healthy: object, warm_up: float = 1.5) -> Starter:
    def start(rig: Rig, is_faulty: bool) -> int:
        text = line.format(faulty if is_faulty else healthy)
        pid = rig.start("exec " + text.replace("WORKERS", rig.program("workers.py"))).pid
        time.sleep(warm_up)
        return pid
    return start


def gstreamer(middle: str, faulty: object, healthy: object) -> Starter:
    return command("gst-launch-1.0 -q videotestsrc is-live=true ! "
                   "video/x-raw,format=I420,width=320,height=240,framerate=30/1 ! "
                   f"{middle} ! queue ! fakesink sync=false", faulty, healthy, warm_up=3)


def planted(name: str) -> Starter:
    return lambda rig, faulty: rig.planted(name, faulty)


def jack(rig: Rig, faulty: bool) -> int:
    server = rig.dir.name
    client = build(rig, "jack_client", "-ljack")
    rig.start(f"JACK_NO_AUDIO_RESERVATION=1 exec jackd -n {server} -d dummy -r 48000 -p 512")
    pid = rig.start(f"exec {client} {server} 20 {25000 if faulty else 2000}").pid
    time.sleep(2)
    return pid


def is_worker(report: Report) -> bool:
    return bool(report["findings"][0]["tid"] == report["culprit"])


def with_wakes(words: str) -> Callable[[Report], bool]:
    return lambda report: not report["wakes"] or bool(re.search(words, report["text"]))


WORKER = Cause(".*", "bottleneck", also=is_worker)
SLEEPER = Cause("queue0:src", "bottleneck", "sleeps")
SCALER = "queue ! videoscale method=lanczos ! video/x-raw,{}"
CASES = [
    *pair("gstreamer-sleep", gstreamer("queue ! identity sleep-time={}", 50000, 5000), SLEEPER,
          *GSTREAMER),
    *pair("gstreamer-compute", gstreamer(SCALER, "width=7680,height=4320", "width=400,height=300"),
          Cause("queue0:src", "cpu-bound"), *GSTREAMER),
    *pair("gstreamer-leaky", gstreamer("queue leaky=downstream max-size-buffers=2 ! "
                                       "identity sleep-time={}", 50000, 5000), SLEEPER, *GSTREAMER),
    *pair("ffmpeg-re", command("ffmpeg -nostdin -v quiet -re -f lavfi -i testsrc2=s=640x360:r=25 "
                               "-c:v libx264 -preset {} -f null -", "placebo", "ultrafast"),
          Cause("ffmpeg.*", "cpu-bound"), "ffmpeg"),
    *pair("python-sleep", command("WORKERS sleep {}", 35, 5), WORKER),
    *pair("python-wait", command("WORKERS wait {}", 35, 5), WORKER, sampled=False),
    *pair("python-compute", command("WORKERS compute {}", 35, 3),
          replace(WORKER, kind="cpu-bound")),
    *pair("jack", jack, Cause("dsp", "cpu-bound"), *JACK, sampled=False),
    *pair("lock_held", planted("lock_held"), Cause("sequencer.*", "lock-wait", r"\d+ ms",
                                                   with_wakes("gui held"))),
    *pair("priority_inversion", planted("priority_inversion"),
          Cause("control.*", "lock-wait", also=with_wakes("telemetry held.*vision")),
          root_sets_up=True),
    *pair("gc_pause", planted("gc_pause"), Cause("printer-host", "cpu-bound")),
    *pair("saturated_thread", planted("saturated_thread"), Cause("convert", "cpu-bound")),
    *pair("core_stall", planted("core_stall"), Cause("controls", "cpu-contention", "fake-kworker"),
          root_sets_up=True),
]
