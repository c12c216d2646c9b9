"""usage: cramped.py SCENE faulty|healthy UID

Stages one cause beneath a program, prints the victim's pid, and tidies up on SIGTERM. It starts as
root if the scene needs a cgroup or a namespace; the scene's processes then become UID.
"""
import contextlib
import ctypes
import fcntl
import hashlib
import itertools
import mmap
import os
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

FAULTY = sys.argv[2] == "faulty"
UID = int(sys.argv[3])
MIB = 1 << 20
LIFE = 60  # seconds, in case nobody ends it
NEW_MOUNTS, NEW_PIDS, NEW_NETWORK = 0x20000, 0x20000000, 0x40000000
libc = ctypes.CDLL(None, use_errno=True)
cleanup = contextlib.ExitStack()
Step = Callable[[], object]
SCENES: dict[str, Callable[[], int]] = {}


def scene(stage: Callable[[], int]) -> Callable[[], int]:
    SCENES[stage.__name__] = stage
    return stage


def burn(seconds: float) -> None:
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass


def paced(period: float, step: Step) -> None:
    due = time.monotonic()
    while True:
        time.sleep(max(0, due - time.monotonic()))
        with contextlib.suppress(OSError, RuntimeError):
            step()
        due += period * (1 + int((time.monotonic() - due) / period))


def end(pid: int) -> None:
    with contextlib.suppress(ChildProcessError):
        if os.waitpid(pid, os.WNOHANG)[0] == 0:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def spawn(name: str, body: Step, as_root: Sequence[Step] = ()) -> int:
    if pid := os.fork():
        cleanup.callback(end, pid)
        return pid
    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.alarm(LIFE)
        Path("/proc/self/comm").write_text(name)
        for step in as_root:
            step()
        if UID:
            os.setgid(UID)
            os.setuid(UID)
            libc.prctl(4, 1, 0, 0, 0)  # dumpable again, so that its owner may look at it
        body()
    finally:
        os._exit(0)


def cgroup(controller: str, settings: dict[str, int], parent: Path | None = None) -> Path:
    """A new group of version 1, below this process's own."""
    own = next(line.split(":", 2)[2] for line in Path("/proc/self/cgroup").read_text().split()
               if controller in line.split(":")[1].split(","))
    path = (parent or Path(f"/sys/fs/cgroup/{controller}{own}")) / f"scene-{os.getpid()}"
    path.mkdir()
    cleanup.callback(path.rmdir)
    for key, value in settings.items():
        (path / key).write_text(str(value))
    return path


def join(group: Path) -> Step:
    return lambda: (group / "cgroup.procs").write_text(str(os.getpid()))


def loop(work: float = 0.002, period: float = 0.02) -> Step:
    return lambda: paced(period, lambda: burn(work))


@scene
def parent_quota() -> int:
    """A neighbour in the pod spends the quota that both share."""
    pod = cgroup("cpu", {"cpu.shares": 65536, "cpu.cfs_quota_us": 25000 if FAULTY else 150000})
    spawn("sidecar", loop(0.015, 0.05), [join(pod)])
    return spawn("tracker", loop(), [join(cgroup("cpu", {}, pod))])


@scene
def real_time_budget() -> int:
    group = cgroup("cpu", {"cpu.rt_runtime_us": 200000})
    return spawn("servo", loop(0.004 if FAULTY else 0.001, 0.01), [
        join(group), pin,
        lambda: os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(10))])


@scene
def eviction() -> int:
    """The model's weights do not fit in the container."""
    def infer() -> None:
        with open("weights", "w+b") as file:
            for _ in range(48):
                file.write(bytes(MIB))
                os.fsync(file.fileno())
            weights = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        paced(0.05, lambda: weights[::65536])
    limit = (32 if FAULTY else 128) * MIB
    return spawn("inference", infer, [join(cgroup("memory", {"memory.limit_in_bytes": limit}))])


@scene
def tasks() -> int:
    """Each request starts a thread, which never ends."""
    def serve() -> None:
        threading.Thread(target=time.sleep, args=[LIFE if FAULTY else 0.01]).start()
    return spawn("gateway", lambda: paced(0.05, serve), [join(cgroup("pids", {"pids.max": 50}))])


