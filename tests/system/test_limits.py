"""Each limit that refuses input, overstepped while memory and CPU time are capped."""
import gzip
import json
import os
import struct

import msgq
from capped import MEMORY_MIB, MIB, SECOND, Capped, bomb, caps, each
from harness import FIXTURES, main, row
from kotekan_mock import Request, Server
from msgq import CAR_STATE, MANAGER_STATE, PROC_LOG

CAPTURE = FIXTURES / "formats" / "capture-1.json"


class Options(Capped):
    def test_pids_endpoints_and_files(self):
        for words, args in [("at most 64 processes", ["-p", each(b"%d", 66).decode()[2:]]),
                            ("over the limit of 256", ["--url=127.0.0.1:1"] * 257),
                            ("4097 files are over the limit of 4096", ["view", *["a"] * 4097])]:
            self.refused(words, *args, "-b", status=2)


class Captures(Capped):
    def with_metrics(self, names):
        capture = json.loads(CAPTURE.read_text())
        metrics = capture["services"]["modelV2"]["metrics"]
        sample = '{"sampleCount":1,"p50":1,"p95":1,"max":1}'
        metrics["HERE"] = 0
        members = ",".join(f'"{name}":{sample}' for name in names)
        return self.file(json.dumps(capture).replace('"HERE": 0', members).encode())

    def test_bytes(self):
        self.file(bomb(b'{"kind":"runtime-performance-capture"'))
        self.refused("over the limit of 128 MiB", "compare", "input", CAPTURE)

    def test_values(self):
        self.file(bomb(b'{"kind":"runtime-performance-capture","a":[', b"0,", 20, b"0]}"))
        self.refused("over the limit of 4000000 values", "compare", "input", CAPTURE)

    def test_figures(self):
        self.refused("over the limit of 1000000 figures", "compare",
                     self.with_metrics(range(130_000)), CAPTURE)

    def test_name(self):
        self.refused("too long: over 1024 bytes", "compare", self.with_metrics(["x" * 1025]),
                     CAPTURE)

    def test_budget_bytes_rules_and_name(self):
        for budget, words in [("/dev/zero", "1 MiB"),
                              (self.file(b"* <= 1\n" * 1001, "rules"), "1000 rules"),
                              (self.file(b"x" * 513 + b" <= 1\n", "name"), "512 bytes")]:
            self.refused(f"over the limit of {words}", "check", CAPTURE, "--budget", budget)


class Logs(Capped):
    HEAD = b'{"schemaVersion":1,"kind":"pipetop-frame","a":['

    def test_line(self):
        self.refused("over the limit of 64 MiB", "view", "-b", self.file(bomb(self.HEAD)))

    def test_values(self):
        self.refused("over the limit of 8000000 values", "view", "-b",
                     self.file(bomb(self.HEAD, b"0,", 40, b"0]}\n")))


class Dumps(Capped):
    HEAD = b'{"buffers":null,"trackers":'

    def test_bytes(self):
        self.refused("128 MiB", "view", "-b", self.file(bomb(self.HEAD)))

    def test_values(self):
        self.refused("2000000 values", "view", "-b",
                     self.file(bomb(self.HEAD + b"[", b"0,", 20, b"0]}")))

    def test_stages(self):
        self.refused("10000 stages", "view", "-b",
                     self.file(self.HEAD + b"{%s}}" % each(b'"/%d":{}', 10_001)))

    def test_samples_over_six_hours_old_are_left_off_the_slider(self):
        samples = [{"timestamp": ms, "value": 1} for ms in (1, 1_800_000_000_000)]
        self.file(self.HEAD + json.dumps({"/a": {"t": {"samples": samples}}}).encode() + b"}")
        self.assertEqual(self.frame("view", "input", "--at", 0, "-n", 1)["time"][:13],
                         "2027-01-15T02")

    def test_very_many_trackers_get_fewer_steps(self):
        samples = b'{"samples":[{"timestamp":18e11,"value":1},{"timestamp":18000001e5,"value":2}]}'
        self.file(self.HEAD + b'{"/a":{%s}}}' % each(b'"%d":' + samples, 20_000))
        self.assertIn("100 s from", self.pipetop("why", "input", **caps()).stdout)


