"""Plants each known cause of lag in real processes, and expects `pipetop why` to put it first."""
import json
import os
import signal
import subprocess
import sys
import unittest

from harness import BUILD, DEMO, PATIENCE, PIPETOP, Case, main, row
from quiet import Disturbed, planted

CORES = sorted(os.sched_getaffinity(0))


@unittest.skipUnless(len(CORES) > 1, "the model needs a core of its own")
@unittest.skipUnless(os.path.exists(DEMO), "the demo needs libmicrohttpd")
class PlantedCauses(Case):
    def launch(self, *options):
        os.sched_setaffinity(0, CORES[:1])  # and so for all that is started from here
        # The build folder is on a real disk, where /tmp may not be.
        demo = self.start(DEMO, "--steady", "--no-server", *options, cwd=BUILD,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        found = json.loads(demo.stdout.readline())
        self.pids = {name: pid for name, pid in found["pids"].items() if pid}
        self.model = self.pids["modeld"]
        os.sched_setaffinity(self.model, CORES[-1:])
        self.rivals = []
        self.why = self.start(PIPETOP, "why", "--bus", found["folder"], "--duration", 120,
                              "--format", "json", stdout=subprocess.PIPE)
        self.witness = self.batch("--bus", found["folder"], "-d", 0.25, "--busiest", 0)
        self.let_pass(frames=30)

    def let_pass(self, frames):
        """Waits until the camera has sent that many more."""
        def sent(frame):
            return (row(frame["services"], name="roadCameraState") or {}).get("messages", 0)
        goal = sent(self.witness.frame()) + frames
        self.witness.until(lambda frame: sent(frame) >= goal)

    def undisturbed(self, findings):
        for finding in findings:
            is_planted = any(rival in finding["text"] for rival in self.rivals)
            if finding["kind"] == "cpu-contention" and not is_planted:
                raise Disturbed(finding["text"])
        return findings

    def await_finding(self, kind):
        self.witness.until(lambda frame: row(self.undisturbed(frame["findings"]), kind=kind))

    def answer(self):
        self.let_pass(frames=25)
        self.why.send_signal(signal.SIGINT)
        report = json.loads(self.why.communicate(timeout=PATIENCE)[0])
        self.undisturbed(report["findings"])
        return report

    def assert_first(self, kind, subject, verdict="cause"):
        self.await_finding(kind)
        report = self.answer()
        self.assertEqual([(f["kind"], f["subject"]) for f in report["findings"]][:1],
                         [(kind, subject)], report)
        self.assertEqual(report["verdict"], verdict, report)
        return report

    @planted
    def test_left_alone_all_is_well(self):
        self.launch()
        report = self.answer()
        self.assertEqual((report["verdict"], report["findings"]), ("all-well", []))

    @planted
    def test_a_competitor_on_the_same_core(self):
        self.launch("--work-ms", 25)
        self.rivals = ["hog"]
        hog = "open('/proc/self/comm', 'w').write('hog')\nwhile True: pass"
        self.start(sys.executable, "-c", hog,
                   preexec_fn=lambda: os.sched_setaffinity(0, CORES[-1:]))
        report = self.assert_first("cpu-contention", "modeld")
        self.assertIn("hog", report["text"])
        self.assertGreater(report["troubled"]["waitingPercent"], 20)

    @planted
    def test_an_fsync_storm(self):
        if "tmpfs" in subprocess.check_output(["stat", "-fc", "%T", BUILD], text=True):
            self.skipTest("fsync does not block on tmpfs")
        self.launch("--fault", "fsync")
        os.kill(self.model, signal.SIGUSR1)
        self.assert_first("blocked", "modeld")

    @planted
    def test_a_changed_affinity_that_delays_nothing_is_a_note(self):
        self.launch()
        os.sched_setaffinity(self.model, CORES[:1])
        self.assert_first("placement", "modeld", verdict="all-well")

    @planted
    def test_an_overflowing_udp_socket(self):
        self.launch("--fault", "udp")
        os.kill(self.model, signal.SIGUSR1)
        self.assert_first("packet-drops", "modeld")

    @planted
    def test_all_publishers_frozen_at_once(self):
        self.launch()
        for pid in self.pids.values():
            os.kill(pid, signal.SIGSTOP)
        self.await_finding("silent")
        self.witness.frame()
        for pid in self.pids.values():
            os.kill(pid, signal.SIGCONT)
        self.assert_first("system-stall", "machine")

    @planted
    def test_a_stage_that_simply_computes_too_long(self):
        self.launch("--fault", "slow")
        os.kill(self.model, signal.SIGUSR1)
        report = self.assert_first("slow", "modelV2")
        self.assertIn("modeld computes for too long", report["text"])


if __name__ == "__main__":
    main()
