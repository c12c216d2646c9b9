"""What the Python programs share: names for threads, pacing, and a report of each item."""
import time
from pathlib import Path


def name(text: str) -> None:
    Path("/proc/thread-self/comm").write_text(text)


def sleep_until(due: float) -> None:
    time.sleep(max(0.0, due - time.monotonic()))


def report(due: float) -> None:
    """Prints how many milliseconds after its due time an item was finished."""
    print(f"{(time.monotonic() - due) * 1000:.1f}", flush=True)
