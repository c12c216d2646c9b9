"""Sends a presence beat at 50 Hz while a thread refreshes the catalogue.

Faulty: the whole catalogue is parsed, not its changes, and the parser keeps the interpreter's lock.
"""
import itertools
import json
import sys
import threading
import time
from pathlib import Path


def refresh(document: str) -> None:
    Path("/proc/thread-self/comm").write_text("catalogue")
    while True:
        time.sleep(1.4)
        json.loads(document)


def main() -> None:
    Path("/proc/self/comm").write_text("presence")
    rows = 110000 if sys.argv[1] == "faulty" else 100
    document = "[" + ",".join(['{"sku": "A-1041", "price": 12.5, "stock": 300}'] * rows) + "]"
    threading.Thread(target=refresh, args=(document,), daemon=True).start()
    due = time.monotonic()
    for beat in itertools.count():
        due += 0.02
        time.sleep(max(0, due - time.monotonic()))
        now = time.monotonic()
        print(beat, f"{(now - due) * 1000:.1f}", flush=True)
        if now - due > 0.02:
            due = now


main()
