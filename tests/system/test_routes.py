"""Whole routes, and the figures of openpilot's on-device test, through the four commands."""
import bz2
import json
import random
import re
import statistics
import struct

import msgq
from drive import Drive
from harness import main, row
from test_compare import MODEL, Files, table
from tmux import Terminal

ROUTE = "0000002a--5f3c9e71d2"
MESSAGES = "modelV2.published.messages"


def slow_between(first, last):
    return lambda seconds: {"model_ms": 90} if first <= seconds < last else {}


class Routes(Files):
    def figures(self, path, *names, args=()):
        """The values that `check` finds, by setting limits that none can keep."""
        budget = self.save("probe", "".join(f"{name} < -1\n" for name in names))
        result = self.pipetop("check", path, "--budget", budget, *args, status=3)
        self.said = result.stderr
        return [float(value) for value in re.findall(r" is ([-\d.]+)", result.stdout)]

    def short_route(self, folder="r", segments=range(3), **options):
        return Drive().route(self.dir / folder, segments, seconds=4, **options)


class Layouts(Routes):
    def test_each_layout_is_read_whole_and_tells_its_segments(self):
        layouts = ROUTE + "--{}/rlog", "{}/rlog", "a2a0ccea|" + ROUTE + "--{}--rlog"
        for index, name in enumerate(layouts):
            folder = self.short_route(str(index), range(9, 12), name=name)
            frames = self.frames("view", folder)
            self.assertEqual(row(frames[-1]["services"], name="modelV2")["messages"], 240)
            self.assertEqual([frames[i]["recording"]["segment"] for i in (0, 5, -1)], [9, 10, 11])
        self.assertEqual(frames[0]["recording"], {
            "version": "0.11.0", "commit": "0123456789abcdef0123456789abcdef01234567",
            "branch": "release3", "dirty": False, "thinned": False, "segment": 9,
            "segments": "9-11", "skippedSeconds": 0, "flaw": None})

    def test_a_segment_or_the_start_of_their_names_is_enough(self):
        self.short_route()
        self.assertEqual(self.figures(f"r/{ROUTE}--1/", MESSAGES), [80])
        self.assertIn("segment 1, version 0.11.0, commit 0123456789\n", self.said)
        self.assertEqual(self.figures(f"r/{ROUTE}", MESSAGES), [240])
        self.assertIn("segments 1-2,", self.pipetop("why", f"r/{ROUTE}--2", f"r/{ROUTE}--1").stdout)

    def test_a_folder_of_several_routes_is_browsed_or_refused_with_a_name(self):
        self.short_route()
        self.short_route(name="0000002b--aaaaaaaaaa--{}/rlog")
        self.assertIn("several routes; name one, such as r/0000002b--aaaaaaaaaa",
                      self.refusal("why", "r"))
        self.assertEqual({each["kind"] for each in self.frames("view", "r")}, {"folder"})
        self.assertEqual(self.figures(f"r/{ROUTE}", MESSAGES), [240])
        self.assertIn("no route or segment", self.refusal("why", "."))

    def test_names_that_only_resemble_a_segments_are_passed_over(self):
        folder, chance = self.short_route(), random.Random(5)
        pieces = "-", "--", "log", "r", "q", "xlog", ".zst", ".lock", "7", "9" * 30, "é", " "
        for _ in range(500):
            name = "".join(chance.choices(pieces, k=chance.randint(1, 5)))
            if not re.fullmatch(r"((.*--)?\d{1,5}--)?[rq]log(\.zst)?", name):
                (folder / name).write_bytes(b"no log")
        self.assertEqual(self.figures("r", MESSAGES), [240])
        self.assertTrue(self.said.endswith("commit 0123456789\n"), self.said)

    def test_qlogs_are_read_only_if_some_rlog_is_absent(self):
        folder = self.short_route()
        for log in folder.glob("*/rlog"):
            log.with_name("qlog.bz2").write_bytes(bz2.compress(log.read_bytes()))
        for kind in "rlog", "qlog":
            last = self.frames("view", "r")[-1]
            self.assertEqual(last["sources"][0]["name"], kind)
            self.assertEqual(row(last["services"], name="modelV2")["messages"], 240)
            (folder / f"{ROUTE}--1/rlog").write_bytes(b"")

    def test_a_bad_segment_costs_only_its_own_time_and_is_named(self):
        folder = self.short_route(segments=range(4))
        (folder / f"{ROUTE}--2/rlog").write_bytes(b"not a log, and not empty")
        messages, rate, silent = self.figures("r", MESSAGES, "modelV2.published.rateHz",
                                              "findings.silent.count")
        self.assertEqual((messages, silent), (240, 0))
        self.assertAlmostEqual(rate, 20, delta=0.15)
        self.assertRegex(self.said, r"another (3.9|4.0) s missing, segments 0-1,3, .*--2/rlog")


