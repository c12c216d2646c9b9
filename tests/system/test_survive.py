"""Bad days on the device: a disk that is really full or read-only, and few descriptors."""
import ctypes
import gzip
import json
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import msgq
from harness import FIXTURES, PATIENCE, Case, main, row
from kotekan_mock import Server
from tmux import Terminal

QUICK = ("--proc-only", "-d", "0.1")
CAPTURE = FIXTURES / "formats" / "capture-1.json"
TRACE = FIXTURES / "formats" / "trace-1.json.gz"
FULL, READ_ONLY = "No space left on device", "Read-only file system"


class Disk(Case):
    """`disk` is a small file system of the test's own, which ends with the shell that holds it."""

    def setUp(self):
        super().setUp()
        if not shutil.which("unshare") or subprocess.run(
                ["unshare", "--mount", "mount", "-t", "tmpfs", "none", self.dir],
                capture_output=True).returncode:
            self.skipTest("mounting a private file system needs root")
        self.shell = self.start("unshare", "--mount", "sh", "-e", stdin=subprocess.PIPE,
                                stdout=subprocess.PIPE, text=True)
        self.mount("-t tmpfs -o size=4m none")
        self.disk = Path(f"/proc/{self.shell.pid}/root{self.dir}")

    def mount(self, options):
        print(f'mount {options} "$PWD"; echo done', file=self.shell.stdin, flush=True)
        self.assertEqual(self.shell.stdout.readline(), "done\n")

    def fill(self, leaving=0):
        status = os.statvfs(self.disk)
        (self.disk / ".filler").write_bytes(bytes(status.f_bavail * status.f_frsize - leaving))

    def files(self):
        return sorted(path.name for path in self.disk.iterdir() if path.name != ".filler")

    def check_every_command(self, cause):
        out = self.disk / "out.json"
        for command in [("capture", "--proc-only", "--duration", 0.1, "-o", out),
                        ("compare", CAPTURE, CAPTURE, "-o", out),
                        ("stats", TRACE, "-o", out),
                        ("stats", TRACE, "--trace", out),
                        ("why", "--proc-only", "--duration", 0.1, "-o", out),
                        (*QUICK, "-n", 1, "-o", out.with_suffix(".prom"))]:
            with self.subTest(command[0]):
                message = self.pipetop(*command, status=1).stderr
                self.assertRegex(message, rf"\Apipetop: cannot write \S+/out\.\w+: {cause}\n\Z")
                self.assertEqual(self.files(), [])

    def save(self, batch):
        batch.frame()
        batch.process.send_signal(signal.SIGUSR1)
        return batch.process.stderr.readline().decode()

    def test_every_command_names_a_full_disk_and_leaves_no_part_of_a_file(self):
        self.fill()
        self.check_every_command(FULL)

    def test_every_command_names_a_read_only_folder(self):
        self.mount("-o remount,ro")
        self.check_every_command(READ_ONLY)

    def test_saving_works_again_once_the_disk_does(self):
        batch = self.batch(*QUICK, "--dir", self.disk)
        self.mount("-o remount,ro")
        self.assertIn(READ_ONLY, self.save(batch))
        self.mount("-o remount,rw")
        self.fill(leaving=4096)
        self.assertIn(FULL, self.save(batch))
        self.assertEqual(self.files(), [])
        (self.disk / ".filler").unlink()
        self.assertIn("saved", self.save(batch))
        (name,) = self.files()
        self.assertEqual(json.loads((self.disk / name).read_text())["schemaVersion"], 1)

    def test_a_log_that_fills_the_disk_keeps_its_whole_frames(self):
        log = self.disk / "log.jsonl"
        self.pipetop(*QUICK, "--busiest", 1, "-n", 1, "-o", log)
        first = log.read_text()
        self.fill(leaving=4096)
        self.assertIn(FULL, self.pipetop(*QUICK, "--busiest", 1, "-o", log, status=1).stderr)
        self.assertTrue(log.read_text().startswith(first))
        self.assertEqual(len(self.frames("view", log)), len(log.read_text().splitlines()))

    def test_a_full_disk_spares_the_last_metrics_file(self):
        metrics = self.disk / "pipetop.prom"
        self.pipetop(*QUICK, "-n", 1, "-o", metrics)
        before = metrics.read_text()
        self.fill()
        self.assertIn(FULL, self.pipetop(*QUICK, "-n", 1, "-o", metrics, status=1).stderr)
        self.assertEqual((self.files(), metrics.read_text()), ([metrics.name], before))

    def test_a_trace_on_a_full_disk_does_not_cost_the_capture(self):
        self.fill()
        result = self.pipetop("capture", "--proc-only", "--duration", 0.2, "-o", "capture.json",
                              "--trace", self.disk / "trace.json", status=1)
        self.assertIn(f"trace.json: {FULL}", result.stderr)
        self.assertEqual(json.loads((self.dir / "capture.json").read_text())["schemaVersion"], 1)

    def test_unzipping_stops_short_of_filling_the_disk(self):
        log = (FIXTURES / "formats" / "frames-1.jsonl").read_bytes()
        (self.disk / "log.jsonl.gz").write_bytes(gzip.compress(log + b"\n" * (8 << 20)))
        terminal = Terminal(self, "view", self.disk, size=(200, 24))
        terminal.wait("1 found")
        terminal.press("u")
        terminal.match(r"it would take over 3\.\d+M, and fill the disk")
        self.assertEqual(self.files(), ["log.jsonl.gz"])
        terminal.quit()

    def test_the_flight_recorder_names_a_full_disk_and_ends_well(self):
        sleeper = self.start("sleep", 1000)
        batch = self.batch(*QUICK, "-p", sleeper.pid, "--record-on", "process-down",
                           "--dir", self.disk)
        batch.frame()
        self.fill()
        sleeper.kill()
        batch.until(lambda frame: row(frame["findings"], kind="process-down"))
        batch.process.terminate()
        self.assertEqual(batch.process.wait(PATIENCE), 0)
        self.assertIn(FULL, batch.process.stderr.read().decode())
        self.assertEqual(list(self.disk.glob("*.json")), [])