class Routes(Capped):
    def log(self, name, start, tail=b""):
        stamps = range(start, start + SECOND, SECOND // 10)
        return self.file(b"".join(msgq.event(CAR_STATE, stamp) for stamp in stamps) + tail, name)

    def test_files(self):
        self.refused("a route has 1 to 2048", "view", "-b", *[self.log("a", SECOND)] * 2049)

    def test_hours(self):
        self.refused("over 48 hours", "view", "-b", self.log("a", SECOND),
                     self.log("b", (48 * 3600 + 1) * SECOND))

    def test_a_message_too_large_or_in_too_many_segments_ends_the_log(self):
        for header, words in [(struct.pack("<II", 0, 16 * MIB // 8), "over the limit of 16 MiB"),
                              (struct.pack("<II", 512, 1), "damaged from byte 400")]:
            os.truncate(self.dir / self.log("a", SECOND, header), 4096 * MIB)
            frame = self.frame("view", "a")
            self.assertIn(words, frame["sources"][0]["detail"])
            self.assertEqual(row(frame["services"], name="carState")["messages"], 10)

    def test_a_list_of_half_a_billion_processes_that_take_no_bytes(self):
        empty_elements = struct.pack("<II", 1, (2**29 - 1) << 3)
        for tag in PROC_LOG, MANAGER_STATE:
            message = bytearray(msgq.event(tag, SECOND + 1, empty_elements * 3))
            message[36:40] = struct.pack("<HH", 0, 3)  # the body's words are pointers
            frame = self.frame("view", self.log("a", SECOND, message))
            self.assertEqual(sum(service["messages"] for service in frame["services"]), 11)


class Traces(Capped):
    SPAN = b'{"ph":"X","ts":1,"dur":1,"name":"'

    def refused_trace(self, words, content, *options):
        self.refused(f"over the limit of {words}", "stats", self.file(content), *options)

    def test_event(self):
        self.refused_trace("64 MiB", bomb(b"[" + self.SPAN + b'a"},' + self.SPAN, b"x"))

    def test_names(self):
        self.refused_trace("a million distinct names", b"[" + each(self.SPAN + b'%d"}', 1_000_001))

    def test_bytes_of_names(self):
        self.refused_trace("256 MiB of distinct names", gzip.compress(b"[") + b"".join(
            bomb(self.SPAN + b"%d" % i, b"x", 4, b'"},') for i in range(65)))

    def test_threads(self):
        self.refused_trace("250,000 threads", b"[" + each(self.SPAN + b'a","tid":%d}', 250_001))

    def test_paths(self):
        inner = each(b'{"ph":"B","ts":1,"name":"%d"},{"ph":"E","ts":1}', 1000)
        self.refused_trace("a million distinct", b"[" + b",".join(
            b'{"ph":"B","ts":1,"tid":%d,"name":"%d"},' % (i, i)
            + inner.replace(b'"ts"', b'"tid":%d,"ts"' % i) + b',{"ph":"E","ts":2,"tid":%d}' % i
            for i in range(1000)), "--by", "path")

    def test_bytes_of_paths(self):
        nested = each(b'{"ph":"B","name":"a long name","ts":%d}', 20_000)
        self.refused_trace("256 MiB", b"[" + nested + b',{"ph":"E","ts":1e6}' * 20_000,
                           "--by", "path")

    def test_puffin_frame(self):
        def frame(packing, packed, size=None):
            return (b"PUF0PFD4" + struct.pack("<IIB", 0, size or len(packed), packing) + packed
                    + bytes(4))

        # A zstd frame whose every block is one byte, repeated 128 Ki times.
        zeros = b"\x28\xb5\x2f\xfd\x00\x38" + b"\x02\x00\x10\x00" * (16 * MEMORY_MIB)
        for content in (frame(0, b"", 256 * MIB + 1), frame(1, struct.pack("<I", 256 * MIB + 1)),
                        frame(2, zeros)):
            message = self.pipetop("stats", self.file(content), status=1, **caps()).stderr
            self.assertRegex(message, "over the limit of 256 MiB|which this build lacks")


class Replies(Capped):
    def check(self, option, cases):
        """Each case is a server's way to answer, and the words that its source must come to say."""
        servers = [Server(self, answer) for answer, _ in cases]
        batch = self.batch(*[f"{option}={server.address}" for server in servers], "-d", 0.25,
                           "--busiest", 0, **caps())
        for server, (_, words) in zip(servers, cases):
            batch.until(lambda f: words in row(f["sources"], name=server.address)["detail"])
        return batch

    @staticmethod
    def kotekan(path, body):
        replies = {"/status": '{"running": true}', "/metrics": "", path: body}
        return lambda request: request.reply(replies.get(request.path, "{}"))

    def test_kotekan_bytes_values_buffers_stages_and_consumers(self):
        many, consumers = b"{%s}" % each(b'"/%d":{}', 10_001), each(b'"/%d":{}', 1025)
        self.check("--url", [
            (Request.flood, "over 32 MiB"),
            (self.kotekan("/status", b"[%s0]" % (b"0," * 2_000_000)), "limit of 2000000 values"),
            (self.kotekan("/buffers", many), "over 10000 buffers"),
            (self.kotekan("/trackers_current", many), "over 10000 stages"),
            (self.kotekan("/buffers", b'{"b":{"num_frames":1,"consumers":{%s}}}' % consumers),
             "over 1024 stages at one buffer")])

    def test_prometheus_bytes_series_labels_line_and_headers(self):
        packed = gzip.compress(b"\n" * (33 * MIB), 1)
        series = each(b'a{b="%d"} 1\n', 200_001, b"")
        good = b"up 1\nup2 1\nup3 1\n"
        self.check("--metrics", [
            (lambda r: r.reply(packed, Content_Encoding="gzip"), "over 32 MiB"),
            (lambda r: r.reply(series), "over 200000 series"),
            (lambda r: r.reply(good + b"a{%s} 1\n" % each(b'b%d="c"', 65)), "line 4"),
            (lambda r: r.reply(good + b'a{b="%s"} 1\n' % (b"c" * 16384)), "line 4"),
            (lambda r: r.reply(good, **{f"X{i}": "x" * 1024 for i in range(64)}), "headers")])

    def test_a_histogram_with_too_many_buckets_gives_no_estimate(self):
        def answer(request):
            buckets = [*range(1, 513), "+Inf"]
            request.reply("# TYPE a_seconds histogram\n" + "".join(
                f'a_seconds_bucket{{le="{le}"}} {i * len(request.server.paths)}\n'
                for i, le in enumerate(buckets)))

        server = Server(self, answer)
        batch = self.batch("--metrics", server.address, "-d", 0.25, **caps())
        frame = batch.until(lambda f: len(server.paths) > 3 and f["latencies"])
        self.assertIsNone(frame["latencies"][0]["p50Ms"])

    def test_replies_in_flight_together(self):
        def stall(request):
            request.begin(Content_Length=31 * MIB)
            request.wfile.write(bytes(30 * MIB))
            request.hang()

        server = Server(self, stall)
        batch = self.batch(*[f"--metrics={server.address}/{i}" for i in range(40)], "-d", 0.25,
                           **caps())
        batch.until(lambda f: any("over 128 MiB together" in s["detail"] for s in f["sources"]))

    def test_url_and_token(self):
        address = Server(self, lambda request: request.reply("up 1\n")).address
        self.refused("longer than 4096", "-bn1", "--metrics", f"{address}/{'x' * 4096}", status=2)
        self.refused("over the limit", "-bn1", "--metrics", address, "--token-file", "/dev/zero")


class Bus(Capped):
    def bus(self, folder="."):
        frame = self.frame("--bus", folder, "-d", 0.1, "-n", 1, "--busiest", 0)
        return frame["sources"][0]["detail"]

    def queue(self, name, ring):
        os.truncate(self.dir / self.file(b"", name), 24 + 24 * 15 + ring)

    def test_queues(self):
        for i in range(257):
            self.queue(f"msgq_{i}", 1024)
        self.assertIn("over 256 queues", self.bus())

    def test_folder_entries(self):
        self.assertIn("20000 entries", self.bus(self.crowd(20_001)))

    def test_ring(self):
        self.queue("msgq_carState", 1024 * MIB + 1024)
        self.assertIn("unrecognised layout", self.bus())

    def test_a_message_of_over_a_mebibyte_is_counted_whole(self):
        queue = msgq.Queue(self.dir / "msgq_carState", ring=10 * MIB)
        batch = self.batch("--bus", self.dir, "-d", 0.1, "--busiest", 0, **caps())
        batch.frame()
        queue.send(msgq.event(CAR_STATE, SECOND) + bytes(3 * MIB))
        batch.until(lambda frame: row(frame["services"], name="carState", messages=1))


class Machine(Capped):
    STAT = b"%d (job) S" + b" 1" * 16 + b" 2049 0 1 1 1"  # with that many threads

    def machine(self, *options, ready=lambda frame: row(frame["processes"], pid=7)["command"]):
        for name in "self", "7":
            self.file(self.STAT % 7, f"proc/{name}/stat")
        batch = self.batch("--proc-only", "--root", self.dir, "-d", 0.1, *options, **caps())
        return batch.until(ready)

    def test_sensors_interrupts_and_threads(self):
        for i in range(257):
            self.file(b"40000\n", f"sys/class/thermal/thermal_zone{i}/temp")
        self.file(each(b"%d: 1 edge disk\n", 513, b""), "proc/interrupts")
        for tid in range(7, 7 + 2049):
            self.file(self.STAT % tid, f"proc/7/task/{tid}/stat")
        frame = self.machine("-p", 7, ready=lambda frame: frame["system"]["temperatures"])
        self.assertEqual(len(frame["system"]["temperatures"]), 256)
        self.assertEqual(len(frame["system"]["interrupts"]), 512)
        self.assertEqual(len(frame["processes"][0]["detail"]["threads"]), 2048)

    def test_cores_and_command_line(self):
        self.file(b"".join(b"cpu%d 1 2 3 4 5 6 7 8\n" % i for i in (0, 8192, 2**31 - 1)),
                  "proc/stat")
        os.truncate(self.dir / self.file(b"x" * 5000, "proc/7/cmdline"), 4096 * MIB)
        frame = self.machine()
        self.assertEqual([core["id"] for core in frame["system"]["cores"]], [0])
        self.assertEqual(frame["processes"][0]["command"], "x" * 4096)

    def test_a_file_that_does_not_end_is_unknown(self):
        self.file(b"job", "proc/7/cmdline")
        os.truncate(self.dir / self.file(b"1.5 1 1 1/9 7\n", "proc/loadavg"), 4096 * MIB)
        self.assertIsNone(self.machine()["system"]["load1"])


class Folders(Capped):
    def test_entries(self):
        self.assertIn("100000", self.pipetop("view", "-b", self.crowd(100_001), **caps()).stderr)


if __name__ == "__main__":
    main()
