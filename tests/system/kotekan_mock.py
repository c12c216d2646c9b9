"""HTTP servers on loopback for tests: one that does as it is told, and a recorded kotekan.

    kotekan = Kotekan(self, "b_slow_consumer")   # ends with the test
    batch = self.batch("--url", kotekan.address)
"""
import json
import re
import socket
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import shared


class Request(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.server.connections.add(self.connection)

    def finish(self):
        self.server.connections.discard(self.connection)
        super().finish()

    def do_GET(self):
        self.server.paths.append(self.path)
        self.server.answer(self)

    def log_message(self, *args):
        pass

    def begin(self, status=200, content_type="text/plain", **headers):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def reply(self, body, status=200, content_type="text/plain", **headers):
        body = body.encode() if isinstance(body, str) else body
        self.begin(status, content_type, Content_Length=len(body), **headers)
        self.wfile.write(body)

    def hang(self):
        self.close_connection = True
        self.connection.recv(1)

    def drip(self):
        self.begin(Content_Length=1 << 20)
        while not self.server.stopped.wait(0.05):
            self.wfile.write(b" ")

    def flood(self):
        self.begin(Content_Length=1 << 30)
        for _ in range(1 << 14):
            self.wfile.write(b"up 1   \n" * (1 << 13))

    def cut_short(self):
        self.close_connection = True
        self.begin(Content_Length=1000)
        self.wfile.write(b"up 1\n")


class Server(ThreadingHTTPServer):
    """Calls answer(request) for each GET. `paths` lists what was asked for."""

    request_queue_size = 512

    def __init__(self, case, answer, port=0, tls=None):
        super().__init__(("127.0.0.1", port), Request)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.answer = answer
        self.paths = []
        self.connections = set()
        self.stopped = threading.Event()
        self.port = self.server_address[1]
        self.address = f"127.0.0.1:{self.port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        case.addCleanup(self.stop)

    def server_bind(self):
        """Without the base class's look-up of this machine's name."""
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()

    def handle_error(self, request, address):
        if not isinstance(sys.exc_info()[1], OSError):
            super().handle_error(request, address)

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.socket.close()
        for connection in list(self.connections):
            try:
                connection.shutdown(socket.SHUT_RDWR)
            except OSError:
                pass


class Kotekan(Server):
    """Serves a scenario of ../shared/data/kotekan, with its times moved to the present.

    Each request for /buffers moves on to the next of `polls`, which are all of them unless told.
    After the last it goes round again, or with loop=False stays there, so that nothing moves.
    `overrides` maps a path to a function that answers the request instead.
    """

    def __init__(self, case, scenario, polls=None, loop=True, port=0):
        self.recorded = sorted(shared(f"kotekan/{scenario}").glob("[0-9][0-9]"))
        self.overrides = {}
        self.play(range(len(self.recorded)) if polls is None else polls, loop)
        super().__init__(case, self._answer, port)

    def play(self, polls, loop=True):
        self.loop = loop
        self.queue = list(polls)
        self._enter(self.queue[0])

    def _enter(self, poll):
        self.poll = poll
        self.shift_ms = int(time.time() * 1000) - self._index(poll)["/status"]["unix_ms"]

    def _index(self, poll):
        return json.loads((self.recorded[poll] / "_http.json").read_text())

    def _move_on(self):
        queue = self.queue
        if queue:
            self.queue = queue[1:] + queue[:1] if self.loop else queue[1:]
            self._enter(queue[0])

    def _shift(self, match):
        value = float(match[2])
        if value and match[1].startswith('"timestamp'):
            return f"{match[1]}{int(value) + self.shift_ms}"
        return f"{match[1]}{value and value + self.shift_ms / 1000}"

    def _answer(self, request):
        if request.path in self.overrides:
            return self.overrides[request.path](request)
        if request.path == "/buffers":
            self._move_on()
        for poll in [*range(self.poll, -1, -1), *range(len(self.recorded))]:
            if entry := self._index(poll).get(request.path):
                body = re.sub(r'("(?:timestamp|last_frame_arrival_time)": ?)([0-9.]+)', self._shift,
                              (self.recorded[poll] / entry["file"]).read_text())
                return request.reply(body, entry["status"], entry["content_type"])
        return request.reply('{"code":404,"message":"Not Found"}', 404, "Application/JSON")
