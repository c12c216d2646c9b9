"""`pipetop compare` and `pipetop check`, on saved files."""
import gzip
import hashlib
import json
import re

import msgq
from harness import FIXTURES, SOURCE, Case, main, row, shared

FORMATS = FIXTURES / "formats"
CAPTURE = FORMATS / "capture-1.json"
EXAMPLE = SOURCE / "docs" / "examples" / "openpilot.budget"
MODEL = "modelV2.published.reportedModelExecutionMs"


def sample():
    return json.loads(CAPTURE.read_text())


def steady(value, count=200):
    return {"status": "observed", "sampleCount": count, "missingCounts": {}, "std": 0,
            **dict.fromkeys(["min", "mean", "max", "p50", "p90", "p95", "p99"], value)}


def instance(capture, name):
    return row(capture["processes"]["instances"], requestedName=name)


def table(text):
    """The figures that a readable comparison shows, in order, each with the rest of its line."""
    lines = text.partition("VERDICT\n")[2].partition("\n\n")[0].splitlines()
    return dict(" ".join(line.split()).split(" ", 1) for line in lines)


class Files(Case):
    def save(self, name, content):
        if not isinstance(content, (str, bytes)):
            content = json.dumps(content)
        (self.dir / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def compare(self, before, after, *args):
        return self.pipetop("compare", self.save("a.json", before), self.save("b.json", after),
                            *args).stdout

    def refusal(self, *args):
        result = self.pipetop(*args, status=1)
        self.assertEqual(result.stdout, "")
        self.assertRegex(result.stderr, r"\Apipetop: [^\n]+\n\Z")
        return result.stderr


class Reference(Files):
    def test_reproduces_the_collectors_comparison(self):
        folder = shared("openpilot/captures")
        output = self.dir / "new" / "comparison.out"
        printed = self.pipetop("compare", "before.json", "after.json", "-o", output, cwd=folder)
        self.assertEqual(printed.stdout, f"runtime-performance-comparison: {output}\n")
        ours = json.loads(output.read_text())
        for key, value in json.loads((folder / "comparison.json").read_text()).items():
            if key != "interpretation":
                self.assertEqual(ours[key], value, key)

    def test_mixes_the_collectors_files_with_ours_and_with_rlogs(self):
        theirs, log = shared("openpilot/captures/before.json"), shared(
            "openpilot/streams/healthy.rlog.zst")
        mixed = json.loads(self.pipetop("compare", theirs, log, "--format", "json").stdout)
        same = row(mixed["metrics"], metric="deviceState.reportedMaxTemperatureC.max")
        self.assertEqual((same["status"], same["delta"]), ("comparable", 0))
        seen = row(mixed["metrics"], metric="controlsState.observedReceiveRateHz")
        self.assertAlmostEqual(seen["after"], 20, delta=0.2)
        published = row(mixed["addedMetrics"], metric="controlsState.published.rateHz")
        self.assertEqual(published["status"], "missing_data")
        self.assertAlmostEqual(published["after"], 100, delta=0.2)
        self.assertEqual(mixed["inputs"]["after"]["sha256"],
                         hashlib.sha256(log.read_bytes()).hexdigest())
        self.assertIn("modelV2.reportedModelExecutionMs.mean",
                      table(self.pipetop("compare", CAPTURE, theirs).stdout))

    def test_the_example_budget_tells_the_healthy_stream_from_the_degraded(self):
        def broken(stream):
            log = shared(f"openpilot/streams/{stream}.rlog.zst")
            lines = self.pipetop("check", log, "--budget", EXAMPLE, status=3).stdout.splitlines()
            absent = r"(process|driverStateV2|wideRoadCameraState)\..*no data"  # from the streams
            return {line.split()[1] for line in lines if not re.search(absent, line)}
        self.assertEqual(broken("healthy"), set())
        self.assertLessEqual({MODEL + ".max", "findings.silent.count",
                              "findings.thermal.count"}, broken("degraded"))

    def test_two_rlogs_are_compared_by_every_message_and_by_their_findings(self):
        text = self.pipetop("compare", shared("openpilot/streams/healthy.rlog.zst"),
                            shared("openpilot/streams/degraded.rlog.zst")).stdout
        self.assertEqual(table(text)[MODEL + ".mean"], "23.9 31.5 1.40 ms +32.0% worse")
        self.assertRegex(text, "More findings: .*silent")
        self.assertNotIn("requestedDurationSeconds", text)
        self.assertNotIn("uiDebug.published.invalidMessages", text)

    def test_an_rlog_has_process_figures_from_its_lists(self):
        budget = self.save("b", "process.*.cpuPercentOneCore.mean < 1\nprocess.m*.rssMiB.max < 1")
        result = self.pipetop("check", shared("openpilot/streams/proclog.rlog"), "--budget", budget,
                              status=3)
        self.assertCountEqual(re.findall(r"process.(\w+).* is ([\d.]+)", result.stdout),
                              [("modeld", "62.5"), ("loggerd", "37.5"), ("modeld", "402")])

    def test_a_live_budget_raises_findings_and_lets_unknown_rules_be(self):
        def subjects(stream):
            frames = self.frames("view", shared(f"openpilot/streams/{stream}.rlog.zst"),
                                 "--budget", EXAMPLE)
            return {finding["subject"] for frame in frames for finding in frame["findings"]
                    if finding["kind"] == "budget"}
        self.assertEqual(subjects("healthy"), set())
        self.assertIn(MODEL + ".max", subjects("degraded"))

    def test_shows_the_collectors_capture_in_the_panes(self):
        frame, = self.frames("view", shared("openpilot/captures/before.json"))
        self.assertAlmostEqual(row(frame["services"], name="modelV2")["rateHz"], 19.9, delta=0.01)
        self.assertIsNone(row(frame["services"], name="controlsState")["rateHz"])
        self.assertAlmostEqual(row(frame["processes"], name="modeld")["rssMiB"], 211.777344)
        runs = row(frame["latencies"], name="modelV2.reportedModelExecutionMs")
        self.assertAlmostEqual(runs["p95Ms"], 27.577935)


class VersionOne(Files):
    def test_the_saved_capture_still_gives_the_saved_comparison(self):
        ours = json.loads(self.pipetop("compare", CAPTURE.name, CAPTURE.name, "--format", "json",
                                       cwd=FORMATS).stdout)
        saved = json.loads((FORMATS / "comparison-1.json").read_text())
        for key in "kind", "schemaVersion", "captureContext", "summary", "metrics", "inputs":
            self.assertEqual(ours[key], saved[key], key)
        self.assertEqual(ours["addedMetrics"][0], saved["addedMetrics"][0])

    def test_the_saved_capture_opens_and_keeps_the_saved_budget(self):
        frame, = self.frames("view", CAPTURE)
        saved = row(sample()["latencies"], name="hop.total")
        self.assertIsNotNone(row(frame["latencies"], **saved))
        kept = self.pipetop("check", CAPTURE, "--budget", FORMATS / "budget-1.budget",
                            "--baseline", CAPTURE)
        self.assertEqual(kept.stdout, "The budget is kept: 9 rules.\n")


class Readable(Files):
    def test_puts_the_largest_change_first_with_unit_and_verdict(self):
        before, after = sample(), sample()
        for capture, rss, runs, rate in (before, 100, 20, 20), (after, 50, 60, 18):
            instance(capture, "modeld")["rssMiB"] = steady(rss, 5)
            published = capture["services"]["modelV2"]["published"]
            published["metrics"]["reportedModelExecutionMs"] = steady(runs)
            published["rateHz"] = rate
        self.assertEqual(list(table(self.compare(before, after)).items()), [
            (MODEL + ".mean", "20 60 1 ms +200% worse"),
            ("process.modeld.rssMiB.mean", "100 50 2.50 MiB -50.0% better"),
            ("modelV2.published.rateHz", "20 18 0.500 Hz -10.0% worse"),
            (MODEL + ".p95", "20 60 1 ms +200% worse")])
        everything = table(self.compare(before, after, "--all", "--filter", "RSS"))
        self.assertRegex(everything["process.card.rssMiB.mean"], "MiB 0% within noise")
        self.assertIn(MODEL + ".max", table(self.compare(before, after, "--filter", "Ms.max")))
        self.assertNotIn(MODEL + ".max", everything)

    def test_prefers_the_cpu_clock_where_both_have_it(self):
        before, after = sample(), sample()
        for capture, percent in (before, 10), (after, 90):
            instance(capture, "modeld").update(cpuPercentOneCore=steady(percent),
                                               cpuClockPercent=steady(percent))
        self.assertEqual({name.split(".")[2] for name in table(self.compare(before, after))},
                         {"cpuClockPercent"})
        del instance(before, "modeld")["cpuClockPercent"]
        self.assertEqual({name.split(".")[2] for name in table(self.compare(before, after))},
                         {"cpuPercentOneCore"})

    def test_follows_a_process_named_by_pid_across_a_restart(self):
        before, after = sample(), sample()
        for capture, pid in (before, 10), (after, 20):
            instance(capture, "card").update(requestedName=f"explicit_pid_{pid}", comm="viewer",
                                             rssMiB=steady(pid))
        text = self.compare(before, after)
        self.assertEqual(table(text), {"process.viewer.rssMiB.mean": "10 20 1 MiB +100% worse"})
        self.assertIn("Only after: process.explicit_pid_20\n", text)

    def test_says_on_top_how_machine_sampling_and_placement_differ(self):
        before, after = sample(), sample()
        after["environment"]["logicalCpuCount"] = 64
        after["capture"].update(requestedSampleRateHz=50, cutShort=True)
        for capture, core, online in (before, "7", True), (after, "0-3", False):
            row(capture["frame"]["processes"], name="modeld")["detail"]["threads"][0].update(
                affinity=core, policy="fifo" if online else "other")
            capture["frame"]["system"].update(
                cores=[{"id": i, "online": i != 2 or online} for i in range(4)],
                interrupts=[{"irq": 40 + online, "name": "camera", "affinity": core}])
        text = self.compare(before, after)
        for line in ("cut short", "logicalCpuCount: 2 before, 64 after",
                     "requestedSampleRateHz: 20 before, 50 after",
                     "modeld affinity: 7 before, 0-3 after", "modeld policy: fifo before, other",
                     "online cores: 0-3 before, 0-1,3 after",
                     "interrupt camera affinity: 7 before, 0-3 after"):
            self.assertIn(line, text)
        saved = json.loads(self.compare(before, after, "--format", "json"))
        self.assertEqual(len(saved["placementDifferences"]), 4)

    def test_counts_all_of_a_long_log_unless_told_to_skip(self):
        self.save("long", b"".join(msgq.event(17, tenth * 10 ** 8) for tenth in range(1000, 4001)))
        self.assertIn("long: 300.0 s at 20 Hz\n", self.pipetop("compare", "long", "long").stdout)
        result = self.pipetop("compare", "long", CAPTURE, "--skip", 30, "--format", "json")
        self.assertEqual([side.get("omittedSeconds")
                          for side in json.loads(result.stdout)["inputs"].values()], [30, None])
        self.assertRegex(result.stderr, "capture-1.json: nothing is skipped")
        budget = self.save("budget", "logMessage.published.messages >= 3001")
        self.assertIn("is kept", self.pipetop("check", "long", "--budget", budget).stdout)

    def test_gives_no_rate_for_a_capture_of_one_frame(self):
        saved = sample()
        saved["capture"].update(actualDurationSeconds=10, requestedSampleRateHz=None,
                                missedScheduledPolls=0)
        self.assertIn("a.json: 10.0 s\n", self.compare(saved, saved))

    def test_names_from_outside_stay_text(self):
        before, after = sample(), sample()
        for capture, rss in (before, 10), (after, 20):
            instance(capture, "card").update(requestedName="a|<b>\x1b[2J\n", rssMiB=steady(rss))
        self.assertIn("process.a|<b>?[2J?.rssMiB.mean", self.compare(before, after))
        self.compare(before, after, "-o", "change.md")
        self.assertIn(r"| process.a\|\<b\>?\[2J?.rssMiB.mean | 10 | 20 | 1 | MiB | +100% | worse |",
                      (self.dir / "change.md").read_text())


class Budgets(Files):
    def test_prints_each_broken_rule_with_value_and_limit(self):
        before, after = sample(), sample()
        instance(before, "card")["rssMiB"] = steady(100)
        instance(after, "card")["rssMiB"] = steady(125)
        rules = "process.*.rssMiB.max <= +10%\nprocess.card.rssMiB.p99 < 200\nabsent.p50 < 1\n"
        for encoding in "utf-8", "utf-8-sig", "utf-16", "utf-16-be":
            self.save("b", rules.replace("\n", "\r\n").encode(encoding))
            result = self.pipetop("check", self.save("after", after), "--budget", "b",
                                  "--baseline", self.save("before", before), status=3)
            self.assertEqual(result.stdout.splitlines(), [
                "b:1: process.card.rssMiB.max is 125 MiB; budget <= 110 MiB (+10% from 100 MiB)",
                "b:3: absent.p50 has no data; budget < 1"])

    def test_a_mistake_in_a_budget_stops_check_and_the_monitor_alike(self):
        typo = self.save("typo", "# x\nmodelV2.reportedModelExecutonMs.p95 <= 40\n")
        relative = self.save("relative", "process.*.rssMiB.max <= +5%\n")
        for command in ("check", CAPTURE), ("--batch", "--proc-only", "-n", 1):
            self.assertRegex(self.refusal(*command, "--budget", typo),
                             r"line 2: .* the nearest is modelV2.reportedModelExecutionMs.p95")
            self.assertIn("needs --baseline", self.refusal(*command, "--budget", relative))
        self.assertIn("Is a directory", self.refusal("check", CAPTURE, "--budget", "."))


class BadInput(Files):
    def test_a_capture_saved_another_way_reads_the_same(self):
        text = CAPTURE.read_text()
        variants = [text.encode("utf-8-sig"), text.replace("\n", "\r\n").encode("utf-16"),
                    text.encode("utf-16-be"), gzip.compress(text.encode()),
                    json.dumps(sample(), sort_keys=True, separators=(",", ":")).encode()]
        saved = json.loads((FORMATS / "comparison-1.json").read_text())
        for content in variants:
            ours = json.loads(self.compare(text, content, "--format", "json"))
            self.assertEqual(ours["metrics"], saved["metrics"])
            self.assertEqual(ours["circumstanceDifferences"], [])
            self.assertEqual(ours["inputs"]["after"]["sha256"], hashlib.sha256(content).hexdigest())
        self.assertIn("No clear", self.pipetop("compare", "-", CAPTURE, input=text).stdout)

    def test_each_fault_gets_one_message_that_names_it(self):
        def changed(*path, **values):
            capture = inner = sample()
            for key in path:
                inner = inner[key]
            for key, value in values.items():
                inner.pop(key) if value is ... else inner.update({key: value})
            return capture
        cases = [
            ((FORMATS / "comparison-1.json").read_text(), "its kind is runtime-performance-compar"),
            (sample()["frame"], "it is not a capture"),
            (changed(schemaVersion=2), "its schemaVersion is 2, and this pipetop reads version 1"),
            (changed(services=...), "the key services is missing"),
            (changed("services", "modelV2", "receiveAgeMs", p95=...),
             "the key services.modelV2.receiveAgeMs.p95 is missing"),
            (changed("processes", "instances", 1, "rssMiB", max="12"),
             "the key processes.instances[1].rssMiB.max is not a number"),
            (changed("processes", "instances", 0, requestedName="x" * 1025), "too long"),
            (CAPTURE.read_text()[:9000], "the JSON is cut short"),
            (gzip.compress(CAPTURE.read_bytes())[:2000], "cut short"),
            ("", "it is empty"),
            ("hello", "not valid JSON at line 1"),
            (gzip.compress(b'{"a":[' + b"0," * 4_000_000), "over the limit of 4000000 values"),
        ]
        for content, message in cases:
            self.assertIn(message, self.refusal("compare", CAPTURE, self.save("bad", content)))
        self.assertIn("No such file", self.refusal("check", "absent", "--budget", EXAMPLE))
        (self.dir / "folder").mkdir()
        self.assertRegex(self.refusal("compare", "folder", CAPTURE), "directory|folder$")

    def test_a_trace_is_not_compared_with_a_capture(self):
        trace = self.save("t.json", {"traceEvents": [{"name": "a", "ph": "X", "ts": 1, "dur": 2}]})
        self.assertIn("t.json is a trace", self.refusal("compare", CAPTURE, trace))

    def test_an_existing_output_is_refused_before_anything_is_read(self):
        self.assertIn("already exists",
                      self.refusal("compare", "absent", "absent", "-o", self.save("out", "mine")))
        self.assertEqual((self.dir / "out").read_text(), "mine")


if __name__ == "__main__":
    main()
