"""Stand-ins and clients for the cases of scoring/metrics.py. Everything is on loopback.

serve FILE PORT         serves the file; a value written N/s grows by N a second
store PORT SECONDS      accepts whatever is posted, and takes that long over each
nats-send PORT RATE     publishes RATE kB a second
nats-take PORT RATE     subscribes under the name viewer, and reads RATE kB a second at most
rtsp-take PORT RATE     plays the path yard over TCP, and reads RATE kB a second at most
"""
import http.server
import re
import socket
import sys
import time
from pathlib import Path

STEP = 0.02  # seconds


def serve(path: str, port: str) -> None:
    text, began = Path(path).read_text(), time.monotonic()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            age = time.monotonic() - began
            body = re.sub(r"([\d.]+)/s\b", lambda rate: f"{float(rate[1]) * age:.15g}", text)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(body.encode())
    http.server.HTTPServer(("127.0.0.1", int(port)), Handler).serve_forever()


def store(port: str, seconds: str) -> None:
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            time.sleep(float(seconds))
            self.send_response(204)
            self.end_headers()
    http.server.HTTPServer(("127.0.0.1", int(port)), Handler).serve_forever()


def connect(port: str) -> socket.socket:
    peer = socket.socket()
    peer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 18)
    peer.connect(("127.0.0.1", int(port)))
    return peer


def take(peer: socket.socket, rate: str) -> None:
    began, taken = time.monotonic(), 0
    while piece := peer.recv(1 << 16):
        taken += len(piece)
        time.sleep(max(0, began + taken / 1000 / float(rate) - time.monotonic()))


def nats_send(port: str, rate: str) -> None:
    peer, size = connect(port), int(float(rate) * 1000 * STEP)
    peer.sendall(b'CONNECT {"name":"camera","verbose":false}\r\n')
    while True:
        peer.sendall(b"PUB frames %d\r\n%s\r\n" % (size, bytes(size)))
        time.sleep(STEP)


def nats_take(port: str, rate: str) -> None:
    peer = connect(port)
    peer.sendall(b'CONNECT {"name":"viewer","verbose":false}\r\nSUB frames 1\r\n')
    take(peer, rate)


def rtsp_take(port: str, rate: str) -> None:
    peer, url = connect(port), f"rtsp://127.0.0.1:{port}/yard"

    def ask(request: str, header: str) -> str:
        peer.sendall(f"{request} RTSP/1.0\r\nCSeq: 1\r\n{header}\r\n\r\n".encode())
        return peer.recv(4096).decode("latin-1")
    setup = f"SETUP {url}/trackID=0", "Transport: RTP/AVP/TCP;unicast;interleaved=0-1"
    ask(f"PLAY {url}", re.findall(r"Session: \w+", ask(*setup))[0])
    take(peer, rate)


{"serve": serve, "store": store, "nats-send": nats_send, "nats-take": nats_take,
 "rtsp-take": rtsp_take}[sys.argv[1]](*sys.argv[2:])