class Long(Routes):
    def test_all_of_a_long_route_counts(self):
        folder = Drive(1, slow_between(20, 23)).route(self.dir / "r", range(4), seconds=52)
        runs = [1000 * struct.unpack_from("<f", message, 52)[0] for log in folder.glob("*/rlog")
                for message in msgq.split(log.read_bytes()) if msgq.tag_of(message) == 73]
        self.save("short", Drive(2).log(0, 10))
        saved = json.loads(self.pipetop("compare", "short", "r", "--format", "json").stdout)
        found = {each["metric"]: each["after"]
                 for each in saved["addedMetrics"] + saved["verdicts"]}
        self.assertEqual(found[MODEL + ".sampleCount"], 4160)
        self.assertAlmostEqual(found[MODEL + ".max"], max(runs), places=3)
        self.assertAlmostEqual(found[MODEL + ".mean"], statistics.fmean(runs), places=4)
        self.assertAlmostEqual(found[MODEL + ".p50"] / statistics.median(runs), 1, delta=0.0005)
        self.assertAlmostEqual(found["hop.frame-model.max"], max(runs) + 8, places=2)
        self.assertAlmostEqual(found["modelV2.published.rateHz"], 20, delta=0.01)
        self.assertAlmostEqual(found["process.pandad.cpuPercentOneCore.mean"], 13, delta=0.5)
        self.assertGreater(found["findings.slow.count"], 0)
        self.assertIsNone(saved["inputs"]["after"]["sha256"])
        self.assertLessEqual({each["verdict"] for each in saved["verdicts"]},
                             {"within noise", "unsteady"})

    def test_skipping_leaves_out_a_bad_start(self):
        Drive(1, slow_between(0, 6)).route(self.dir / "r", range(2), seconds=7)
        self.assertGreater(self.figures("r", MODEL + ".max")[0], 90)
        longest, messages, findings = self.figures("r", MODEL + ".max", MESSAGES,
                                                   "findings.slow.count", args=["--skip", 8])
        self.assertLess(longest, 30)
        self.assertEqual((messages, findings), (120, 0))
        self.assertIn("not counting the recording's first 8.0 s", self.said)
        self.assertIn("All well", self.pipetop("why", "r", "--skip", 8).stdout)
        first = self.frames("view", "r", "--skip", 8)[0]
        self.assertEqual(first["recording"]["segment"], 1)
        self.assertEqual(row(first["services"], name="modelV2")["publisher"], "modeld")
        self.assertIn("it lasts only 14.0 s", self.refusal("view", "r", "--skip", 20))


class Figures(Routes):
    def test_the_on_device_tests_other_figures(self):
        log = self.save("log", Drive(1, lambda seconds: {"start_late_ms": 3.5 * (seconds == 4),
                                                         "wide_late_ms": 0.5 + (seconds == 2)}
                                     ).log(0, 8))
        expected = {"longitudinalPlan.published.reportedSolverExecutionMs.mean": 3,
                    "driverStateV2.published.reportedModelExecutionMs.mean": 12,
                    "roadCameraState.published.frameStartJitterMs.max": 3.5,
                    "roadCameraState.published.frameStartJitterMs.p50": 0,
                    "wideRoadCameraState.published.frameSyncMs.max": 1.5,
                    "wideRoadCameraState.published.frameSyncMs.sampleCount": 160,
                    "process.plannerd.pssMiB.max": 60, "process.pandad.pssMiB.max": 60}
        found = self.figures(log, *expected)
        self.assertEqual(len(found), len(expected))
        for value, (name, truth) in zip(found, expected.items()):
            self.assertAlmostEqual(value, truth, delta=truth * 0.02, msg=name)

    def test_a_slower_solver_leads_a_comparison(self):
        text = self.compare(Drive(1).log(0, 10), Drive(2, lambda _: {"solver_ms": 9}).log(0, 10))
        self.assertIn("reportedSolverExecutionMs.mean", next(iter(table(text))))

    def test_the_slowest_frames_have_their_ids_and_their_own_hops(self):
        faults = {3: {"model_ms": 45}, 20: {"solver_ms": 40}}
        self.save("log", Drive(1, lambda seconds: faults.get(seconds, {})).log(0, 25))
        slowest = json.loads(self.pipetop("why", "log", "--format", "json").stdout)["slowestFrames"]
        self.assertEqual([each["frameId"] for each in slowest[:2]], [400, 60])
        self.assertEqual(len({each["frameId"] for each in slowest}), 5)
        hops = {hop["name"]: hop["ms"] for hop in slowest[0]["hops"]}
        self.assertEqual(max(hops, key=hops.get), "hop.model-plan")
        self.assertAlmostEqual(sum(hops.values()), slowest[0]["totalMs"], places=3)
        self.assertRegex(self.pipetop("why", "log").stdout, r"frame 400, \S+ ms: readout 15.0, ")
        self.assertIn("after, frame 400, ", self.pipetop("compare", "log", "log").stdout)

        terminal = Terminal(self, "view", "log", "--at", 9, size=(80, 24))
        terminal.wait("0.11.0 0123456")
        terminal.press("5", "Enter")
        terminal.match(r"Slowest +frame 60, \S+ ms: readout 15.0, frame-model")
        terminal.quit()

    def test_a_version_from_outside_stays_text(self):
        log = Drive(version=b"1\x1b[2J\n*x*").log(0, 2)
        self.assertIn("version 1?[2J?*x*", self.compare(log, log))
        self.assertIn("version 1?[2J?*x*", self.pipetop("why", "a.json").stdout)


if __name__ == "__main__":
    main()