class Descriptors(Case):
    def test_too_few_for_the_queues_is_said_and_costs_neither_processes_nor_saves(self):
        (self.dir / "bus").mkdir()
        for i in range(60):
            msgq.Queue(self.dir / "bus" / f"msgq_fork{i}", ring=1024).send(msgq.event(200, 1))
        server = Server(self, lambda request: request.reply("up 1\n"))
        batch = self.batch(
            "--bus", "bus", "--metrics", server.address, "-d", 0.1,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40)))
        frame = batch.frame()
        self.assertIn("Too many open files", row(frame["sources"], type="bus")["detail"])
        self.assertTrue(row(frame["processes"], pid=os.getpid()))
        batch.until(lambda f: row(f["sources"], name=server.address, status="available"))
        batch.process.send_signal(signal.SIGUSR1)
        self.assertIn(b"pipetop: saved", batch.process.stderr.readline())


class Servers(Case):
    def test_a_metrics_server_that_restarts_is_picked_up_without_a_false_rate(self):
        def counting_from(start):
            return lambda request: request.reply(
                f"# TYPE a_total counter\na_total {start + len(request.server.paths)}\n")

        def rate(frame):
            values = [t["current"] for stage in frame["stages"] for t in stage["trackers"]]
            self.assertTrue(all(value is None or 0 < value < 1000 for value in values), values)
            return any(values)

        server = Server(self, counting_from(10**9))
        batch = self.batch("--metrics", server.address, "-d", 0.25)
        batch.until(rate)
        server.stop()
        frame = batch.until(lambda f: "refused" in row(f["sources"], type="prometheus")["detail"])
        self.assertFalse(rate(frame))
        Server(self, counting_from(0), port=server.port)
        batch.until(rate)


class Manners(Case):
    def test_the_memory_maps_of_a_watched_process_are_never_opened(self):
        in_open, libc = 0x20, ctypes.CDLL(None)
        for name in "self", "7", "7/task/7":
            (self.dir / "proc" / name).mkdir(parents=True)
            (self.dir / "proc" / name / "stat").write_text("7 (job) R" + " 1" * 21)
        for name in "maps", "smaps", "smaps_rollup", "numa_maps", "pagemap":
            (self.dir / "proc" / "7" / name).touch()
        with open(libc.inotify_init1(os.O_NONBLOCK), "rb") as events:
            libc.inotify_add_watch(events.fileno(), bytes(self.dir / "proc" / "7"), in_open)
            self.frames(*QUICK, "--root", self.dir, "-p", 7, "-n", 3)
            opened = events.read()
        self.assertIn(b"stat", opened)
        self.assertNotIn(b"map", opened)

    def test_a_locale_with_a_decimal_comma_changes_no_number(self):
        if not shutil.which("localedef") or subprocess.run(
                ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.dir / "de_DE"],
                capture_output=True).returncode:
            self.skipTest("the sources of the locales are not installed")
        german = {**os.environ, "LOCPATH": str(self.dir), "LC_ALL": "de_DE"}
        for form in "json", "csv", "prometheus":
            view = ("view", FIXTURES / "formats" / "frames-1.jsonl", "-b", "--format", form)
            self.assertEqual(self.pipetop(*view, env=german).stdout, self.pipetop(*view).stdout)


if __name__ == "__main__":
    main()
