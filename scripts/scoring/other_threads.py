"""Threads and late cycles, in programs written without sight of the rules. Each has a twin."""
import os
import subprocess
import time
from collections.abc import Callable
from functools import partial

from .case import GSTREAMER, SLOW_STAGE, Case, Cause, Report
from .rig import PROGRAMS, Rig

Stage = Callable[[Rig, bool], int]  # starts the fault or its twin, and returns the pid to watch

ONE_CORE = f"taskset -c {max(os.sched_getaffinity(0))}"
FFMPEG = "ffmpeg -nostdin -loglevel error -filter_threads 1"


def mode(faulty: bool) -> str:
    return "faulty" if faulty else "healthy"


def built(rig: Rig, name: str, faulty: bool) -> str:
    subprocess.run(["cc", "-O1", "-pthread", "-o", rig.dir / name, PROGRAMS / f"other_{name}.c"],
                   check=True)
    return f"{ONE_CORE} ./{name} {mode(faulty)}"


def script(rig: Rig, name: str, faulty: bool) -> str:
    rig.program("other_cycle.py")
    return f"{ONE_CORE} {rig.program(f'other_{name}.py')} {mode(faulty)}"


def gstreamer(rig: Rig, pipeline: str) -> str:
    """Lists the plugins beforehand, so that the pipeline starts at once."""
    launch = f"env GST_REGISTRY={rig.dir}/registry {ONE_CORE} gst-launch-1.0 -q"
    rig.start(f"exec {launch} fakesrc num-buffers=1 ! fakesink").wait()
    return f"{launch} {pipeline}"


def as_owner(rig: Rig) -> str:
    """What goes before a command that root starts."""
    if rig.user is None:
        return ""
    return f"setpriv --reuid {rig.user} --regid {rig.user} --clear-groups"


def pair(name: str, stage: Stage, cause: Cause, packages: tuple[str, ...] = (),
         root_sets_up: bool = False, settle: float = 0.8) -> list[Case]:
    def run(rig: Rig, faulty: bool) -> Report:
        pid = stage(rig, faulty)
        time.sleep(settle)
        return rig.why("--proc-only", "-p", pid, "--duration", 4)

    return [Case(name if faulty else f"{name}-twin", partial(run, faulty=faulty),
                 cause if faulty else None, packages=packages, root_sets_up=root_sets_up)
            for faulty in (True, False)]


def in_c(name: str) -> Stage:
    return lambda rig, faulty: rig.start(f"exec {built(rig, name, faulty)}").pid


def in_python(name: str) -> Stage:
    return lambda rig, faulty: rig.start(f"exec {script(rig, name, faulty)}").pid


def arm(rig: Rig, faulty: bool) -> int:
    command = f"exec chrt -f 50 {as_owner(rig)} {built(rig, 'arm', faulty)}"
    return rig.start(command, as_root=True).pid


def upscaler(rig: Rig, faulty: bool) -> int:
    size = "width=5120,height=2880" if faulty else "width=640,height=360"
    return rig.start("exec " + gstreamer(
        rig, "videotestsrc name=camera is-live=true pattern=ball num-buffers=1000"
        " ! video/x-raw,format=I420,width=320,height=180,framerate=50/1"
        " ! queue name=upscale leaky=downstream max-size-buffers=3"
        f" ! videoscale method=lanczos ! videoconvert ! video/x-raw,format=RGB,{size}"
        " ! queue name=display ! fdsink sync=false")).pid


def denoiser(rig: Rig, faulty: bool) -> int:
    return rig.start(
        f"exec {ONE_CORE} {FFMPEG} -re -f lavfi -i testsrc2=size=480x270:rate=25:duration=20"
        f" -vf {'nlmeans=r=17' if faulty else 'hqdn3d'} -threads 1 -c:v mjpeg -f mjpeg -"
        f" > >(exec {ONE_CORE} cat)").pid


def blames_the_lock(report: Report) -> bool:
    """The holder may be said to compute; the waiter may not."""
    first = report["findings"][0]
    return bool(first["kind"] == "lock-wait" or first["subject"] == "summary")


CASES = [
    *pair("synth-autosave", in_c("synth"), Cause("voice-render|autosave", "lock-wait")),
    *pair("slam-deadlock", in_c("slam"), Cause("tracking|local-mapping|slam", "hung")),
    *pair("arm-inversion", arm, Cause("servo|goal-server", "lock-wait"), root_sets_up=True),
    *pair("dashcam-key-frames", in_c("dashcam"), Cause("venc", "cpu-bound|bottleneck")),
    *pair("sorter-pool", in_c("sorter"), Cause(r"classify\b.*", SLOW_STAGE)),
    *pair("plc-back-off", in_c("plc"), Cause("bus-scan", SLOW_STAGE)),
    *pair("daq-interpreter-lock", in_python("daq"),
          Cause("sampler|summary", "lock-wait|cpu-bound", also=blames_the_lock)),
    *pair("arena-collector", in_python("arena"),
          Cause(r"arena|other_arena(\.py)?", "cpu-bound"), settle=1.2),
    *pair("gst-upscale", upscaler, Cause("upscale(:src)?", "cpu-bound|bottleneck"), GSTREAMER),
    *pair("ffmpeg-denoise", denoiser, Cause("ffmpeg|.f#0:0", "cpu-bound|bottleneck"),
          ("ffmpeg",), settle=1.2),
]
