"""What pipetop says when it cannot see, or can see no more."""
import itertools
import json
import os
import shutil
import socket
import subprocess
import unittest

from harness import PATIENCE, PIPETOP, Case, main, row, shared
from kotekan_mock import Kotekan


class Coverage(Case):
    def why(self, *args, **options):
        return json.loads(self.pipetop("why", *args, "--format", "json", **options).stdout)

    def closed_port(self):
        held = socket.socket()
        self.addCleanup(held.close)
        held.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{held.getsockname()[1]}"

    def test_a_closed_port_is_not_all_well(self):
        for option in ("--url", "--metrics"):
            batch = self.batch(option, self.closed_port(), "-d", 0.1, "--busiest", 0)
            frame = batch.until(lambda f: row(f["findings"], kind="source-lost"))
            self.assertIn("refused", row(frame["unchecked"], essential=True)["reason"])
            (self.dir / "log").write_text(json.dumps(frame))
            report = self.why("log")
            self.assertEqual((report["verdict"], report["episodes"]), ("cannot-tell", []))
            self.assertIn("refused", report["text"])

    def test_a_crash_is_a_finding_for_the_recorder_and_for_budgets(self):
        kotekan = Kotekan(self, "a_healthy")
        batch = self.batch("-a", kotekan.address, "-d", 0.2, "--busiest", 0,
                           "--record-on", "source-lost", "--dir", "out")
        batch.until(lambda f: f["buffers"])
        kotekan.stop()
        batch.until(lambda f: row(f["findings"], kind="source-lost", own=True))
        batch.process.terminate()
        batch.process.wait(PATIENCE)
        capture, = (self.dir / "out").glob("pipetop-*-source-lost.json")
        self.assertEqual(self.why(capture)["findings"][0]["kind"], "source-lost")
        (self.dir / "lax").write_text("findings.hung.count <= 5\n")
        self.assertIn("was lost",
                      self.pipetop("check", capture, "--budget", "lax", status=3).stdout)
        (self.dir / "lax").write_text("findings.source-lost.count <= 1\n")
        self.assertIn("not checked", self.pipetop("check", capture, "--budget", "lax").stderr)

    def test_a_process_without_a_measure_of_progress_is_not_all_well(self):
        sleeper = self.start("sleep", 1000, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        report = self.why("--proc-only", sleeper.pid, "--duration", 0.5)
        self.assertEqual(report["verdict"], "cannot-tell")
        self.assertTrue(row(report["unchecked"], pid=sleeper.pid, essential=True))

    @unittest.skipIf(os.getuid() != 0, "only root can be two users")
    def test_another_users_process_is_not_all_well(self):
        sleeper = self.start("sleep", 1000)
        self.dir.chmod(0o755)
        process = self.start(shutil.copy(PIPETOP, self.dir), "--proc-only", "-p", sleeper.pid,
                             "-b", "-d", 0.1, "--tables", "unchecked", user=65534,
                             stdout=subprocess.PIPE, text=True)
        lines = itertools.islice(process.stdout, 2000)
        self.assertTrue(any("no permission" in line for line in lines))

    def test_a_name_that_matches_nothing_gets_the_nearest(self):
        drive = shared("openpilot/streams/healthy.rlog.zst")
        report = self.why(drive, "--expect", "modelv2=20")
        self.assertEqual(report["verdict"], "cannot-tell")
        self.assertIn("the nearest is modelV2", report["text"])
        (self.dir / "budget").write_text("hop.totals.p95 <= 500\n")
        self.assertIn("hop.total.p95", self.why(drive, "--budget", "budget")["text"])

        name = f"napper{os.getpid()}"
        self.start(shutil.copy(shutil.which("sleep"), self.dir / name), 1000)
        typo = name.replace("pp", "p")
        self.assertIn(f"the nearest is {name}",
                      self.why("--proc-only", "-p", typo, "--duration", 0.3)["text"])
        self.assertIn(f"the nearest is {name}",
                      self.pipetop("why", "--proc-only", typo, status=1).stderr)

    def test_a_moment_or_a_span_of_a_file_can_be_asked_about(self):
        drive = shared("openpilot/streams/degraded.rlog.zst")
        whole = self.why(drive)
        self.assertGreater(len(whole["episodes"]), 1)
        self.assertEqual(whole["episodes"], sorted(whole["episodes"], key=lambda e: e["from"]))
        self.assertTrue(row(whole["episodes"], text=whole["text"]))
        self.assertEqual(self.why(drive, "--duration", 2)["verdict"], "all-well")
        down = row(whole["findings"], kind="process-down")
        for moment in ("7.2", "0:07", down["until"][11:19]):
            kinds = {(f["kind"], f["subject"]) for f in
                     self.why(drive, "--at", moment, env={**os.environ, "TZ": "UTC"})["findings"]}
            self.assertIn(("process-down", "ui"), kinds)
            self.assertNotIn(("slow", "modelV2"), kinds)
        self.assertIn("lasts 10.0 s", self.pipetop("why", drive, "--at", 60, status=1).stderr)
        self.assertIn("not a time", self.pipetop("why", drive, "--at", "noon", status=2).stderr)
        self.pipetop("why", "--proc-only", "--at", 1, status=2)
        self.pipetop("why", "--proc-only", "--duration", 121, status=2)


if __name__ == "__main__":
    main()
