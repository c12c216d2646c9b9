"""Draws a display at 50 Hz, which takes a third of a core."""
from other_cycle import begin, compute, ticks

begin("kiosk")
for cycle in ticks(50):
    compute(0.0065)
    print(cycle, flush=True)
