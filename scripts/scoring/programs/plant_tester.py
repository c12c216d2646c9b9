"""Healthy: a test stand feeds each board's readings to a check, which exits with 1 to reject it."""
import itertools
import random
import subprocess
import time
from pathlib import Path

CHECK = "while (<STDIN>) { $bad = 1 if $_ > 3.5 } exit($bad ? 1 : 0)"


def main() -> None:
    Path("/proc/self/comm").write_text("test-stand")
    random.seed(3)
    for board in itertools.count():
        start = time.monotonic()
        with subprocess.Popen(["perl", "-e", CHECK], stdin=subprocess.PIPE, text=True) as check:
            assert check.stdin
            for _ in range(random.randint(6, 14)):
                time.sleep(0.03)  # the probe settles
                print(random.gauss(3.3, 0.12), file=check.stdin, flush=True)
        verdict = "rejected" if check.returncode else "passed"
        print(board, round((time.monotonic() - start) * 1000, 1), verdict, flush=True)
        time.sleep(random.uniform(0.1, 0.3))


main()
