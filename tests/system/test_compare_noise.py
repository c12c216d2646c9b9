"""What `pipetop compare` calls a clear change, and how it counts a process's children."""
import json
import subprocess

import msgq
from drive import Drive
from harness import main, row, shared
from test_compare import MODEL, Files, instance, sample, steady, table

PLANNER_CPU = "process.plannerd.cpuPercentOneCore.mean"


class Verdicts(Files):
    def verdicts(self, before, after):
        rows = json.loads(self.compare(before, after, "--format", "json"))["verdicts"]
        return {each["metric"]: each["verdict"] for each in rows}

    def clear(self, before, after):
        return {name: verdict for name, verdict in self.verdicts(before, after).items()
                if verdict in ("better", "worse", "changed")}

    def test_two_halves_of_a_healthy_run_show_no_clear_change(self):
        for name in "drives/rig-healthy", "streams/healthy":
            messages = msgq.split(subprocess.check_output(
                ["zstd", "-dc", shared(f"openpilot/{name}.rlog.zst")]))
            middle = sorted(map(msgq.stamp_of, messages))[len(messages) // 2]
            halves = [b"".join(m for m in messages if (msgq.stamp_of(m) >= middle) == later)
                      for later in (False, True)]
            self.assertIn("\nNo clear change in ", self.compare(*halves), name)

    def test_runs_of_one_system_show_none_whatever_their_lengths(self):
        for seed, seconds in enumerate((5, 30)):
            logs = Drive(seed).log(0, 20), Drive(seed + 9).log(0, seconds)
            self.assertEqual(self.clear(*logs), {})

    def test_a_tripled_cpu_is_the_only_change_and_the_observer_is_left_for_all(self):
        logs = Drive(1).log(0, 20), Drive(2, lambda _: {"plannerd": 24}).log(0, 30)
        self.assertEqual(list(table(self.compare(*logs))), [PLANNER_CPU])
        everything = table(self.compare(*logs, "--all"))
        self.assertRegex(everything["modelV2.publicationAgeAtReceiveMs.p50"], "observer's$")
        self.assertRegex(everything["modelV2.published.invalidMessages"], "lengths differ$")

    def test_a_small_steady_change_is_clear_and_one_stall_is_unsteady(self):
        healthy = Drive(1).log(0, 10)
        faster = Drive(2, lambda _: {"model_ms": 19}).log(0, 10)
        self.assertEqual(self.clear(healthy, faster)[MODEL + ".mean"], "better")
        stall = Drive(2, lambda seconds: {"solver_ms": 40} if 4 < seconds < 4.5 else {}).log(0, 10)
        verdicts = self.verdicts(healthy, stall)
        self.assertEqual(set(verdicts.values()), {"within noise", "unsteady"})
        self.assertEqual(verdicts["hop.model-plan.mean"], "unsteady")

    def test_a_large_change_in_the_last_third_is_clear_either_way_round(self):
        late = Drive(2, lambda seconds: {"model_ms": 55} if seconds > 6 else {})
        logs = Drive(1).log(0, 10), late.log(0, 10)
        self.assertEqual(self.clear(*logs)[MODEL + ".mean"], "worse")
        self.assertEqual(self.clear(*reversed(logs))[MODEL + ".mean"], "better")

    def test_a_steady_drift_is_noise_and_a_step_is_not(self):
        memory = "process.plannerd.rssMiB.mean"
        growing = Drive(1, lambda seconds: {"plannerd_mib": 80 + seconds})
        self.assertEqual(self.verdicts(growing.log(0, 20), growing.log(20, 40))[memory],
                         "within noise")
        larger = Drive(2, lambda _: {"plannerd_mib": 95}).log(0, 10)
        self.assertEqual(self.clear(Drive(1).log(0, 10), larger)[memory], "worse")

    def test_a_slow_model_is_not_hidden_by_all_that_follows_it(self):
        logs = (shared(f"openpilot/drives/rig-{each}.rlog.zst")
                for each in ("healthy", "model-lag"))
        shown = list(table(self.pipetop("compare", *logs).stdout))
        self.assertIn(MODEL + ".mean", shown[:3])

    def test_the_busiest_processes_are_not_judged_in_captures_of_a_server(self):
        def report(selection, server, bus, *args):
            before, after = sample(), sample()
            for capture, size in (before, 100), (after, 200):
                instance(capture, "card")["rssMiB"] = steady(size)
                capture["processes"]["selection"] = selection
                capture["stages"] = [{"name": "ingest", "source": server}]
                if not bus:
                    capture["frame"]["services"] = []
            instance(after, "modeld")["requestedName"] = "cron"
            return self.compare(before, after, *args)

        grown = "process.card.rssMiB.mean"
        self.assertNotIn("process.", report("busiest", "host:9100", False))
        saved = json.loads(report("busiest", "host:9100", False, "--format", "json"))
        self.assertEqual(row(saved["metrics"], metric="process.card.rssMiB.max")["delta"], 100)
        self.assertIn(grown, table(report("busiest", "host:9100", False, "--filter", "card")))
        for twin in (("watched", "host:9100", False), ("busiest", "proc", False),
                     ("busiest", "host:9100", True)):
            text = report(*twin)
            self.assertRegex(table(text)[grown], "worse$")
            self.assertIn("Only after: process.cron\n", text)

    def test_without_parts_the_spread_of_the_samples_is_the_noise(self):
        def verdict(**spread):
            before, after = sample(), sample()
            for capture, mean in (before, 10), (after, 14):
                instance(capture, "card")["cpuClockPercent"] = {**steady(mean), **spread}
            return self.verdicts(before, after)["process.card.cpuClockPercent.mean"]
        self.assertEqual([verdict(std=1), verdict(std=8), verdict(sampleCount=1)],
                         ["worse", "within noise", "noise unknown"])


class Children(Files):
    def test_a_wrappers_budget_counts_the_child_that_does_the_work(self):
        log = shared("openpilot/drives/real-pandad-child.qlog.zst")
        result = self.pipetop("check", log, "--budget", shared("openpilot/drives/pandad.budget"),
                              status=3)
        self.assertIn("process.pandad.cpuPercentOneCore.mean is 13.57%", result.stdout)
        restarted = row(self.frames("view", log)[-1]["processes"], name="ui")
        self.assertAlmostEqual(restarted["cpuPercent"], 38, delta=0.5)

    def test_a_change_in_a_child_is_its_parents(self):
        text = self.compare(Drive(1).log(0, 14), Drive(2, lambda _: {"boardd": 39}).log(0, 14))
        self.assertEqual(list(table(text)), ["process.pandad.cpuPercentOneCore.mean"])

    def test_children_are_left_out_beside_a_capture_that_could_not_count_them(self):
        old, new = sample(), sample()
        new["processes"]["countsChildren"] = True
        instance(new, "card")["withChildren"] = dict.fromkeys(["cpuPercentOneCore", "rssMiB"],
                                                              steady(900))
        text = self.compare(old, new)
        self.assertIn("children, left out here: not counted before, counted after", text)
        self.assertIn("No clear change", text)
        rules = self.save("rules", "process.card.rssMiB.max <= +1%\nprocess.card.rssMiB.max < 800")
        result = self.pipetop("check", "b.json", "--baseline", "a.json", "--budget", rules,
                              status=3)
        self.assertEqual(result.stdout, "rules:2: process.card.rssMiB.max is 900 MiB; "
                                        "budget < 800 MiB\n")


if __name__ == "__main__":
    main()
