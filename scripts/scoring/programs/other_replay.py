"""Keeps recent frames for instant replay. In the fault nothing bounds them."""
from collections import deque

from other_cycle import FAULTY, begin, compute, ticks

begin("replay")
frames: deque[bytes] = deque(maxlen=None if FAULTY else 6)
for cycle in ticks(24):
    frames.append(bytes([cycle % 255 + 1]) * (1280 * 720 * 3 // 2))
    compute(0.002)
    print(cycle, flush=True)
