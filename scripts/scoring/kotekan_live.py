"""Faults planted in a running kotekan, with stock stages. KOTEKAN names its CPU-only build."""
import fcntl
import json
import os
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from typing import Any

from .case import HOLDS_UP, Case, Cause, Report
from .rig import DIRECT, Rig, free_port

KOTEKAN = os.environ.get("KOTEKAN", "")
SAMPLE_SECONDS = 2.56e-6  # of the default telescope
FRAME_BYTES, LARGE_FRAME_BYTES = 4096, 262144  # the latter soon fill a socket
HZ = 20
SETTLING, ONSET, DURATION = 2, 8, 22  # seconds from the start; the senders connect in the first
Block = dict[str, Any]
Pace = Callable[[float], float]  # from the seconds since the start to the pause after a frame


def steady(_: float) -> float:
    return 0


def from_onset(pause: float, lasting: float = DURATION) -> Pace:
    return lambda now: pause if ONSET <= now < ONSET + lasting else 0


def drain(read: Callable[[int], bytes], size: int, pace: Pace) -> None:
    began = time.monotonic()
    while read(size):
        time.sleep(pace(time.monotonic() - began))


def in_background(work: Callable[[], object]) -> None:
    threading.Thread(target=work, daemon=True).start()


class Node:
    """One kotekan. Its disks are named pipes, and its peers sockets, that are read at a pace."""

    def __init__(self, rig: Rig, frame_bytes: int = FRAME_BYTES, **depths: int) -> None:
        self.rig, self.frame_bytes, self.port = rig, frame_bytes, free_port()
        self.config: Block = {
            "type": "config", "log_level": "error", "cpu_affinity": sorted(os.sched_getaffinity(0)),
            "pool": {"kotekan_metadata_pool": "chimeMetadata", "num_metadata_objects": 4096},
            **{name: {"kotekan_buffer": "standard", "metadata_pool": "pool", "num_frames": depth,
                      "frame_size": frame_bytes} for name, depth in depths.items()}}

    def add(self, name: str, class_name: str, **settings: object) -> None:
        self.config[name] = {"kotekan_stage": class_name, **settings}

    def source(self, name: str, buffer: str, hz: float = HZ, stops: bool = False) -> None:
        self.add(name, "testDataGen", out_buf=buffer, type="const", value=1,
                 samples_per_data_set=round(1 / hz / SAMPLE_SECONDS),
                 num_frames=round(ONSET * hz) if stops else -1)

    def writer(self, name: str, buffer: str, pace: Pace = steady) -> None:
        path = self.rig.dir / f"{name}_0000000.raw"
        os.mkfifo(path)
        early = os.open(path, os.O_RDONLY | os.O_NONBLOCK)  # a pipe can shrink only while empty
        fcntl.fcntl(early, fcntl.F_SETPIPE_SZ, 2 * FRAME_BYTES)

        def disk() -> None:
            with path.open("rb") as pipe:
                os.close(early)
                drain(pipe.read, self.frame_bytes, pace)

        in_background(disk)
        self.add(name, "rawFileWrite", in_buf=buffer, base_dir=str(self.rig.dir), file_name=name,
                 file_ext="raw", prefix_hostname=False, num_frames_per_file=10**9)

    def sender(self, name: str, buffer: str, port: int, drops: bool) -> None:
        self.add(name, "bufferSend", buf=buffer, server_ip="127.0.0.1", server_port=port,
                 drop_frames=drops, reconnect_time=1)

    def peer(self, pace: Pace) -> int:
        listener = socket.create_server(("127.0.0.1", 0))

        def serve() -> None:
            with listener, listener.accept()[0] as connection, connection.makefile("rb") as stream:
                drain(stream.read, self.frame_bytes, pace)

        in_background(serve)
        return int(listener.getsockname()[1])

    def start(self) -> None:
        self.process = self.rig.serve(f"exec {KOTEKAN} -b 127.0.0.1:{self.port}", self.port)
        time.sleep(0.5)  # the port opens before /start exists
        self.request("/start", json.dumps(self.config).encode())

    def request(self, path: str, body: bytes | None = None) -> None:
        DIRECT.open(f"http://127.0.0.1:{self.port}{path}", body).close()

    def signal_at_onset(self, number: int) -> None:
        threading.Timer(ONSET, self.process.send_signal, [number]).start()


