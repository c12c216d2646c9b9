"""usage: queues.py chain|fan SLOW_MS ITEM_BYTES QUEUE_LIMIT

A source at 100 Hz and workers joined by multiprocessing queues, of which `middle` takes SLOW_MS an
item. In a chain each hands on to the next; in a fan the source deals to them in turn.
"""
import itertools
import multiprocessing
import sys
import time
from multiprocessing.queues import Queue
from pathlib import Path


def work(name: str, seconds: float, source: "Queue[bytes]", sink: "Queue[bytes] | None") -> None:
    Path("/proc/self/comm").write_text(name)
    while item := source.get():
        time.sleep(seconds)
        if sink:
            sink.put(item)


def main() -> None:
    is_chain, (slow_ms, size, limit) = sys.argv[1] == "chain", map(int, sys.argv[2:])
    queues: list[Queue[bytes]] = [multiprocessing.Queue(limit) for _ in range(3)]
    for i, (name, ms) in enumerate([("first", 1), ("middle", slow_ms), ("last", 1)]):
        sink = queues[i + 1] if is_chain and i < 2 else None
        multiprocessing.get_context("fork").Process(
            target=work, args=(name, ms / 1000, queues[i], sink), daemon=True).start()
    for queue in itertools.cycle(queues[:1] if is_chain else queues):
        queue.put(bytes(size))
        time.sleep(0.01)


main()
