"""What a capture says of a steady load, held against the CPU time that the load really got."""
import json
import statistics
import sys

from harness import Case, main, wait_for
from quiet import planted

# Works for 3 ms of each 10, and logs the time and the CPU time that it really got.
LOAD = """
import sys, time
with open(sys.argv[1], "w", buffering=1) as log:
    while True:
        due, goal = time.monotonic() + 0.01, time.process_time() + 0.003
        while time.process_time() < goal:
            pass
        print(time.monotonic(), time.process_time(), file=log)
        time.sleep(max(0, due - time.monotonic()))
"""


class SteadyLoad(Case):
    @planted
    def test_a_steady_load_reads_within_three_points_by_the_clock(self):
        log = self.dir / "load.log"
        load = self.start(sys.executable, "-c", LOAD, log)
        wait_for(lambda: log.exists() and log.stat().st_size)
        self.pipetop("capture", "--proc-only", "--duration", 2, "-p", load.pid, "-o", "out.json")
        capture = json.loads((self.dir / "out.json").read_text())
        instance, = capture["processes"]["instances"]
        first, last = instance["firstObservedMonotonic"], instance["lastObservedMonotonic"]
        points = [tuple(map(float, line.split())) for line in log.read_text().splitlines()[:-1]]
        points = [point for point in points if first <= point[0] <= last]
        shares = [100 * (b[1] - a[1]) / (b[0] - a[0]) for a, b in zip(points, points[5:])]
        low, median, high = statistics.quantiles(shares) if len(shares) > 2 else (0, 0, 100)
        if high - low > 3:
            self.skipTest("the machine is too busy: by its own clock the load was not steady")
        self.assertAlmostEqual(instance["cpuClockPercent"]["p50"], median, delta=3)


if __name__ == "__main__":
    main()
