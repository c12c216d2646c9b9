"""Each limit that leaves things out, overstepped while memory and CPU time are capped."""
import gzip
import json
import os
import re
import struct
import subprocess

import msgq
from capped import MIB, SECOND, Capped, bomb, caps, each
from harness import FIXTURES, PATIENCE, PIPETOP, main, row, wait_for
from kotekan_mock import Server
from msgq import CAR_STATE, ERROR_LOG, MANAGER_STATE, PROC_LOG, ROAD_CAMERA, list_event, text_event


class Routes(Capped):
    def replay(self, messages):
        """The frames of a log that has these messages in its first second, and lasts two."""
        ticks = [msgq.event(CAR_STATE, stamp) for stamp in range(SECOND, 3 * SECOND, SECOND // 10)]
        log = self.file(b"".join([ticks[0], *messages, *ticks[1:]]))
        return self.frames("view", log, **caps())

    def test_samples_of_a_service(self):
        frame = self.replay(msgq.event(CAR_STATE, SECOND + 100 * i) for i in range(1, 200_001))[-1]
        self.assertEqual(row(frame["services"], name="carState")["messages"], 200_020)
        self.assertEqual(row(frame["latencies"], name="carState.interval")["count"], 131_072)

    def test_frames_in_flight(self):
        def camera(i):
            end = SECOND + 1000 + i
            return msgq.event(ROAD_CAMERA, end, struct.pack("<QQ16xQ", i, end, end - 1000))

        frame = self.replay([*map(camera, range(50_000)), msgq.event(CAR_STATE, 5 * SECOND)])[-1]
        self.assertEqual(row(frame["latencies"], name="hop.readout")["count"], 256)

    def test_a_long_log_record_is_not_parsed_and_an_event_is_cut(self):
        def record(word, size):
            return b'{"msg":"%s%s"}' % (word, b"." * (size - len(word) - 10))

        frames = self.replay([text_event(ERROR_LOG, SECOND + 1, record(b"fits", 65536)),
                              text_event(ERROR_LOG, SECOND + 2, record(b"over", 65537))])
        self.assertEqual([event["text"] for event in frames[0]["events"] if event["kind"] == "log"],
                         ["fits".ljust(399, "."), '{"msg":"over'.ljust(399, ".")])

    def test_events(self):
        frames = self.replay(text_event(ERROR_LOG, SECOND + i, b"%d" % i) for i in range(50_000))
        self.assertEqual([event["text"] for event in frames[0]["events"]],
                         [str(i) for i in range(50_000 - 4096, 50_000)])

    def test_managed_processes(self):
        down = [(struct.pack("<iB", 0, 2), b"p%d" % i) for i in range(5000)]
        frame = self.replay(list_event(MANAGER_STATE, SECOND + i, 0, down) for i in (1, SECOND))[-1]
        self.assertEqual({f["subject"] for f in frame["findings"] if f["kind"] == "process-down"},
                         {f"p{i}" for i in range(256)})

    def test_processes_in_a_list(self):
        listed = [(struct.pack("<i", pid), b"job") for pid in range(1, 20_000)]
        frame = self.replay([list_event(PROC_LOG, SECOND + 1, 2, listed)])[-1]
        self.assertEqual(len(frame["processes"]), 8192)

    def test_disorder_beyond_what_is_held_loses_no_message(self):
        """In order it would take more memory than the cap."""
        padding = gzip.compress(bytes(MIB))
        messages = (msgq.event(ERROR_LOG, 2 * SECOND - i * 10**6) for i in range(400))
        log = b"".join(gzip.compress(m[:4] + struct.pack("<I", (len(m) - 8 + MIB) // 8) + m[8:])
                       + padding for m in messages)
        frame = self.frames("view", self.file(log), **caps(memory_mib=256))[-1]
        self.assertEqual(row(frame["services"], name="errorLogMessage")["messages"], 400)


class Bus(Capped):
    def test_services_over_time(self):
        batch = self.batch("--bus", self.dir, "-d", 0.1, "--busiest", 0, **caps())
        for first in 0, 200, 400:
            for path in list(self.dir.iterdir()):
                path.unlink()
            for i in range(first, first + 200):
                os.truncate(self.dir / self.file(b"", f"msgq_s{i}"), 24 + 24 * 15 + 1024)
            batch.until(lambda f: row(f["services"], name=f"s{first + 199}") and first < 400
                        or "over 512 services" in f["sources"][0]["detail"])
        self.assertLessEqual(len(batch.last["services"]), 512)
        self.assertIn("over 512 services", batch.last["sources"][0]["detail"])


class Pipelines(Capped):
    def dump(self, trackers):
        return self.file(json.dumps({"buffers": None, "trackers": {"/a": trackers}}).encode())

    def test_samples_of_a_tracker(self):
        samples = [{"timestamp": 1_800_000_000_000 + i // 10, "value": 1} for i in range(50_000)]
        frame = self.frame("view", self.dump({"t": {"unit": "ms", "samples": samples}}))
        self.assertEqual(row(frame["latencies"], name="/a.t")["count"], 16_384)

    def test_exported_series_and_labels(self):
        sample = {"unit": "ms", "samples": [{"timestamp": 18e11, "value": 1}]}
        dump = self.dump({f"{i}".ljust(300, "x"): sample for i in range(2500)})
        text = self.pipetop("view", dump, "-b", "--format", "prometheus", **caps()).stdout
        names = re.findall(r"^(pipetop_\w+)\{", text, re.M)
        self.assertEqual(max(map(names.count, set(names))), 2000)
        self.assertEqual(max(map(len, re.findall(r'="([^"]*)"', text))), 256)
        omitted = re.search(r"^pipetop_omitted_series (\d+)", text, re.M)[1]
        self.assertGreaterEqual(int(omitted), 500)

    def test_every_one_of_256_endpoints_is_read(self):
        server = Server(self, lambda request: request.reply("up 1\n"))
        batch = self.batch(*[f"--metrics={server.address}/{i}" for i in range(256)], "--busiest", 0,
                           **caps())
        batch.until(lambda frame: sum(source["status"] == "available" for source in frame["sources"]
                                      if source["type"] == "prometheus") == 256)

    def test_trackers_in_a_recorded_trace(self):
        server = Server(self, lambda request: request.reply(each(b"m%d 1\n", 3000, b"")))
        capture = self.start(PIPETOP, "capture", "--metrics", server.address, "-o", "capture.json",
                             "--trace", "trace.json", "--", "cat", stdin=subprocess.PIPE, **caps())
        wait_for(lambda: len(server.paths) > 2)
        capture.stdin.close()
        self.assertEqual(capture.wait(PATIENCE), 0)
        events = json.loads((self.dir / "trace.json").read_text())
        self.assertEqual(len({e["name"] for e in events if re.search(r"m\d+$", e["name"])}), 1024)
        self.assertTrue(row(events, name="events dropped"))

    def test_findings_from_a_budget(self):
        samples = [{"timestamp": 18e11 + 1000 * i, "value": 5} for i in range(30)]
        dump = self.dump({f"t{i}": {"unit": "ms", "samples": samples} for i in range(500)})
        frame = self.frame("view", dump, "--budget", self.file(b"*.p50 <= 1\n", "budget"))
        self.assertEqual([finding["kind"] for finding in frame["findings"]], ["budget"] * 128)


class Traces(Capped):
    def test_arguments_in_the_viewer(self):
        calls = (bomb(b'{"ph":"X","name":"call","ts":%d,"dur":5,"args":{"text":"' % (10 * i), b"x",
                      1, b'"}},') for i in range(300))
        terminal = self.terminal("view", self.file(gzip.compress(b"[") + b"".join(calls)),
                                 memory_mib=256)
        terminal.wait("300 events")
        terminal.type("/call\r")
        terminal.wait('call 1 of 300  call  {"text":"xxx')
        terminal.press("N")
        self.assertNotIn("xxx", terminal.wait("call 300 of 300"))
        terminal.quit()

    def test_async_spans_that_overlap(self):
        spans = b",".join(b'{"ph":"%s","cat":"c","name":"wait","id":%d,"ts":%d}' % (phase, i, ts)
                          for i in range(100_000) for phase, ts in ((b"b", 0), (b"e", 1000)))
        terminal = self.terminal("view", self.file(b"[%s]" % spans), size=(80, 300))
        terminal.until(lambda text: len(re.findall(r"^\*wait$", text, re.M)) == 64)
        terminal.quit()

    def test_an_end_looks_among_the_innermost_begins(self):
        begins = each(b'{"ph":"B","ts":1,"name":"n%d"}', 100_000)
        ends = [b"never begun"] * 20_000 + [b"n%d" % (100_000 - depth) for depth in (1025, 1024)]
        self.file(b"[%s%s]" % (begins, b"".join(b',{"ph":"E","ts":2,"name":"%s"}' % end
                                                for end in ends)))
        stats = json.loads(self.pipetop("stats", "input", "--format", "json", **caps()).stdout)
        self.assertEqual([scope["name"] for scope in stats["scopes"] if scope["count"]],
                         [f"n{100_000 - 1024}"])


class Screen(Capped):
    def test_cells_and_filter(self):
        terminal = self.terminal("view", FIXTURES / "formats" / "frames-1.jsonl", size=(1200, 600))
        lines = terminal.wait("1 Services", "q quit").rstrip().splitlines()
        self.assertEqual((max(map(len, lines)), len(lines)), (1000, 500))
        terminal.type("/" + "x" * 300 + "\r")
        self.assertEqual(max(map(len, re.findall("x+", terminal.wait("x" * 255, "q quit")))), 255)
        terminal.quit()


if __name__ == "__main__":
    main()
