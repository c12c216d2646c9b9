"""Things for a monitor to watch."""
import contextlib
import json
import mmap
import multiprocessing
import os
import struct
import subprocess
import threading
import time
from pathlib import Path
from typing import Any, Callable, Iterator

RING_BYTES = 256000
HEADER_BYTES = 384


@contextlib.contextmanager
def forked(work: Callable[[], None], count: int = 1) -> Iterator[list[int]]:
    """That many processes doing `work`, for as long as the block lasts. Yields their pids."""
    def work_apart() -> None:
        """The pipes that it inherits would join it to its siblings, as a pipeline."""
        os.closerange(3, 4096)
        for fd in range(2):
            os.dup2(os.open(os.devnull, os.O_RDWR), fd)
        work()

    workers = [multiprocessing.get_context("fork").Process(target=work_apart) for _ in range(count)]
    try:
        for worker in workers:
            worker.start()
        yield [worker.pid for worker in workers if worker.pid]
    finally:
        for worker in workers:
            if worker.pid:
                worker.kill()
                worker.join()


def ticks(hz: float) -> Iterator[int]:
    start, count = time.monotonic(), 0
    while True:
        yield count
        count += 1
        time.sleep(max(0, start + count / hz - time.monotonic()))


def wake_often() -> None:
    for _ in ticks(20):
        sum(range(1000))


def start_processes() -> None:
    """Fifty a second, each of which lives for half a second."""
    for count in ticks(50):
        os.posix_spawnp("sleep", ["sleep", "0.5"], os.environ)
        if count >= 30:
            os.wait()


class Queue:
    """A publisher that follows msgq's order of writes."""

    def __init__(self, path: Path, tag: int):
        with open(path, "w+b") as file:
            file.truncate(HEADER_BYTES + RING_BYTES)
            self.memory = mmap.mmap(file.fileno(), 0)
        self.words = memoryview(self.memory).cast("Q")
        self.words[2] = threading.get_native_id()
        self.tag, self.cycle, self.offset, self.sent = tag, 0, 0, 0

    def send(self, size: int = 344) -> None:
        message = struct.pack("<IIQQQ", 0, size // 8 - 1, 2 << 32 | 1 << 48, time.monotonic_ns(),
                              self.tag).ljust(size, b"\0")
        if self.offset + 8 + size + 8 > RING_BYTES:
            struct.pack_into("<q", self.memory, HEADER_BYTES + self.offset, -1)
            self.cycle, self.offset = self.cycle + 1, 0
            self.words[1] = self.cycle << 32
        start = HEADER_BYTES + self.offset
        self.memory[start:start + 8 + size] = struct.pack("<q", size) + message
        self.offset += 8 + size
        self.words[1] = self.cycle << 32 | self.offset
        self.sent += 1


@contextlib.contextmanager
def demo(pipetop: Path, *options: str) -> Iterator[dict[str, Any]]:
    """The demo pipeline, which ends with its standard input. Yields where to find it."""
    with subprocess.Popen([pipetop.with_name("pipetop-demo"), *options],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout
        yield json.loads(process.stdout.readline())
