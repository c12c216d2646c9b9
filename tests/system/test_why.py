"""`pipetop why` on recordings, and what it does with bad input."""
import json
import subprocess

from harness import PATIENCE, PIPETOP, Case, main, shared


class Why(Case):
    def test_a_healthy_drive_is_all_well(self):
        text = self.pipetop("why", shared("openpilot/streams/healthy.rlog.zst")).stdout
        self.assertRegex(text, r"^All well +nothing was late")
        self.assertRegex(text, r"(?m)^Checked +rlog: the rates of 11 services$")
        self.assertRegex(text, r"(?m)^Watched .* 12 services")

    def test_a_degraded_drive_fits_a_bug_report(self):
        stream = shared("openpilot/streams/degraded.rlog.zst")
        self.assertIn(len(self.pipetop("why", stream).stdout.splitlines()), range(5, 20))
        report = json.loads(self.pipetop("why", stream, "--format", "json").stdout)
        faults = {("silent", "deviceState"), ("process-down", "ui"), ("slow", "modelV2")}
        self.assertLessEqual(faults,
                             {(f["kind"], f["subject"]) for f in report["findings"]})

    def test_naming_standard_output_changes_nothing(self):
        self.pipetop("view", shared("openpilot/streams/degraded.rlog.zst"), "-d", 0.1,
                     "-o", "log.json")
        self.assertEqual(self.pipetop("why", "log.json", "-o", "-").stdout,
                         self.pipetop("why", "log.json").stdout)

    def test_a_move_to_the_models_core_is_shown_with_the_kernel_line(self):
        self.pipetop("why", shared("openpilot/streams/proclog.rlog"), "-o", "why.md")
        lines = (self.dir / "why.md").read_text().splitlines()
        self.assertRegex(lines[0], r"^- \*\*Likely cause:\*\* loggerd \(pid 5000002\) .*core 7")
        self.assertIn("(0:02.0 in)", lines[1])
        self.assertTrue(any("i2c 1: transfer timed out" in line for line in lines), lines)

    def test_a_crash_dump_names_its_bottleneck(self):
        dump, = shared("kotekan/f_crash_dump/dump").iterdir()
        report = json.loads(self.pipetop("why", dump, "--format", "json").stdout)
        self.assertEqual((report["verdict"], report["findings"][0]["subject"]),
                         ("cause", "/science/beamform"))

    def test_a_finding_that_later_frames_leave_out_has_ended(self):
        times = [f"2026-01-31T14:02:{second}.000Z" for second in (10, 15, 20, 25)]
        slow = {"kind": "slow", "subject": "modelV2", "since": times[0], "until": None}
        (self.dir / "log").write_text("\n".join(
            json.dumps({"schemaVersion": 1, "kind": "pipetop-frame", "time": time,
                        "findings": [slow] if time in times[:2] else []}) for time in times))
        report = json.loads(self.pipetop("why", "log", "--format", "json").stdout)
        self.assertEqual([f["until"] for f in report["findings"]], [times[1]])

    def test_it_accounts_for_the_time_of_any_program(self):
        sleeper = self.start("sleep", 1000)
        report = json.loads(self.pipetop("why", "--proc-only", "-p", sleeper.pid, "--duration", 0.6,
                                         "--format", "json").stdout)
        self.assertEqual(report["process"], "sleep")
        self.assertEqual([f for f in report["findings"] if f["pid"] == sleeper.pid], [])

    def test_an_early_answer_says_how_long_the_command_really_ran(self):
        why = self.start(PIPETOP, "why", "--proc-only", "--duration", 120, "--", "sh", "-c",
                         "echo up; exec sleep 1000", stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        why.stdout.readline()
        why.terminate()
        self.assertRegex(why.communicate(timeout=PATIENCE)[1], rb"still running after \d\d?\.\d s")

    def test_a_process_that_is_not_there_is_refused(self):
        result = self.pipetop("why", "--proc-only", "-p", 5999999, status=1)
        self.assertIn("cannot watch pid 5999999", result.stderr)


if __name__ == "__main__":
    main()
