"""Media, robotics and data programs with everyday faults, and healthy ones that look odd."""
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from .case import GSTREAMER, JDK, SLOW_STAGE, Case, Cause, Report, cause
from .rig import PROGRAMS, Rig, free_port, wait_for

SETTLE = 1  # seconds after the first item
ITEMS = "items.out"
CPP = ("g++",)
PYTHON = ("python3",)
FRAMES = ("ffmpeg -nostdin -v error -re -f lavfi -i testsrc=size=160x120:rate=25 "
          "-pix_fmt gray -flush_packets 1 -f rawvideo -")  # 480,000 bytes a second

# Makes a program ready, given its mode, and returns the line of shell that runs it.
Command = Callable[[Rig, str], str]


def build(rig: Rig, compiler: str, source: str) -> None:
    if rig.start(f"{compiler} {shutil.copy(PROGRAMS / source, rig.dir)}").wait():
        raise RuntimeError(f"cannot compile {source}")


def cpp(name: str, rig: Rig, mode: str) -> str:
    shutil.copy(PROGRAMS / "field.hpp", rig.dir)
    build(rig, f"g++ -std=c++17 -pthread -o {name}", f"field_{name}.cpp")
    return f"exec ./{name} {mode}"


def java(name: str, rig: Rig, mode: str) -> str:
    build(rig, "javac -J-XX:-UsePerfData -J-XX:TieredStopAtLevel=1 -d .", f"field_{name}.java")
    return f"exec java -XX:-UsePerfData -Xmx64m -cp . Main {mode}"


def script(rig: Rig, name: str) -> str:
    shutil.copy(PROGRAMS / "field_common.py", rig.dir)
    return rig.program(f"field_{name}.py")


def python(name: str, rig: Rig, mode: str) -> str:
    return f"exec {script(rig, name)} {mode} {free_port()}"


def gateway(rig: Rig, mode: str) -> str:
    return f"exec node {shutil.copy(PROGRAMS / 'field_gateway.js', rig.dir)} {mode}"


def overlay(rig: Rig, mode: str) -> str:
    return (f"GST_REGISTRY={rig.dir}/registry exec gst-launch-1.0 -q videotestsrc is-live=true "
            "! video/x-raw,format=GRAY8,width=160,height=120,framerate=25/1 "
            "! queue name=effect max-size-buffers=3 "
            f"! identity sleep-time={75000 if mode == 'faulty' else 5000} "
            "! queue name=output ! fdsink sync=false")


def uplink(rig: Rig, mode: str) -> str:
    return f"{FRAMES} | pv -q -C -B 32k -L {'200k' if mode == 'faulty' else '8m'} | cat"


def archive(rig: Rig, mode: str) -> str:
    port = free_port()
    return (f"{script(rig, 'archiver')} {mode} {port} & {FRAMES} | "
            f"socat -u - TCP4:127.0.0.1:{port},sndbuf=32768,retry=100,interval=0.05")


def transcode(rig: Rig, mode: str) -> str:
    return ("exec ffmpeg -nostdin -v error -re -f lavfi -i sine=sample_rate=48000 "
            "-c:a flac -flush_packets 1 -f flac -")


def launch(rig: Rig, command: Command, mode: str) -> int:
    """Starts a program, and returns its pid once it has put out its first item."""
    items = rig.dir / ITEMS
    process = rig.start(f"exec > {ITEMS}; {command(rig, mode)}")
    wait_for(lambda: items.exists() and items.stat().st_size, "the first item")
    return process.pid


def ask(command: Command, mode: str, options: tuple[str, ...], rig: Rig) -> Report:
    pid = launch(rig, command, mode)
    time.sleep(SETTLE)
    return rig.why("--proc-only", "-p", pid, "--duration", 7, *options)


@dataclass(frozen=True)
class Fault:
    name: str
    command: Command
    packages: tuple[str, ...]
    answer: Cause


FAULTS = [
    Fault("mixer-lock", partial(cpp, "mixer"), CPP, cause("mixer|preset-saver", "lock-wait")),
    Fault("slam-deadlock", partial(cpp, "slam"), CPP,
          cause("odometry|mapper|slam", "hung|lock-wait")),
    Fault("camera-detector", partial(cpp, "camera"), CPP, cause("detector", SLOW_STAGE)),
    Fault("servo-replan", partial(cpp, "servo"), CPP, cause("controller", "cpu-bound|late")),
    Fault("telemetry-store", partial(python, "telemetry"), PYTHON, cause("db-writer", SLOW_STAGE)),
    Fault("scan-subscriber", partial(python, "scans"), (*PYTHON, "python3-zmq"),
          cause("scan-viewer", SLOW_STAGE)),
    Fault("decoder-killed", partial(python, "loader"), PYTHON,
          cause("decoder", "process-down|source-lost")),
    Fault("gateway-snapshot", gateway, ("nodejs",), cause("gateway|node", "cpu-bound|late")),
    Fault("ledger-checkpoint", partial(java, "ledger"), JDK,
          cause("ingest|checkpoint", "lock-wait")),
    Fault("overlay-effect", overlay, GSTREAMER, cause("effect:src", SLOW_STAGE)),
    Fault("uplink-limit", uplink, ("ffmpeg", "pv"), cause("pv", "bottleneck|slow")),
    Fault("archiver-stuck", archive, (*PYTHON, "ffmpeg", "socat"),
          cause("archiver", "hung|bottleneck")),
]

# Name, command, mode and packages.
CALM: list[tuple[str, Command, str, tuple[str, ...]]] = [
    ("poisson", partial(python, "arrivals"), "poisson", PYTHON),
    ("bursts", partial(python, "arrivals"), "bursts", PYTHON),
    ("adaptive-rate", partial(cpp, "adaptive"), "", CPP),
    ("jit-warmup", partial(java, "warmup"), "", JDK),
    ("elastic-pool", partial(java, "pool"), "", JDK),
    ("thumbnails", partial(cpp, "thumbnails"), "", CPP),
    ("batch-poller", partial(python, "poller"), "", PYTHON),
    ("flac-blocks", transcode, "", ("ffmpeg",)),
]


def cases(suffix: str, *options: str) -> list[Case]:
    made = []
    for fault in FAULTS:
        for ending, mode, answer in (("", "faulty", fault.answer), ("-twin", "healthy", None)):
            made.append(Case(fault.name + suffix + ending,
                             partial(ask, fault.command, mode, options), answer,
                             packages=fault.packages))
    return made + [Case(f"calm-{name}{suffix}", partial(ask, command, mode, options), None,
                        packages=packages) for name, command, mode, packages in CALM]


CASES = cases("") + cases("-sampled", "--cycles", "off")
