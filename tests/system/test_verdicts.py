"""openpilot's figures and names in the labelled logs, faults in other daemons, and foreign pids.

The verdicts on the labelled logs are cases of scripts/scoring/openpilot.py.
"""
import json
import os
import struct
import subprocess
import sys
import time
from pathlib import Path

import msgq
from car import Car, Fault
from harness import Case, main, row, shared

MANAGER = """
import os, struct, sys, time
sys.path.insert(0, sys.argv[1])
import msgq
pids = [os.fork() or time.sleep(600) for _ in range(2)]
entries = [(struct.pack("<iB", pid, 3), name) for pid, name in zip(pids, (b"modeld", b"radard"))]
queue = msgq.Queue("msgq_managerState")
while True:
    queue.send(msgq.list_event(msgq.MANAGER_STATE, time.monotonic_ns(), 0, entries))
    time.sleep(0.1)
"""


def drive(name):
    return shared(f"openpilot/drives/{name}.zst")


class LabelledLogs(Case):
    def test_the_machine_is_as_the_device_reports(self):
        frames = self.frames("view", drive("real-devicestate.qlog"))
        for frame in frames[:4]:
            self.assertGreaterEqual(frame["system"]["cpuPercent"], 96.5)
        system = frames[29]["system"]
        for key, value in {"cpuPercent": 35, "memoryPercent": 52, "temperatureC": 55}.items():
            self.assertAlmostEqual(system[key], value, delta=0.6, msg=key)

    def test_an_old_qlog_has_its_hop_its_names_and_its_publishers(self):
        last = self.frames("view", drive("real-hops-names.qlog"), "--window", 20)[-1]
        hop = row(last["latencies"], name="hop.model-plan")
        publishers = {service["name"]: service["publisher"] for service in last["services"]}

        self.assertEqual((hop["count"], round(hop["p50Ms"], 2)), (48, 5.68))
        for name in ("magnetometer", "navModel", "mapRenderState", "uiPlan"):
            self.assertIn(name, publishers)
        self.assertEqual((publishers["carState"], publishers["deviceState"]),
                         ("controlsd", "thermald"))

    def test_a_qlog_gives_true_rates_the_frame_loss_and_the_alert(self):
        frames = self.frames("view", drive("rig-model-lag.qlog"))
        early, last = ({s["name"]: s for s in frames[i]["services"]} for i in (3, -1))
        loss = row(last["drivingModelData"]["readings"], name="reportedFrameDropPercent")

        self.assertTrue(frames[0]["recording"]["thinned"])
        self.assertEqual(early["radarState"]["keptOneIn"], 5)
        self.assertAlmostEqual(early["radarState"]["rateHz"], 20, delta=0.3)
        self.assertAlmostEqual(last["longitudinalPlan"]["rateHz"], 10, delta=0.5)
        self.assertAlmostEqual(loss["value"], 19.9, delta=0.05)
        self.assertEqual(early["selfdriveState"]["engagement"], "engaged")
        self.assertIsNone(early["selfdriveState"]["alert"])
        self.assertIn("TAKE CONTROL", row(frames[11]["services"], name="selfdriveState")["alert"])
        self.assertEqual(last["selfdriveState"]["engagement"], "disengaged")

    def test_a_budget_holds_the_rates_of_a_qlog_through_its_thinning(self):
        (self.dir / "rules").write_text("carState.published.rateHz >= 99\n"
                                        "carState.published.rateHz <= 101\n"
                                        "longitudinalPlan.published.rateHz >= 19\n")
        result = self.pipetop("check", drive("rig-model-lag.qlog"), "--skip", 8,
                              "--budget", "rules", status=3)
        self.assertRegex(result.stdout, r"\Arules:3: \S+ is (9\.9|10\b).*\n\Z")

    def test_the_report_has_the_alerts_however_many_victims_there_are(self):
        self.assertRegex(self.pipetop("why", drive("rig-model-lag.qlog")).stdout,
                         r"\nAlert .*commIssueAvgFreq .*disengaged 3\.0 s later: \"TAKE CONTROL")


class SimulatedDrives(Case):
    def why(self, car, form):
        (self.dir / form).write_bytes(car.log(thinned=form == "qlog"))
        return json.loads(self.pipetop("why", form, "--format", "json").stdout)

    def check_blames(self, daemon, car, forms=("rlog", "qlog")):
        for form in forms:
            report = self.why(car, form)
            self.assertEqual([(each["verdict"], each["process"]) for each in report["episodes"]],
                             [("cause", daemon)], report["text"])

    def test_a_stall_and_a_slow_spell_are_laid_at_the_daemon_and_not_its_readers(self):
        self.check_blames("locationd", Car(1, Fault("locationd", 5, 2), seconds=9))
        self.check_blames("card", Car(2, Fault("card", 5, 5, 2), seconds=10), ["qlog"])

    def test_of_one_daemons_services_the_least_thinned_speaks(self):
        report = self.why(Car(5, Fault("card", 6, 3), seconds=11), "qlog")
        self.assertIn("sendcan", [finding["subject"] for finding in report["findings"]])
        self.assertIn(report["findings"][0]["subject"], ("carState", "carOutput"))

    def test_a_fork_has_its_own_model_daemon(self):
        car = Car(3, Fault("modeld", 5, 4, 1.5, True), seconds=9,
                  names={"modeld": "classic_modeld"})
        self.check_blames("classic_modeld", car, ["qlog"])

    def test_a_passive_car_starts_and_drives_with_no_alarm(self):
        self.assertEqual(self.why(Car(4, seconds=9, passive=True), "qlog")["verdict"], "all-well")


class ForeignPids(Case):
    def test_those_of_a_container_are_translated(self):
        unshare = ["unshare", *["--user", "--map-root-user"] * (os.getuid() != 0), "--pid",
                   "--kill-child"]
        if subprocess.run([*unshare, "true"], capture_output=True).returncode:
            self.skipTest("no pid namespace can be made here")
        outer = self.start(*unshare, sys.executable, "-B", "-c", MANAGER, Path(__file__).parent)
        batch = self.batch("--bus", self.dir, "-d", 0.1)
        batch.until(lambda frame: "translated" in row(frame["sources"], type="bus")["detail"])
        frame = batch.until(lambda frame: row(frame["processes"], name="radard", watched=True))

        manager = row(frame["processes"], parentPid=outer.pid)
        for name in ("modeld", "radard"):
            self.assertEqual(row(frame["processes"], name=name, watched=True)["parentPid"],
                             manager["pid"])

    def test_those_of_a_replay_name_no_process_here(self):
        bystanders = [self.start("sleep", 600).pid for _ in range(2)]
        entries = [(struct.pack("<iB", pid, 3), name)
                   for pid, name in zip(bystanders, (b"modeld", b"radard"))]
        queue = msgq.Queue(self.dir / "msgq_managerState")
        batch = self.batch("--bus", self.dir, "-d", 0.1)

        def is_told(frame):
            stamp = time.monotonic_ns() + 3600 * 10 ** 9
            queue.send(msgq.list_event(msgq.MANAGER_STATE, stamp, 0, entries))
            return "a replay" in row(frame["sources"], type="bus")["detail"]
        batch.until(is_told)
        for pid in bystanders:
            process = row(batch.frame()["processes"], pid=pid)
            self.assertEqual((process["name"], process["watched"]), ("sleep", False))


if __name__ == "__main__":
    main()