def private_tmpfs(place: str, options: str) -> None:
    """The scene, and all that it starts, get a filesystem that nobody else sees."""
    assert libc.unshare(NEW_MOUNTS) == 0
    subprocess.run(["mount", "--make-rprivate", "/"], check=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", options, "scene", place], check=True)


@scene
def shared_memory() -> int:
    """A loader's batches outgrow the container's /dev/shm."""
    def load() -> None:
        with open("/dev/shm/batches", "w+b") as file:
            file.truncate(256 * MIB)
            batches = mmap.mmap(file.fileno(), 0)
        slots = itertools.cycle(range(0, (256 if FAULTY else 2) * MIB, MIB // 4))

        def fill() -> None:
            batches.seek(next(slots))
            batches.write(bytes(MIB // 4))
        paced(0.05, fill)
    private_tmpfs("/dev/shm", "size=16m")
    return spawn("loader", load)


@scene
def full_disk() -> int:
    def record() -> None:
        with open("out/video", "wb", buffering=0) as file:
            paced(0.04, lambda: (FAULTY or file.seek(0), file.write(bytes(MIB // 8))))
    Path("out").mkdir()
    private_tmpfs("out", "size=8m")
    return spawn("recorder", record)


@scene
def inodes() -> int:
    """A file for each frame, which is never open for long."""
    names = itertools.count() if FAULTY else itertools.cycle(range(9))
    Path("out").mkdir()
    private_tmpfs("out", "size=64m,nr_inodes=100")
    os.chdir("out")
    return spawn("snapshots", lambda: paced(0.03, lambda: Path(f"{next(names)}").write_text("x")))


def die_later(number: int) -> None:
    time.sleep(2.5)
    if number:
        os.kill(os.getpid(), number)


@scene
def crash() -> int:
    def decode() -> None:
        if FAULTY:
            threading.Timer(2.5, lambda: ctypes.string_at(8)).start()
        loop()()
    return spawn("decoder", decode)


@scene
def child_crash() -> int:
    """A worker ends while its parent goes on: in the twin, with status 0."""
    def supervise() -> None:
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        if os.fork() == 0:
            Path("/proc/self/comm").write_text("worker")
            return die_later(signal.SIGABRT if FAULTY else 0)
        loop()()
    return spawn("supervisor", supervise)


def in_bursts(stop: Step, resume: Step, length: float, period: float) -> None:
    def burst() -> None:
        stop()
        time.sleep(length)
        resume()
    if FAULTY:
        threading.Thread(target=paced, args=[period, burst], daemon=True).start()


@scene
def stop_bursts() -> int:
    pid = spawn("player", loop())
    in_bursts(lambda: os.kill(pid, signal.SIGSTOP), lambda: os.kill(pid, signal.SIGCONT), 0.08, 0.7)
    return pid


@scene
def debugger() -> int:
    """A tracer holds it at a breakpoint; in the twin it is only attached."""
    seize, interrupt = 0x4206, 0x4207

    def trace() -> None:
        libc.ptrace(seize, pid, 0, 0)
        time.sleep(1.5)
        if FAULTY:
            libc.ptrace(interrupt, pid, 0, 0)
        time.sleep(LIFE)
    pid = spawn("planner", loop())
    spawn("gdb", lambda: None, [trace])
    return pid


@scene
def freezer() -> int:
    state = cgroup("freezer", {}) / "freezer.state"
    pid = spawn("mapper", loop(), [join(state.parent)])
    until = time.monotonic() + 9

    def freeze() -> None:
        if time.monotonic() < until:
            state.write_text("FROZEN")

    def thaw_for_good() -> None:
        nonlocal until
        until = 0
        state.write_text("THAWED")
    cleanup.callback(thaw_for_good)
    in_bursts(freeze, lambda: state.write_text("THAWED"), 0.15, 0.6)
    return pid


def pin() -> None:
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])


@scene
def crowd() -> int:
    """Six threads that compute outside the interpreter's lock, on one core."""
    def encode() -> None:
        for _ in range(6 if FAULTY else 1):
            threading.Thread(target=paced, args=[
                0.04, lambda: hashlib.pbkdf2_hmac("sha1", b"", b"", 50000)]).start()
        time.sleep(LIFE)
    return spawn("encoder", encode, [pin])


@scene
def unseen_rival() -> int:
    """The victim is in a pid namespace, where pipetop joins it; its rival is outside."""
    pin()
    spawn("neighbour", lambda: burn(LIFE if FAULTY else 0))
    assert libc.unshare(NEW_PIDS | NEW_MOUNTS) == 0
    assert libc.mount(None, b"/", None, 0x44000, None) == 0  # makes every mount private
    return spawn("mixer", loop(0.012 if FAULTY else 0.004),
                 [lambda: libc.mount(b"proc", b"/proc", b"proc", 0, None)])


def private_network() -> None:
    assert libc.unshare(NEW_NETWORK) == 0
    with socket.socket() as control:
        fcntl.ioctl(control, 0x8914, struct.pack("16sH22x", b"lo", 0x41))  # sets it up


def connection(sender: tuple[str, Callable[[socket.socket], object]],
               receiver: tuple[str, Callable[[socket.socket], object]],
               prepare: Callable[[socket.socket], object] = id) -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        prepare(server)
        address = server.getsockname()
        spawn(receiver[0], lambda: receiver[1](server.accept()[0]))
    return spawn(sender[0], lambda: sender[1](socket.create_connection(address)))


def stream(peer: socket.socket, size: int) -> None:
    peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    paced(0.01, lambda: peer.sendall(bytes(size)))


@scene
def slow_reader() -> int:
    def view(peer: socket.socket) -> None:
        while peer.recv(65536, socket.MSG_WAITALL):
            time.sleep(0.05 if FAULTY else 0)
    return connection(("camera", lambda peer: stream(peer, 65536)), ("viewer", view))


@scene
def slow_reader_inside() -> int:
    private_network()
    return slow_reader()


@scene
def retransmissions() -> int:
    """A filter at the receiver drops one segment in ten, as a bad radio link would."""
    def add_filter(server: socket.socket) -> None:  # as root; its connections inherit it
        steps = [(0x20, 0, 0, 0xfffff038), (0x35, 0, 1, 2 ** 32 // 10 if FAULTY else 0),
                 (0x06, 0, 0, 0xffffffff), (0x06, 0, 0, 0)]  # a random number; keep, or drop
        code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
        server.setsockopt(socket.SOL_SOCKET, 26, struct.pack("HP", 4, ctypes.addressof(code)))

    def view(peer: socket.socket) -> None:
        while peer.recv(65536):
            pass
    return connection(("camera", lambda peer: stream(peer, 1200)), ("viewer", view), add_filter)


@scene
def nagle() -> int:
    """Each request is a header and a body, written apart."""
    def ask(peer: socket.socket) -> None:
        peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, not FAULTY)
        paced(0.02, lambda: (peer.send(bytes(8)), peer.send(bytes(92)), peer.recv(9)))

    def answer(peer: socket.socket) -> None:
        while peer.recv(100, socket.MSG_WAITALL):
            peer.send(b"ok")
    return connection(("teleop", ask), ("robot", answer))


@scene
def udp_inside() -> int:
    private_network()
    with socket.socket(type=socket.SOCK_DGRAM) as port:
        port.bind(("127.0.0.1", 0))
        address = port.getsockname()
        pid = spawn("lidar", lambda: paced(0.01, lambda: [
            port.recv(2000, socket.MSG_DONTWAIT) for _ in range(2 if FAULTY else 99)]))
    sensor = socket.socket(type=socket.SOCK_DGRAM)
    spawn("sensor", lambda: paced(0.01, lambda: [
        sensor.sendto(bytes(1200), address) for _ in range(5)]))
    return pid


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with cleanup:
        print(SCENES[sys.argv[1]](), flush=True)
        deadline = time.monotonic() + LIFE
        while time.monotonic() < deadline:
            time.sleep(0.05)
            with contextlib.suppress(ChildProcessError):
                os.waitpid(-1, os.WNOHANG)


main()
