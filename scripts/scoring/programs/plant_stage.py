"""A microscope's 50 Hz focus loop holds a large map of the slide.

Fault: it collects garbage after each tile, and every collection walks the whole map.
"""
import gc
import itertools
import sys
import time
from pathlib import Path


def main() -> None:
    Path("/proc/self/comm").write_text("focus-lock")
    gc.disable()
    heights = [[0.0] for _ in range(2_000_000)]
    if sys.argv[1] != "faulty":
        gc.freeze()
    start = time.monotonic()
    for item in itertools.count():
        due = start + item / 50
        time.sleep(max(0, due - time.monotonic()))
        heights[item % len(heights)][0] = sum((pixel * item) % 255 for pixel in range(8000))
        if item % 60 == 59:
            gc.collect()
        print(item, round((time.monotonic() - due) * 1000, 1), flush=True)


main()
