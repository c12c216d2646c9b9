"""A stand-in for a big kotekan node: 112 stages, with replies as large and slow as a real one's."""
import contextlib
import json
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Callable, Iterator

from .measure import costs, verdict

SHARED = Path(__file__).resolve().parents[3] / "shared"
STEPS = ("capture", "unpack", "flag", "integrate", "calibrate", "compress", "send")
Chains = list[list[str]]
BIG = [[f"/node/link_{link}/{step}" for step in STEPS] for link in range(16)]
SMALL = [chain[:5] for chain in BIG[:4]]


def stages(chains: Chains) -> list[str]:
    return [stage for chain in chains for stage in chain]


def buffers(chains: Chains) -> dict[str, Any]:
    slot = int(time.time() * 10) % 4
    user = {"last_frame_acquired": slot, "last_frame_released": slot, "marked_frame_empty": [0] * 4}
    return {writer[1:].replace("/", "_"): {
        "type": "standard", "num_frames": 4, "frame_size": 8192, "num_full_frame": 0,
        "frames": [0] * 4, "last_frame_arrival_time": time.time(),
        "producers": {writer: user}, "consumers": {reader: user}}
        for chain in chains for writer, reader in zip(chain, chain[1:])}


def tracker(unit: str, period_ms: int, count: int) -> dict[str, Any]:
    now = int(time.time() * 1000) // period_ms * period_ms
    samples = [{"timestamp": now - age * period_ms, "value": 0.0123456789012 + age * 1.1e-6}
               for age in range(count)]
    values: dict[str, Any] = {"samples": samples} if count > 1 else {"cur": samples[0]}
    return {"unit": unit, "avg": 0.0123456789012, "min": 0.0112345678901, "max": 0.0134567890123,
            "std": 0.000123456789012, **values}


def trackers(chains: Chains, count: int) -> dict[str, Any]:
    work, cpu = tracker("sec", 100, count), tracker("percent", 1000, count)
    return {**{stage: {"work_time": work} for stage in stages(chains)},
            "cpu_monitor": {f"{stage}|{9000000 + tid}|{kind}": cpu
                            for tid, stage in enumerate(stages(chains)) for kind in ("usr", "sys")}}


# Each reply, and the seconds that the real server's one thread spends on it with 112 stages.
REPLIES: dict[str, tuple[Callable[[Chains], Any], float]] = {
    "/status": (lambda _: {"running": True}, 0.0005),
    "/buffers": (buffers, 0.011),
    "/trackers_current": (lambda chains: trackers(chains, 1), 0.011),
    "/trackers": (lambda chains: trackers(chains, 110), 0.360),
    "/cpu_ult": (lambda chains: {
        stage: {str(9000000 + tid): {"usr_cpu_ult": 9.0, "sys_cpu_ult": 1.0}}
        for tid, stage in enumerate(stages(chains))}, 0.003),
    "/config": (lambda _: {}, 0.001),
    "/version": (lambda _: {"kotekan_version": "stand-in"}, 0.001),
    "/metrics": (lambda _: 'kotekan_running{stage_name="main"} 1\n', 0.0004),
}


class Server(ThreadingHTTPServer):
    busy_seconds = 0.0
    chains = BIG

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A monitor that is killed leaves its request half answered."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_GET(self) -> None:
        start = time.monotonic()
        make, seconds = REPLIES[self.path]
        reply = make(self.server.chains)
        seconds *= len(stages(self.server.chains)) / len(stages(BIG))
        body = (reply if isinstance(reply, str) else json.dumps(reply, separators=(",", ":")))
        time.sleep(max(0, start + seconds - time.monotonic()))
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())
        self.server.busy_seconds += time.monotonic() - start

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextlib.contextmanager
def serving(port: int = 0, chains: Chains = BIG) -> Iterator[Server]:
    with Server(("127.0.0.1", port), Handler) as server:
        server.chains = chains
        threading.Thread(target=server.serve_forever, args=[60], daemon=True).start()
        try:
            yield server
        finally:
            server.socket.shutdown(socket.SHUT_RDWR)  # which wakes its loop
            server.shutdown()


@contextlib.contextmanager
def fleet() -> Iterator[list[str]]:
    """64 nodes of 20 stages. Yields the options that name them."""
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(serving(chains=SMALL)) for _ in range(64)]
        yield [f"--url=127.0.0.1:{server.server_port}" for server in servers]


def run_fleet(pipetop: Path, scratch: Path) -> Iterator[str]:
    with fleet() as options:
        cost = costs({"pipetop": [pipetop, *options]}, scratch, 40, 11.5)["pipetop"]
    yield (f"64 kotekans of 20 stages: {cost.percent:.2f}% of a core "
           f"({verdict(cost.percent, 5, 3)}), peak {cost.peak_mb:.1f} MB")


def chime_receiver(pipetop: Path, scratch: Path) -> str:
    """The replay answers at once, so pipetop asks it as often as it ever would."""
    with subprocess.Popen([sys.executable, SHARED / "tools/kotekan-replay",
                           SHARED / "data/kotekan-live/chime_receiver.jsonl.xz"],
                          stdout=subprocess.PIPE, text=True) as replay:
        assert replay.stdout
        cost = costs({"pipetop": [pipetop, "--url", replay.stdout.readline().strip()]}, scratch,
                     6, 1.5)["pipetop"]
    return (f"kotekan, the CHIME receiver: {cost.percent:.2f}% of a core "
            f"({verdict(cost.percent, 1.5, 1)}), peak {cost.peak_mb:.1f} MB")


def run(pipetop: Path, scratch: Path) -> Iterator[str]:
    if SHARED.exists():
        yield chime_receiver(pipetop, scratch)
    seconds, warm_up = 90, 4.5
    with serving() as server:
        cost = costs({"pipetop": [pipetop, "--url", f"127.0.0.1:{server.server_port}"]},
                     scratch, seconds, warm_up)["pipetop"]
        share = 100 * server.busy_seconds / (seconds + warm_up)
    megabytes = len(json.dumps(trackers(BIG, 110), separators=(",", ":"))) / 1e6
    yield (f"kotekan, 112 stages, /trackers {megabytes:.1f} MB: {cost.percent:.2f}% of a core "
           f"({verdict(cost.percent, 2, 1)}), peak {cost.peak_mb:.1f} MB")
    yield f"  {share:.1f}% of the server's time ({'must met' if share < 5 else 'MISSED'})"
