"""usage: stream.py send|take|zmq-send|zmq-take MS BYTES [PORT]

Moves one item every MS: to standard output, from standard input, or through ZeroMQ.
"""
import importlib
import sys
import time
from collections.abc import Callable
from pathlib import Path


def step_for(role: str, size: int) -> Callable[[], object]:
    if role == "send":
        return lambda: (sys.stdout.buffer.write(b"x" * (size - 1) + b"\n"), sys.stdout.flush())
    if role == "take":
        return lambda: sys.stdin.buffer.read(size) or sys.exit()
    zmq = importlib.import_module("zmq")
    address = f"tcp://127.0.0.1:{sys.argv[4]}"
    socket = zmq.Context().socket(zmq.PUB if role == "zmq-send" else zmq.SUB)
    if role == "zmq-send":
        socket.bind(address)
        return lambda: socket.send(bytes(size))
    socket.connect(address)
    socket.subscribe(b"")
    return lambda: socket.recv()


def main() -> None:
    Path("/proc/self/comm").write_text(sys.argv[1])
    step = step_for(sys.argv[1], int(sys.argv[3]))
    while True:
        step()
        time.sleep(float(sys.argv[2]) / 1000)


main()
