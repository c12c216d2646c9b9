"""`pipetop capture`, and the captures that the monitor saves, on real processes."""
import hashlib
import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from harness import DEMO, PATIENCE, PIPETOP, Case, main, row, wait_for

SERVICES = ["uiDebug", "managerState", "deviceState", "modelV2", "controlsState", "selfdriveState"]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class Captures(Case):
    def capture(self, *args, **options):
        result = self.pipetop("capture", "--proc-only", "-o", "out.json", *args, **options)
        self.assertEqual(result.stdout, "runtime-performance-capture: out.json\n")
        return self.saved()

    def saved(self):
        return json.loads((self.dir / "out.json").read_text())

    def background(self, *args, **options):
        return self.start(PIPETOP, "capture", "--proc-only", "-o", "out.json", "--duration", 120,
                          *args, stdout=subprocess.DEVNULL, **options)


class Sampling(Captures):
    def test_without_a_bus_it_is_still_a_whole_capture(self):
        capture = self.capture("--duration", 0.5, "--rate", 6, "-p", os.getpid(), "-p", 99999999)
        schedule = capture["capture"]
        self.assertEqual((schedule["requestedDurationSeconds"], schedule["requestedSampleRateHz"],
                          schedule["cutShort"]), (0.5, 6, False))
        self.assertIn(schedule["pollCount"], (1, 2, 3))
        self.assertGreaterEqual(schedule["actualDurationSeconds"], 0.5)
        self.assertEqual(capture["messageSource"]["status"], "unavailable")
        self.assertEqual(list(capture["services"]), SERVICES)
        model = capture["services"]["modelV2"]
        self.assertEqual((model["status"], model["observedReceiveRateHz"]), ("unavailable", None))
        self.assertEqual(model["metrics"]["reportedModelExecutionMs"]["status"], "no_samples")
        processes = capture["processes"]
        self.assertEqual(processes["readErrors"], {"process_gone": schedule["pollCount"]})
        own, = processes["instances"]
        self.assertEqual(own["requestedName"], f"explicit_pid_{os.getpid()}")
        self.assertEqual(own["rssMiB"]["sampleCount"], schedule["pollCount"])
        self.assertEqual(own["cpuPercentOneCore"]["missingCounts"], {"baseline_required": 1})
        self.assertEqual(capture["environment"]["bootId"],
                         Path("/proc/sys/kernel/random/boot_id").read_text().strip())
        self.assertEqual(capture["frame"]["kind"], "pipetop-frame")
        self.pipetop("compare", "out.json", "out.json")

    def test_with_nothing_watched_it_holds_the_busiest(self):
        busy = self.start("sh", "-c", "while :; do :; done")
        processes = self.capture("--duration", 0.6)["processes"]
        self.assertEqual(processes["selection"], "busiest")
        self.assertLessEqual(len(processes["instances"]), 64)
        self.assertGreater(row(processes["instances"], pid=busy.pid)["cpuClockPercent"]["max"], 0)

    @unittest.skipUnless(os.path.exists(DEMO), "the demo is not built")
    def test_covers_every_service_stage_and_hop_of_a_pipeline(self):
        subprocess.run([DEMO, "--steady", "--", PIPETOP, "capture", "--duration", "2.5", "-o",
                        "out.json", "--trace", "trace.json"], cwd=self.dir, check=True,
                       stdout=subprocess.DEVNULL, timeout=PATIENCE)
        capture = self.saved()
        controls = capture["services"]["controlsState"]
        self.assertLessEqual(controls["observedMessages"], capture["capture"]["pollCount"])
        self.assertGreater(controls["published"]["messages"], controls["observedMessages"])
        self.assertEqual(capture["services"]["sendcan"]["status"], "observed")
        self.assertEqual(capture["services"]["uiDebug"]["status"], "no_messages")
        self.assertIn("modeld", capture["processes"]["observedInstanceCountsByName"])
        self.assertIsNotNone(row(capture["latencies"], name="hop.total"))
        self.assertIsNotNone(row(capture["stages"], name="/science/beamform"))
        self.assertIsNotNone(row(capture["buffers"], name="raw_buf"))
        self.assertIn("modelV2", str(json.loads((self.dir / "trace.json").read_text())))

    def test_ctrl_c_saves_what_there_is_and_clears_the_progress_line(self):
        master, terminal = pty.openpty()
        self.addCleanup(os.close, master)
        process = self.background(stderr=terminal)
        os.close(terminal)
        self.assertIn(b"Capturing: ", os.read(master, 200))
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(PATIENCE), 0)
        self.assertRegex(os.read(master, 1 << 16), rb" {30}\rpipetop: the capture was cut short")
        self.assertTrue(self.saved()["capture"]["cutShort"])


