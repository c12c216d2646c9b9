"""The threads of real programs, at whatever level this machine allows."""
import ctypes
import os
import struct
import sys
from pathlib import Path

from harness import Case, main, row

PRELUDE = """
import ctypes, queue, threading, time
libc = ctypes.CDLL(None)
def start(name, work, *arguments):
    def run():
        libc.prctl(15, name.encode())
        work(*arguments)
    threading.Thread(target=run).start()
"""
PIPELINE = PRELUDE + """
items = queue.Queue()
def camera():
    while True:
        time.sleep(0.02)
        items.put(0)
def encoder():
    while True:
        items.get()
start("camera", camera)
for _ in range(3):
    start("encoder", encoder)
"""
DEADLOCK = PRELUDE + """
a, b, both = ctypes.create_string_buffer(64), ctypes.create_string_buffer(64), threading.Barrier(2)
def take(first, second):
    libc.pthread_mutex_lock(first)
    both.wait()
    libc.pthread_mutex_lock(second)
start("left", take, a, b)
start("right", take, b, a)
"""


def may_trace():
    """Whether the kernel gives this user the switch records of its own threads."""
    software, dummy, size = 1, 9, 128
    exclude_kernel, exclude_hypervisor, context_switch = 1 << 5, 1 << 6, 1 << 26
    attributes = struct.pack("IIQ24xQ", software, size, dummy,
                             exclude_kernel | exclude_hypervisor | context_switch)
    perf_event_open = {"x86_64": 298, "aarch64": 241}.get(os.uname().machine, -1)
    fd = ctypes.CDLL(None).syscall(perf_event_open, attributes.ljust(size, b"\0"), 0, -1, -1, 0)
    if fd >= 0:
        os.close(fd)
    return fd >= 0


class Threads(Case):
    def watch(self, program, *options):
        self.pid = self.start(sys.executable, "-c", program).pid
        return self.batch("--proc-only", "-d", "0.5", "-p", self.pid, *options)

    def test_threads_are_stages_with_a_pool_as_one(self):
        def is_settled(frame):
            camera = row(frame["stages"], name="camera")
            return camera and camera["rateHz"] and row(frame["stages"], name="encoder[pool]")

        frame = self.watch(PIPELINE, "--cycles", "off").until(is_settled)
        camera = row(frame["stages"], name="camera")
        self.assertEqual(camera["pid"], self.pid)
        self.assertGreater(camera["tid"], 0)
        self.assertRegex(row(frame["sources"], name="threads")["detail"],
                         "^samples of /proc .*--cycles is off; switch records would add")
        self.assertEqual(frame["latencies"], [])

    def test_a_traced_thread_has_the_percentiles_of_its_period(self):
        def detail(frame):
            return (row(frame["sources"], name="threads") or {}).get("detail", "")

        if not may_trace():
            self.skipTest("the kernel refuses switch records")
        frame = self.watch(PIPELINE).until(
            lambda f: (row(f["latencies"], name="camera.period") or {}).get("count", 0) > 20)
        self.assertRegex(detail(frame), r"costs them about 0\.[0-4]\d% of a core")
        self.assertGreater(row(frame["latencies"], name="camera.period")["p50Ms"], 19.9)
        self.assertLess(row(frame["latencies"], name="camera.cycle")["p50Ms"], 19.9)

    def test_a_deadlock_is_a_hang(self):
        yama = Path("/proc/sys/kernel/yama/ptrace_scope")
        if os.getuid() != 0 and yama.exists() and int(yama.read_text()) > 0:
            self.skipTest("Yama hides what a sibling waits for")
        batch = self.watch(DEADLOCK)
        finding = row(batch.until(lambda frame: row(frame["findings"], kind="hung"))["findings"],
                      kind="hung")
        self.assertIn("deadlock", finding["text"])

    def test_a_wrong_choice_of_cycles_is_refused(self):
        self.assertIn("--cycles takes auto, on or off, not 'yes'",
                      self.pipetop("-b", "--cycles", "yes", status=2).stderr)


if __name__ == "__main__":
    main()
