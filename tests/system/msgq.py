"""Writes openpilot's queue files as its publishers do, and takes its logs apart."""
import mmap
import os
import struct
import subprocess
import threading

from harness import shared

ROAD_CAMERA, CAR_STATE, PROC_LOG, MANAGER_STATE, ERROR_LOG = 1, 21, 32, 76, 83  # tags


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
    data_words = min(len(body) // 8, 0xffff)
    words = struct.pack("<IHHQHB5xIHH", 0, 2, 1, stamp, tag, not valid, 0, data_words, 0) + body
    return struct.pack("<II", 0, len(words) // 8) + words


def text_event(tag, stamp, text):
    """A message whose whole body is the text."""
    message = bytearray(event(tag, stamp, text + b"\0"))
    message[32:40] = struct.pack("<II", 1, (len(text) + 1) << 3 | 2)
    return bytes(message)


def list_event(tag, stamp, pointer, entries):
    """A message with a list at that pointer of its body. An entry is two words and a name."""
    size, names = 3 * len(entries), b"".join(name.ljust(8, b"\0") for _, name in entries)
    pointers = [bytes(8)] * 3
    pointers[pointer] = struct.pack("<II", (2 - pointer) << 2 | 1, size << 3 | 7)
    elements = b"".join(
        data.ljust(16, b"\0") + struct.pack("<II", (size - 3 * (i + 1) + i) << 2 | 1,
                                            (len(name) + 1) << 3 | 2)
        for i, (data, name) in enumerate(entries))
    message = bytearray(event(tag, stamp, b"".join(pointers) + struct.pack(
        "<IHH", len(entries) << 2, 2, 1) + elements + names))
    message[36:40] = struct.pack("<HH", 0, 3)
    return bytes(message)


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