class Monitoring(Captures):
    def test_a_broken_budget_is_a_finding_and_goes_into_the_saved_capture(self):
        (self.dir / "budget").write_text("process.*.rssMiB.max < 0.5\nhop.total.p99 < 1\n")
        batch = self.batch("--proc-only", "-d", 0.1, "-p", os.getpid(), "--budget", "budget")
        frame = batch.until(lambda frame: row(frame["findings"], kind="budget"))
        finding, = [finding for finding in frame["findings"] if finding["kind"] == "budget"]
        self.assertEqual((finding["subject"], finding["pid"]),
                         (f"process.explicit_pid_{os.getpid()}.rssMiB.max", os.getpid()))
        batch.process.send_signal(signal.SIGUSR1)
        saved, = wait_for(lambda: list(self.dir.glob("pipetop-*.json")))
        self.assertIsNotNone(row(json.loads(saved.read_text())["findings"], kind="budget"))
        self.assertIn(finding["subject"],
                      self.pipetop("check", saved, "--budget", "budget", status=3).stdout)


class Commands(Captures):
    def test_watches_a_command_and_its_orphans_until_it_exits(self):
        script = "(sleep 1 &); sleep 1; exit 7"
        capture = self.capture("--duration", 100, "--", "sh", "-c", script)
        command = capture["command"]
        self.assertEqual((command["argv"], command["exitStatus"], command["signal"],
                          command["outlivedCapture"]), (["sh", "-c", script], 7, None, False))
        self.assertEqual(capture["processes"]["instances"][0]["pid"], command["pid"])
        self.assertGreaterEqual(len(capture["processes"]["instances"]), 3)
        self.assertFalse(capture["capture"]["cutShort"])

    def test_ends_a_command_that_outlives_the_capture(self):
        capture = self.capture("--duration", 1, "--redact", "--", "sh", "-c", "sleep 200 & wait")
        command = capture["command"]
        self.assertEqual((command["argv"], command["signal"], command["outlivedCapture"]),
                         ([], signal.SIGTERM, True))
        self.assertNotIn("sleep 200", json.dumps(capture))
        for instance in capture["processes"]["instances"]:
            self.assertFalse(is_running(instance["pid"]))

    def test_kills_a_command_that_will_not_end(self):
        process = self.background("--", "sh", "-c", "trap '' TERM; : > ready; exec sleep 200",
                                  stderr=subprocess.DEVNULL)
        wait_for((self.dir / "ready").exists)
        process.send_signal(signal.SIGHUP)
        self.assertEqual(process.wait(PATIENCE), 0)
        self.assertEqual(self.saved()["command"]["signal"], signal.SIGKILL)

    def test_a_command_that_cannot_start_leaves_no_file(self):
        result = self.pipetop("capture", "--proc-only", "-o", "out.json", "--trace", "t.json", "--",
                              "./absent", status=1)
        self.assertEqual(result.stderr, "pipetop: cannot run ./absent: No such file or directory\n")
        self.assertEqual(list(self.dir.iterdir()), [])


class Saving(Captures):
    def test_what_cannot_be_saved_is_refused_before_the_command_starts(self):
        (self.dir / "taken").write_text("mine")
        cases = [(["-o", "taken"], "already exists"), (["-o", "taken/below"], "Not a directory"),
                 (["-o", "/proc/out.json"], "cannot write /proc/out.json"),
                 (["-o", "new", "--trace", "taken"], "already exists"),
                 (["-o", "new", "--trace", "./new"], "already exists"),
                 (["-o", "new", "--source-root", "."], "does not hold openpilot/cereal/log.capnp")]
        for args, message in cases:
            result = self.pipetop("capture", "--proc-only", *args, "--", "touch", "ran", status=1)
            self.assertIn(message, result.stderr)
            self.assertEqual(os.listdir(self.dir), ["taken"])
        self.assertEqual((self.dir / "taken").read_text(), "mine")

    def test_a_full_disk_leaves_no_part_of_a_file(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        result = self.pipetop("capture", "--proc-only", "-o", "out.json", "--duration", 0.1,
                              preexec_fn=limit, status=1)
        self.assertEqual(result.stderr, "pipetop: cannot write out.json: File too large\n")
        self.assertEqual(os.listdir(self.dir), [])

    @unittest.skipUnless(shutil.which("git"), "git is absent")
    def test_describes_a_checkout_whatever_its_name(self):
        root = self.dir / "a b; $(c)"
        schema = root / "openpilot" / "cereal" / "log.capnp"
        schema.parent.mkdir(parents=True)
        schema.write_text("schema")

        def git(*args):
            return subprocess.check_output(
                ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *args], cwd=root,
                text=True, env={"PATH": os.environ["PATH"]}).strip()
        git("init", "-q")
        git("add", ".")
        git("commit", "-qm", "First")
        for dirty in False, True:
            found = self.capture("--duration", 0.1, "--source-root", root.name)["environment"]
            self.assertEqual((found["gitHead"], found["gitDirty"], found["sourceRoot"]),
                             (git("rev-parse", "HEAD"), dirty, str(root.resolve())))
            (self.dir / "out.json").rename(root / "untracked")
        self.assertEqual(found["sourceSha256"],
                         {"openpilot/cereal/log.capnp": hashlib.sha256(b"schema").hexdigest()})


if __name__ == "__main__":
    main()
