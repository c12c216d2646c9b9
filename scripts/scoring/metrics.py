"""Services that are read through their metrics: the shared samples, and real servers."""
import json
import os
import re
import shutil
import sys
import time

from .case import Blind, Case, Cause, Report
from .rig import DATA, DIRECT, Rig, free_port, wait_for

MEDIAMTX = os.environ.get("MEDIAMTX") or shutil.which("mediamtx")  # conda-forge has it


def served(rig: Rig, text: str) -> Report:
    port = free_port()
    (rig.dir / "reply").write_text(text)
    rig.serve(f"{rig.program('services.py')} serve reply {port}", port)
    return rig.why("--metrics", f"127.0.0.1:{port}", "--duration", 5)


def sample(name: str, answer: Cause | None, *cures: tuple[str, str]) -> list[Case]:
    """With its twin, in which each cure's pattern is replaced."""
    def run(rig: Rig, is_twin: bool) -> Report:
        text = (DATA / "metrics" / f"{name}.prom").read_text()
        for pattern, healthy in cures * is_twin:
            text, count = re.subn(pattern, healthy, text, flags=re.M)
            assert count > 0, pattern
        return served(rig, text)
    return [Case(name, lambda rig: run(rig, False), answer),
            *[Case(f"{name}-twin", lambda rig: run(rig, True), None)] * bool(cures)]


def unknown(name: str, queued: int, answer: Cause | None) -> Case:
    return Case(name, lambda rig: served(rig, f'app_queue_size{{stage="resize"}} {queued}\n'
                                         'app_queue_capacity{stage="resize"} 64\n'
                                         'app_frames_total{stage="resize"} 30/s\n'), answer)


def nats(name: str, reader_rate: int, answer: Cause | None) -> Case:
    def run(rig: Rig) -> Report:
        port, monitor = free_port(), free_port()
        rig.serve(f"/usr/sbin/nats-server -a 127.0.0.1 -m {monitor} -p {port}", port)
        rig.start(f"{rig.program('services.py')} nats-take {port} {reader_rate}")
        rig.start(f"{rig.program('services.py')} nats-send {port} 3000")
        time.sleep(1)
        return rig.why("--metrics", f"127.0.0.1:{monitor}/varz", "--duration", 8)
    return Case(name, run, answer, packages=("nats-server",))


def mediamtx(name: str, reader_rate: int, answer: Cause | None) -> Case:
    def run(rig: Rig) -> Report:
        port, monitor = free_port(), free_port()
        (rig.dir / "m.yml").write_text(
            f"metrics: yes\nmetricsAddress: 127.0.0.1:{monitor}\nrtspAddress: 127.0.0.1:{port}\n"
            "rtspTransports: [tcp]\nrtmp: no\nhls: no\nwebrtc: no\nsrt: no\npaths:\n  yard:\n")
        rig.serve(f"{MEDIAMTX} m.yml", port)
        rig.start("ffmpeg -v quiet -re -f lavfi -i anoisesrc=r=192000 -ac 6 -c:a pcm_s16be "
                  f"-f rtsp -rtsp_transport tcp rtsp://127.0.0.1:{port}/yard")
        wait_for(lambda: b'"ready"' in DIRECT.open(f"http://127.0.0.1:{monitor}/metrics").read(),
                 "the publisher")
        rig.start(f"{rig.program('services.py')} rtsp-take {port} {reader_rate}")
        return rig.why("--metrics", f"127.0.0.1:{monitor}", "--duration", 8)
    return Case(name, run, answer, packages=("ffmpeg",))


def remote_write(name: str, store_seconds: float, answer: Cause | None) -> Case:
    """Prometheus has no map, so its stages are guessed."""
    def run(rig: Rig) -> Report:
        port, monitor = free_port(), free_port()
        (rig.dir / "p.yml").write_text(json.dumps({
            "global": {"scrape_interval": "1s"},
            "scrape_configs": [{"job_name": "self",
                                "static_configs": [{"targets": [f"127.0.0.1:{monitor}"]}]}],
            "remote_write": [{"url": f"http://127.0.0.1:{port}/", "queue_config": {
                "max_shards": 1, "max_samples_per_send": 100, "capacity": 2500}}]}))
        rig.serve(f"{rig.program('services.py')} store {port} {store_seconds}", port)
        rig.serve("prometheus --config.file p.yml --storage.tsdb.path data "
                  f"--web.listen-address 127.0.0.1:{monitor}", monitor)
        time.sleep(10)  # it starts to scrape after five
        return rig.why("--metrics", f"127.0.0.1:{monitor}", "--duration", 10)
    return Case(name, run, answer)


def tells_of_both_losses(report: Report) -> bool:
    texts = "\n".join(finding["text"] for finding in report["findings"])
    return bool(re.search(r"yard is dropping (39|40|41) packets", texts)
                and re.search(r"s2 is dropping (99|10\d) packets", texts))


CASES = [
    *sample("frigate-skipping", Cause("cpu1", "bottleneck", "450 ms.*yard drops 8 of 10 frames"),
            (r" 2\.0$", " 10"), (r" 8\.0$", " 0"), (r" 0\.45$", " 0.01")),
    *sample("otelcol-queue-full",
            Cause("otlp/store", "bottleneck", r"1000 of 1000.* (29\d|30\d) points a second"),
            (r"(queue_size\S+) 1000$", r"\1 3"), (" 300/s", " 0")),
    *sample("mediamtx-untyped", Cause("yard.*", "dropping", also=tells_of_both_losses),
            (" (40|100)/s", " 0")),
    *sample("triton-counters", Cause("detect", "bottleneck", "450 ms each, 400 ms of it queued"),
            (" 9000000/s", " 640000/s"), (" 8000000/s", " 40000/s"), (r" \d\d0000$", " 2000")),
    *sample("vector-components", Cause("parse", "bottleneck", "99% busy"), (r" 0\.99$", " 0.3")),
    *sample("vllm-names", None),
    unknown("guessed", 64, Cause("resize", "bottleneck", "64 of 64.*guess")),
    unknown("guessed-twin", 1, None),
    Case("unexplained", lambda rig: served(rig, "widgets_total 5/s\nmood 3\n"), Blind("no map")),
    nats("nats", 500, Cause("viewer", "bottleneck|hung", "bytes queued")),
    nats("nats-twin", 100000, None),
    remote_write("remote-write", 2,
                 Cause(".*remote_storage", "bottleneck", "samples queued.*guess")),
    remote_write("remote-write-twin", 0, None),
]
if MEDIAMTX:
    CASES += [mediamtx("mediamtx", 100, Cause("yard to 127.*", "dropping", "reads too slowly")),
              mediamtx("mediamtx-twin", 100000, None)]
elif not {"--recorded", "--packages"} & set(sys.argv):
    print("metrics: left out MediaMTX; put it on the PATH, or in $MEDIAMTX", file=sys.stderr)