def ask(*nodes: Node) -> Report:
    time.sleep(SETTLING)
    urls = [f"--url=127.0.0.1:{node.port}" for node in nodes]
    return nodes[0].rig.why(*urls, "--duration", DURATION - SETTLING)


def watch(node: Node) -> Report:
    node.start()
    return ask(node)


def follow(node: Node, seconds: int) -> Report:
    """For longer than `why` watches. A finding in any frame is an alarm."""
    time.sleep(SETTLING)
    lines = subprocess.run([node.rig.pipetop, f"--url=127.0.0.1:{node.port}", "--batch", "-n",
                            str(seconds), "--format", "json"], capture_output=True, check=True,
                           **node.rig.options()).stdout.splitlines()
    frames = [json.loads(line) for line in lines]
    alarms = [each for frame in frames for each in frame["findings"] if not each["background"]]
    gaps = [gap for gap in frames[-1]["unchecked"] if gap["essential"]]
    return {"verdict": "cause" if alarms else "unknown" if gaps else "all-well", "findings": alarms,
            "text": alarms[0]["text"] if alarms else f"{len(frames)} frames with no alarm"}


def chain(rig: Rig, pace: Pace = steady, depth: int = 512, hz: float = HZ,
          stops: bool = False) -> Node:
    node = Node(rig, raw=depth, copied=depth)
    node.source("gen", "raw", hz, stops)
    node.add("copy", "bufferCopy", in_buf="raw", out_bufs=["copied"])
    node.writer("write", "copied", pace)
    return node


def delayed(rig: Rig, pace: Pace) -> Report:
    node = Node(rig, raw=128, late=8)
    node.source("gen", "raw")
    node.add("delay", "bufferDelay", in_buf="raw", out_buf="late", num_frames_to_hold=30)
    node.writer("write", "late", pace)
    return watch(node)


def valved(rig: Rig, pace: Pace) -> Report:
    node = Node(rig, raw=8, kept=8)
    node.source("gen", "raw")
    node.add("valve", "Valve", in_buf="raw", out_buf="kept")
    node.writer("write", "kept", pace)
    return watch(node)


def forked(rig: Rig, pace: Pace) -> Report:
    node = Node(rig, raw=64, even=16, odd=16)
    node.source("gen", "raw")
    node.add("split", "BufferSplit", in_buf="raw", out_bufs=["even", "odd"])
    node.writer("write_even", "even")
    node.writer("write_odd", "odd", pace)
    return watch(node)


def shared_buffer(rig: Rig, pace: Pace) -> Report:
    node = Node(rig, raw=256)
    node.source("gen", "raw")
    node.writer("archive", "raw", pace)
    node.writer("preview", "raw")
    return watch(node)


def joined(rig: Rig, hz: float = HZ, stops: bool = False, timeout: float = -1) -> Report:
    node = Node(rig, east=512, west=512, both=8)
    node.source("gen_east", "east")
    node.source("gen_west", "west", hz, stops)
    node.add("merge", "bufferMerge", in_bufs=["east", "west"], out_buf="both", timeout=timeout)
    node.writer("write", "both")
    return watch(node)


def sending(rig: Rig, pace: Pace | None, drops: bool) -> Report:
    node = Node(rig, LARGE_FRAME_BYTES, raw=32)
    node.source("gen", "raw")
    node.sender("send", "raw", node.peer(pace) if pace else free_port(), drops)
    return watch(node)


def watchdog_fires(rig: Rig) -> Report:
    node = chain(rig, from_onset(DURATION), depth=160)
    node.add("watchdog", "monitorBuffer", bufs=["copied"], fill_threshold=0.8)
    return watch(node)


def watchdog_times_out(rig: Rig) -> Report:
    node = chain(rig, stops=True)
    node.add("watchdog", "monitorBuffer", bufs=["copied"], timeout=6)
    return watch(node)


def multiplying(rig: Rig, hz: float, rivals: int = 0) -> Report:
    """A stage that computes for each sample, on the last core, where rivals come at the onset."""
    node, core = Node(rig, 4 << 20, east=4, west=4, product=4), max(os.sched_getaffinity(0))
    node.source("gen_east", "east", hz)
    node.source("gen_west", "west", hz)
    node.add("a_long_name_for_a_product", "ExampleDotProduct", in_a_buf="east", in_b_buf="west",
             out_buf="product", cpu_affinity=[core])
    node.add("dump", "hexDump", in_buf="product")
    node.start()
    for _ in range(rivals):
        rig.start(f"sleep {ONSET}; exec taskset -c {core} sha256sum /dev/zero")
    return ask(node)


