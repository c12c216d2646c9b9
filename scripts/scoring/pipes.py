"""Ordinary programs joined by pipes and sockets."""
import time

from .case import HOLDS_UP, Case, Cause, Report
from .rig import Rig, free_port

SECONDS = 5
FRAMES = "-f rawvideo -pix_fmt yuv420p -s 640x360"
PICTURES = f"ffmpeg -nostdin -v quiet {{}} -f lavfi -i testsrc2=s=640x360:r=25 {FRAMES} -"
ENCODER = f"(exec -a encoder ffmpeg -v quiet {FRAMES} -i - -c:v libx264 -preset {{}} -f null -)"


def shell(name: str, line: str, answer: Cause | None, *packages: str, warm_up: float = 0) -> Case:
    """In the line, `big` is a large file, STREAM and QUEUES are programs, and PORT is free."""
    def run(rig: Rig) -> Report:
        command = line.replace("STREAM", rig.program("stream.py")).replace(
            "QUEUES", rig.program("queues.py")).replace("PORT", str(free_port()))
        if "big" in line:
            rig.start("head -c 30M /dev/urandom | base64 >big").wait()
        pid = rig.start(f"{command}; wait").pid
        time.sleep(warm_up)
        return rig.why("--proc-only", "-p", pid, "--duration", SECONDS)
    return Case(name, run, answer, packages=packages)


def full_pipe(faulty: bool) -> Case:
    return Case("full_pipe" + "-twin" * (not faulty),
                lambda rig: rig.why("--proc-only", "-p", rig.planted("full_pipe", faulty),
                                    "--duration", 9),
                Cause("wrapper", HOLDS_UP, "stopped reading") if faulty else None)


def is_encoder(report: Report) -> bool:
    return "its input pipe" in report["text"]


def mqtt(pause_ms: int) -> str:
    return ("/usr/sbin/mosquitto -p PORT & sleep 0.5; "
            "mosquitto_sub -h 127.0.0.1 -p PORT -t a | STREAM take %d 1000 & "
            "STREAM send 5 1000 | mosquitto_pub -h 127.0.0.1 -p PORT -t a -l" % pause_ms)


CAT = "cat big big big big big big big big"
CASES = [
    shell("gzip", f"{CAT} | gzip -9 | sha256sum", Cause("gzip", "bottleneck", "computes")),
    shell("gzip-twin", "pv -qL 2m big | gzip -9 | sha256sum", None, "pv"),
    shell("gzip-first", "gzip -9 -c big big big big big big | sha256sum",
          Cause("gzip", "bottleneck", "computes")),
    shell("ffmpeg", f"{PICTURES.format('')} | {ENCODER.format('slower')}",
          Cause(r"ffmpeg.*", "bottleneck", "computes", is_encoder), "ffmpeg", warm_up=1),
    shell("ffmpeg-twin", f"{PICTURES.format('-re')} | {ENCODER.format('ultrafast')}", None,
          "ffmpeg", warm_up=1),
    shell("sleeper", "STREAM send 5 4096 | cat | STREAM take 20 4096",
          Cause("take", "bottleneck", "sleeps")),
    shell("sleeper-twin", "STREAM send 20 4096 | cat | STREAM take 5 4096", None),
    shell("shell-loop", "yes | while read -r; do sleep 0.05; done",
          Cause(r"bash.*", "bottleneck", "children")),
    shell("shell-loop-beside-a-daemon",
          "yes | { sleep 100 </dev/null & while read -r; do sleep 0.05; done; }",
          Cause(r"bash.*", "bottleneck", "children"), warm_up=2),
    shell("pv", "cat big | pv -qL 1m | md5sum", Cause("pv", "bottleneck", "sleeps"), "pv"),
    shell("pv-twin", "STREAM send 10 1000 | pv -qL 1m | md5sum", None, "pv"),
    shell("pv-before-gzip", f"{CAT} | pv -q | gzip -9 | wc -c", Cause("gzip", "bottleneck"), "pv"),
    shell("never-reads", "cat big | gzip | sleep 1000", Cause("sleep", "hung", "stopped reading")),
    shell("tee", "STREAM send 2 4096 | tee >(md5sum) >(STREAM take 20 4096) | wc -c",
          Cause("take", "bottleneck")),
    shell("tee-twin", "STREAM send 20 4096 | tee >(md5sum) >(STREAM take 2 4096) | wc -c", None),
    shell("fifo", "mkfifo fifo; cat big >fifo & STREAM take 20 4096 <fifo",
          Cause("take", "bottleneck", "fifo")),
    shell("disk", "cat /dev/zero | dd of=out bs=4k oflag=dsync",
          Cause("dd", "bottleneck|blocked", "disk|/out")),
    *(shell(f"queues-{shape}-{size}-{limit}", f"QUEUES {shape} 60 {size} {limit}",
            Cause("middle", "bottleneck", "sleeps"), warm_up=1)
      for shape, size, limit in [("chain", 50, 4), ("chain", 100000, 4), ("chain", 500, 0),
                                 ("fan", 50, 4)]),
    *(shell(f"queues-{shape}-{size}-twin", f"QUEUES {shape} 3 {size} 4", None, warm_up=1)
      for shape, size in [("chain", 50), ("chain", 100000), ("fan", 50)]),
    shell("unix", "socat -u UNIX-LISTEN:socket - | STREAM take 20 4096 & sleep 0.3; "
          "socat -u OPEN:big UNIX-CONNECT:socket", Cause("take", "bottleneck"), "socat"),
    shell("unix-twin", "socat -u UNIX-LISTEN:socket - | STREAM take 2 4096 & sleep 0.3; "
          "STREAM send 20 4096 | socat -u - UNIX-CONNECT:socket", None, "socat"),
    shell("zeromq", "STREAM zmq-send 0.5 4096 PORT & STREAM zmq-take 10 0 PORT",
          Cause("zmq-take", "bottleneck", "sleeps"), "python3-zmq", warm_up=1),
    shell("zeromq-twin", "STREAM zmq-send 10 4096 PORT & STREAM zmq-take 1 0 PORT", None,
          "python3-zmq", warm_up=1),
    shell("mqtt", mqtt(30), Cause("take", "bottleneck"), "mosquitto", "mosquitto-clients",
          warm_up=1),
    shell("mqtt-twin", mqtt(1), None, "mosquitto", "mosquitto-clients", warm_up=1),
    full_pipe(True),
    full_pipe(False),
]
