"""Stand-ins for profiled programs, on loopback: they replay recordings, or streams made here."""
import socket
import struct
import threading

from harness import FIXTURES

PROTOCOLS = {"0.9.1": 63, "0.10": 64, "0.11.0": 66, "0.11.1": 69, "0.12": 74, "0.13": 76,
             "0.14": 82}
MS = 1_000_000


class Server:
    """Calls serve(connection) for one connection after another, until the test ends."""

    def __init__(self, case, scheme, serve):
        self.socket = socket.create_server(("127.0.0.1", 0))
        self.url = f"{scheme}://127.0.0.1:{self.socket.getsockname()[1]}"
        case.addCleanup(self.socket.close)
        case.addCleanup(self.socket.shutdown, socket.SHUT_RDWR)
        threading.Thread(target=self._run, args=[serve], daemon=True).start()

    def _run(self, serve):
        while True:
            try:
                connection, _ = self.socket.accept()
            except OSError:
                return
            with connection:
                try:
                    serve(connection)
                except OSError:
                    pass


def drain(connection):
    """All that the other side says until it hangs up."""
    return b"".join(iter(lambda: connection.recv(65536), b""))


class Tracy(Server):
    """Speaks one version, and gives its stream once. `heard` is what came after the handshake."""

    def __init__(self, case, protocol, stream):
        self.protocol, self.stream = protocol, stream
        self.heard, self.done = b"", threading.Event()
        super().__init__(case, "tracy", self._serve)

    def _serve(self, connection):
        hello = connection.recv(12, socket.MSG_WAITALL)
        if self.done.is_set():
            connection.sendall(b"\3")
        elif hello != b"TracyPrf" + struct.pack("<I", self.protocol):
            connection.sendall(b"\2")
        else:
            connection.sendall(self.stream)
            self.heard = drain(connection)
            self.done.set()


def recorded_tracy(release):
    return (FIXTURES / "profilers" / f"tracy-{release}.bin").read_bytes()


def _varint(value):
    return bytes([value]) if value < 251 else b"\xfd" + struct.pack("<Q", value)


def _text(data):
    return _varint(len(data)) + data


def puffin_frame(number, threads, ids):
    """`threads` maps names to lists of (name, start ms, end ms, children...). `ids` grows."""
    known = len(ids)

    def scopes(calls):
        stream = b""
        for name, start, end, *children in calls:
            inner = scopes(children)
            stream += struct.pack("<cIqBQ", b"(", ids.setdefault(name, len(ids) + 1),
                                  round(start * MS), 0, len(inner))
            stream += inner + struct.pack("<cq", b")", round(end * MS))
        return stream

    payload = _varint(len(threads)) + b"".join(
        b"\0" + _text(name.encode()) + _text(scopes(calls)) + bytes(4)
        for name, calls in threads.items())
    table = _varint(len(ids) - known) + b"".join(
        b"\1" + _varint(id) + b"\1" + _text(name.encode()) + _text(b"f") + _text(b"a.rs") + b"\1"
        for name, id in list(ids.items())[known:])
    meta = _varint(number) + bytes(4)
    return (b"PFD4" + struct.pack("<I", len(meta)) + meta + struct.pack("<IB", len(payload), 0)
            + payload + struct.pack("<I", len(table)) + table)


def puffin_packets(frames):
    return b"".join(b"\2\0" + frame for frame in frames)


def split_puffin_packets(stream):
    """The frames of what a server sent."""
    frames, at = [], 0
    while at < len(stream):
        start = at + 2
        at += 6
        for head in 4, 5, 4:
            at += head + struct.unpack_from("<I", stream, at)[0]
        frames.append(stream[start:at])
    return frames