def killed_after_input_stops(rig: Rig) -> Report:
    node = chain(rig, stops=True)
    node.start()
    threading.Timer(ONSET + 5, node.process.kill).start()
    return ask(node)


def has_two_causes(report: Report) -> bool:
    heads = {each["kind"] for each in report["findings"] if not each["cause"]}
    return heads >= {"process-down", "starved"}


def stopped_by_request(rig: Rig) -> Report:
    node = chain(rig)
    node.start()
    threading.Timer(ONSET, node.request, ["/stop"]).start()
    return ask(node)


def short_beside_delay(rig: Rig, depth: int) -> Report:
    node = Node(rig, raw=8, long=64, short=depth, late=8, both=8)
    node.source("gen", "raw")
    node.add("copy", "bufferCopy", in_buf="raw", out_bufs=["long", "short"], copy_metadata=True)
    node.add("delay", "bufferDelay", in_buf="long", out_buf="late", num_frames_to_hold=40)
    node.add("merge", "bufferMerge", in_bufs=["late", "short"], out_buf="both")
    node.writer("write", "both")
    return watch(node)


def two_chains(rig: Rig, pace: Pace = steady, stops: bool = False) -> Report:
    node = chain(rig)
    node.config["other"] = node.config["raw"]
    node.source("gen_other", "other", 3, stops)
    node.writer("write_other", "other", pace)
    return watch(node)


def signalled(rig: Rig, number: int) -> Report:
    node = chain(rig)
    node.start()
    node.signal_at_onset(number)
    return ask(node)


def two_nodes(rig: Rig, pace: Pace, drops: bool) -> tuple[Node, Node]:
    near, far = Node(rig, LARGE_FRAME_BYTES, raw=32), Node(rig, LARGE_FRAME_BYTES, received=32)
    port = free_port()
    far.add("receive", "bufferRecv", buf="received", listen_port=port, drop_frames=drops,
            num_threads=2)
    far.writer("write", "received", pace)
    near.source("gen", "raw")
    near.sender("send", "raw", port, drops)
    far.start()
    near.start()
    return near, far


def sender_dies(rig: Rig) -> Report:
    near, far = two_nodes(rig, steady, True)
    near.signal_at_onset(signal.SIGKILL)
    return ask(far)


def ten_minutes(rig: Rig) -> Report:
    node = Node(rig, raw=8, long=256, short=8, late=8, kept=8, slow=4, even=4, odd=4, both=16)
    node.source("gen", "raw")
    node.add("copy", "bufferCopy", in_buf="raw", out_bufs=["long", "short"], copy_metadata=True)
    node.add("delay", "bufferDelay", in_buf="long", out_buf="late", num_frames_to_hold=240)
    node.add("split", "BufferSplit", in_buf="late", out_bufs=["even", "odd"])
    node.add("merge", "bufferMerge", in_bufs=["even", "odd"], out_buf="both")
    node.writer("write", "both")
    node.add("valve", "Valve", in_buf="short", out_buf="kept")
    node.sender("send", "kept", node.peer(steady), True)
    node.source("gen_slow", "slow", 0.5)
    node.writer("write_slow", "slow")
    node.add("watchdog", "monitorBuffer", bufs=["raw", "long"], fill_threshold=0.98)
    node.start()
    return follow(node, 600)


