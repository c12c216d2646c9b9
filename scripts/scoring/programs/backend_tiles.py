"""Serves 30 map tiles a second from files, with a limit of 128 descriptors.

Faulty: no tile is closed, so after about 4 s each request fails, and is retried without end.
"""
import itertools
import os
import resource
import sys
import time
from pathlib import Path


def open_tile(path: Path) -> int:
    while True:
        try:
            return os.open(path, os.O_RDONLY)
        except OSError as error:
            print(error, file=sys.stderr)
            time.sleep(0.5)


def main() -> None:
    Path("/proc/self/comm").write_text("tile-server")
    resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))
    path = Path("tile.bin")
    path.write_bytes(bytes(16384))
    start = time.monotonic()
    for request in itertools.count():
        due = start + request / 30
        time.sleep(max(0, due - time.monotonic()))
        tile = open_tile(path)
        os.read(tile, 16384)
        if sys.argv[1] != "faulty":
            os.close(tile)
        print(request, f"{(time.monotonic() - due) * 1000:.1f}", flush=True)


main()
