"""A station looks up 40 barcodes a second over TCP.

Fault: it reconnects without TCP_NODELAY, so each request's body waits for a delayed ACK.
"""
import itertools
import os
import socket
import struct
import sys
import time
from pathlib import Path


def serve(listener: socket.socket) -> None:
    Path("/proc/self/comm").write_text("part-lookup")
    while True:
        peer, _ = listener.accept()
        with peer, peer.makefile("rb") as requests:
            while header := requests.read(4):
                code = requests.read(struct.unpack("!I", header)[0])
                peer.sendall(b"lane %d" % (sum(code) % 4))


def main() -> None:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        if os.fork() == 0:
            serve(listener)
    Path("/proc/self/comm").write_text("scan-station")
    link = socket.create_connection(address)
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    start = time.monotonic()
    for item in itertools.count():
        due = start + item / 40
        time.sleep(max(0, due - time.monotonic()))
        if item == 130 and sys.argv[1] == "faulty":
            link.close()
            link = socket.create_connection(address)
        code = b"%013d" % item
        link.sendall(struct.pack("!I", len(code)))
        link.sendall(code)
        link.recv(64)
        print(item, round((time.monotonic() - due) * 1000, 1), flush=True)


main()