SLOW, STALLED = from_onset(1.5 / HZ), from_onset(DURATION)
WRITER_IS_SLOW = Cause("/write", "bottleneck")
ALONE = [
    Case("slow_disk", lambda rig: watch(chain(rig, SLOW)), WRITER_IS_SLOW),
    Case("slightly_slow_disk", lambda rig: watch(chain(rig, from_onset(1.08 / HZ))),
         WRITER_IS_SLOW),
    Case("disk_stalls_once", lambda rig: watch(chain(rig, from_onset(4, lasting=1), depth=16)),
         Cause("/write", HOLDS_UP)),
    Case("disk-twin", lambda rig: watch(chain(rig)), None),
    Case("bursty_disk-twin", lambda rig: watch(chain(rig, lambda now: 0.8 * (now % 3 < 0.5))),
         None),
    Case("slow_disk_behind_delay", lambda rig: delayed(rig, SLOW), WRITER_IS_SLOW),
    Case("delay-twin", lambda rig: delayed(rig, steady), None),
    Case("slow_disk_behind_valve", lambda rig: valved(rig, SLOW), WRITER_IS_SLOW),
    Case("valve-twin", lambda rig: valved(rig, steady), None),
    Case("one_branch_hangs", lambda rig: forked(rig, STALLED), Cause("/write_odd", "hung")),
    Case("fork-twin", lambda rig: forked(rig, steady), None),
    Case("one_reader_is_slow", lambda rig: shared_buffer(rig, SLOW),
         Cause("/archive", "bottleneck")),
    Case("readers-twin", lambda rig: shared_buffer(rig, steady), None),
    Case("one_input_stops", lambda rig: joined(rig, stops=True), Cause("/gen_west", "starved")),
    Case("one_input_is_slow", lambda rig: joined(rig, hz=0.7 * HZ), Cause("/gen_west", "starved")),
    Case("optional_input_stops", lambda rig: joined(rig, stops=True, timeout=0.01),
         Cause("/gen_west", "starved")),
    Case("join-twin", joined, None),
    Case("fast_input_stops", lambda rig: watch(chain(rig, depth=8, hz=200, stops=True)),
         Cause("/gen", "starved")),
    Case("fast-twin", lambda rig: watch(chain(rig, depth=8, hz=200)), None),
    Case("rare_input_stops", lambda rig: watch(chain(rig, depth=4, hz=1, stops=True)),
         Cause("/gen", "starved")),
    Case("rare-twin", lambda rig: watch(chain(rig, depth=4, hz=0.4)), None),
    Case("peer_is_slow", lambda rig: sending(rig, from_onset(3 / HZ), True),
         Cause("/send", words="down or slow")),
    Case("peer_stalls", lambda rig: sending(rig, STALLED, False),
         Cause("/send", "hung", "down or slow")),
    Case("peer_is_absent", lambda rig: sending(rig, None, False),
         Cause("/send", "hung", "down or slow")),
    Case("peer-twin", lambda rig: sending(rig, steady, True), None),
    Case("watchdog_fires", watchdog_fires, Cause("/write", "hung")),
    Case("watchdog_times_out", watchdog_times_out, Cause("/gen", "starved")),
    Case("killed_after_input_stops", killed_after_input_stops, Cause(".*", also=has_two_causes)),
    Case("computes_too_long", lambda rig: multiplying(rig, 1000),
         Cause("/a_long_name_for_a_product", "bottleneck", "CPU")),
    Case("rivals_on_its_core", lambda rig: multiplying(rig, 100, rivals=5),
         Cause(".*", "cpu-contention", "/a_long_name_for_a_product.*sha256sum")),
    Case("product-twin", lambda rig: multiplying(rig, HZ), None),
    Case("stopped_by_request", stopped_by_request, Cause(".*", "source-lost", "not running")),
    Case("short_beside_delay", lambda rig: short_beside_delay(rig, 16),
         Cause("/merge", "starved", "short")),
    Case("long_beside_delay-twin", lambda rig: short_beside_delay(rig, 64), None),
    Case("minor_chain_hangs", lambda rig: two_chains(rig, STALLED), Cause("/write_other", "hung")),
    Case("minor_chain_stops", lambda rig: two_chains(rig, stops=True),
         Cause("/gen_other", "starved")),
    Case("two_chains-twin", two_chains, None),
    Case("segfault", lambda rig: signalled(rig, signal.SIGSEGV),
         Cause(".*", "source-lost|process-down")),
    Case("suspended", lambda rig: signalled(rig, signal.SIGSTOP), Cause(".*", words="stopped")),
    Case("killed", lambda rig: signalled(rig, signal.SIGKILL),
         Cause(".*", "source-lost|process-down")),
    Case("ten_minutes-twin", ten_minutes, None),
]
WITH_A_RECEIVER = [
    Case("far_disk_is_slow", lambda rig: ask(*two_nodes(rig, from_onset(2 / HZ), True)),
         Cause("/write", "bottleneck", "/write on 127")),
    Case("far_disk_stalls", lambda rig: ask(*two_nodes(rig, STALLED, False)),
         Cause("/write", "hung", "/write on 127")),
    Case("sender_dies", sender_dies, Cause("/receive", "starved")),
    Case("two_nodes-twin", lambda rig: ask(*two_nodes(rig, steady, True)), None),
]
# bufferRecv listens on every interface, so its cases run only where loopback is the only one.
IS_ISOLATED = [name for _, name in socket.if_nameindex()] == ["lo"]
CASES = ALONE + WITH_A_RECEIVER * IS_ISOLATED if KOTEKAN else []
