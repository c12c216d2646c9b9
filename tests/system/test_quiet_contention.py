"""Contention between real processes."""
import sys

from harness import Case, main, row
from quiet import planted


class Contention(Case):
    @planted
    def test_two_busy_processes_on_one_core_are_reported_by_name(self):
        spin = ("import os, sys; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); "
                "open('/proc/self/comm', 'w').write(sys.argv[1])\nwhile True: pass")
        pids = {name: self.start(sys.executable, "-c", spin, name).pid
                for name in ("left", "right")}
        batch = self.batch("--proc-only", "-d", "0.3", "-p", pids["left"])

        def names_the_other(frame):
            finding = row(frame["findings"], kind="cpu-contention", subject="left")
            return finding and f"behind right (pid {pids['right']}," in finding["text"]

        self.assertGreater(row(batch.until(names_the_other)["processes"],
                               pid=pids["right"])["waitPercent"], 20)


if __name__ == "__main__":
    main()
