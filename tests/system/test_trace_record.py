"""Traces that pipetop records."""
import json
import os
import subprocess
import unittest

import chrome_trace
from harness import DEMO, FIXTURES, PATIENCE, PIPETOP, Case, main, row, wait_for

SAMPLE = FIXTURES / "formats" / "trace-1.json.gz"
HOPS = {"hop.readout", "hop.frame-model", "hop.model-plan", "hop.plan-control",
        "hop.control-sendcan"}


class Recording(Case):
    def stats(self, path, *args):
        return json.loads(self.pipetop("stats", path, "--format", "json", *args).stdout)

    def record_demo(self):
        if not os.path.exists(DEMO):
            raise unittest.SkipTest("the demo needs libmicrohttpd")
        demo = self.start(DEMO, "--steady", "--", PIPETOP, "capture", "--duration", "2.5",
                          "--output", "capture.json", "--trace", "t.json.gz",
                          stdout=subprocess.DEVNULL)
        self.assertEqual(demo.wait(PATIENCE), 0)
        return self.dir / "t.json.gz"

    def assert_whole_story(self, path):
        events = chrome_trace.check(path)
        result = self.stats(path)
        self.assertEqual((result["ending"], sum(result["irregular"].values())), ("complete", 0))
        self.assertLessEqual(HOPS | {"frame", "poll", "modelV2.reportedModelExecutionMs"},
                             {scope["name"] for scope in result["scopes"]})
        self.assertTrue(row(self.stats(path, "--by", "path")["scopes"], name="frame/hop.readout"))
        self.assertTrue(row(events, ph="s") and row(events, ph="f"))
        series = {key for event in events if event["ph"] == "C" for key in event["args"]}
        self.assertLessEqual({"modelV2 Hz", "CPU %"}, series)
        return events, series

    def test_a_pipeline_is_recorded_strictly_and_reads_back(self):
        self.assert_whole_story(self.record_demo())

    @chrome_trace.needs_perfetto
    def test_perfetto_imports_a_recording(self):
        [[found]] = chrome_trace.perfetto(self.record_demo(), "select count(*) as n from flow")
        self.assertGreater(found["n"], 0)

    def test_version_1_stays_readable(self):
        events, series = self.assert_whole_story(SAMPLE)
        self.assertTrue(row(events, ph="X", name="/science/beamform.frame_time"))
        self.assertIn("raw_buf full %", series)

    def test_a_kill_or_a_power_cut_leaves_a_usable_trace(self):
        for name in "t.json", "t.json.gz":
            path = self.dir / name
            process = self.start(PIPETOP, "capture", "--proc-only", "--duration", "99", "-d", "0.1",
                                 "--output", name + ".capture", "--trace", name)
            wait_for(lambda: path.exists() and row(self.stats(path)["scopes"], name="poll"))
            process.kill()
            process.wait()
            killed = self.stats(path, "--trace", name + ".mended")
            self.assertNotEqual(killed["ending"], "complete")
            self.assertTrue(row(chrome_trace.check(self.dir / (name + ".mended")), name="poll"))
            with path.open("ab") as file:
                file.write(bytes(4096))  # blocks that were allocated and never written
            self.assertEqual(self.stats(path)["scopes"], killed["scopes"])


if __name__ == "__main__":
    main()
