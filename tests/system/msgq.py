"""Writes openpilot's queue files as its publishers do, and takes its logs apart."""
import mmap
import os
import struct
import subprocess
import threading

from harness import shared


class Queue:
    """A publisher. `ring` is in bytes."""

    def __init__(self, path, slots=15, ring=256000):
        self.slots, self.ring, self.header = slots, ring, 24 + 24 * slots
        fd = os.open(path, os.O_RDWR | os.O_CREAT, 0o664)
        os.ftruncate(fd, self.header + ring)
        self.map = mmap.mmap(fd, 0)
        os.close(fd)
        # Assigning to an item is one store, as the write pointer needs; struct.pack_into is not.
        self.words = memoryview(self.map).cast("Q")
        self.words[2] = threading.get_native_id()

    def send(self, payload):
        cycle, offset = divmod(self.words[1], 1 << 32)
        span = 8 + (len(payload) + 7) // 8 * 8
        if offset + span + 8 >= self.ring:
            self.words[(self.header + offset) // 8] = (1 << 64) - 1
            cycle, offset = cycle + 1, 0
            self.words[1] = cycle << 32
        start = self.header + offset
        self.map[start:start + 8 + len(payload)] = struct.pack("<q", len(payload)) + payload
        self.words[1] = cycle << 32 | offset + span

    def subscribe(self, thread_id):
        """Adds a reader that never reads."""
        slot = self.words[0]
        for table, value in enumerate((self.words[1], 1, thread_id)):
            self.words[3 + table * self.slots + slot] = value
        self.words[0] = slot + 1


def event(tag, stamp, body=b"", valid=True):
    """A message whose body is a struct with this data and no pointers."""
    body += bytes(-len(body) % 8)
    words = struct.pack("<IHHQHB5xIHH", 0, 2, 1, stamp, tag, not valid, 0, len(body) // 8, 0) + body
    return struct.pack("<II", 0, len(words) // 8) + words


def _envelope(message):
    """Where the Event's data starts, for a message whose root lies first, as builders put it."""
    return (struct.unpack_from("<I", message)[0] + 3) // 2 * 8 + 8


def stamp_of(message):
    return struct.unpack_from("<Q", message, _envelope(message))[0]


def tag_of(message):
    return struct.unpack_from("<H", message, _envelope(message) + 8)[0]


def restamped(message, stamp):
    start = _envelope(message)
    return message[:start] + struct.pack("<Q", stamp) + message[start + 8:]


def split(log):
    """The messages of a decompressed log."""
    messages, start = [], 0
    while start < len(log):
        segments = struct.unpack_from("<I", log, start)[0] + 1
        words = struct.unpack_from(f"<{segments}I", log, start + 4)
        size = (segments + 2) // 2 * 8 + 8 * sum(words)
        messages.append(log[start:start + size])
        start += size
    return messages


def stream(name):
    """The messages of one of the shared streams."""
    path = shared(f"openpilot/streams/{name}.rlog.zst")
    return split(subprocess.run(["zstd", "-dc", path], check=True, capture_output=True).stdout)
