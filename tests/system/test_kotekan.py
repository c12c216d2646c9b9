"""The real binary against kotekan's recorded replies, servers that misbehave, and crash dumps."""
import gzip
import json
import os
import signal
import statistics
import subprocess
import sys

from harness import Case, main, row, shared, wait_for
from kotekan_mock import Kotekan, Request, Server

ALLOWED = {"/status", "/buffers", "/config", "/trackers_current", "/trackers", "/metrics",
           "/cpu_ult"}

# A server with threads named as kotekan names them. The first stage computes, the second sleeps.
THREADED = """
import ctypes, sys, threading, time, unittest
sys.path.insert(0, sys.argv[1])
from kotekan_mock import Kotekan

def run(name, busy):
    ctypes.CDLL(None).prctl(15, name[-15:].encode(), 0, 0, 0)
    while True:
        sum(range(20000 * busy))
        time.sleep(0.002 if busy else 1000)

def serve():
    ctypes.CDLL(None).prctl(15, b"rest_server", 0, 0, 0)
    print(Kotekan(unittest.TestCase(), "d_no_cpu_monitor").address, flush=True)

for name, busy in ("/science/beamform", 1), ("/writer", 0):
    threading.Thread(target=run, args=(name, busy), daemon=True).start()
threading.Thread(target=serve).start()
time.sleep(1000)
"""


def source(frame, server):
    return row(frame["sources"], name=server.address)


def says(server, status, words=""):
    return lambda frame: (source(frame, server)["status"] == status
                          and words in source(frame, server)["detail"])


class Live(Case):
    def watch(self, *servers, **options):
        urls = [word for server in servers for word in ("--url", server.address)]
        return self.batch(*urls, "-d", 0.1, **options)

    def test_each_node_gets_its_own_verdict(self):
        slow, healthy = Kotekan(self, "b_slow_consumer"), Kotekan(self, "a_healthy")
        frame = self.watch(slow, healthy).until(
            lambda f: row(f["findings"], kind="bottleneck") and says(healthy, "available")(f))
        self.assertEqual(row(frame["findings"], source=slow.address)["subject"],
                         "/science/beamform")
        self.assertIn("/science/beamform", source(frame, slow)["worstFinding"])
        self.assertIsNone(source(frame, healthy)["worstFinding"])
        self.assertEqual(row(frame["buffers"], name="clean_buf", source=slow.address)["consumers"],
                         ["/science/beamform", "/science/power_monitor"])

    def test_only_harmless_paths_are_requested_however_the_url_is_spelled(self):
        forms = ["{}/kill", "http://{}/stop?x=", "http://a:b@{}/kill#", "HTTP://{}?/../kill"]
        servers = [Kotekan(self, "a_healthy") for _ in forms]
        self.batch(*[f"--url={form.format(s.address)}" for form, s in zip(forms, servers)])
        for server in servers:
            wait_for(lambda: ALLOWED <= set(server.paths))
            self.assertEqual(set(server.paths), ALLOWED)

    def test_metrics_of_the_same_server_are_not_listed_twice(self):
        server = Kotekan(self, "h_valve_threads")
        frame = self.batch("--url", server.address, "--metrics", f"localhost:{server.port}/metrics",
                           "-d", 0.1).until(lambda frame: row(frame["stages"], name="main"))
        self.assertEqual({stage["source"] for stage in frame["stages"]} - {"proc"},
                         {server.address})
        self.assertFalse(row(frame["sources"], type="prometheus"))
        self.assertTrue(row(row(frame["stages"], name="/valve")["trackers"],
                            name="kotekan_valve_dropped_frames_total"))

    def test_a_redirect_is_not_followed_and_loopback_takes_no_proxy(self):
        server = Server(self, lambda request: request.reply("", 302, Location="/kill"))
        proxy = Server(self, lambda request: request.reply(""))
        environment = {**os.environ, "http_proxy": f"http://{proxy.address}", "no_proxy": ""}
        self.watch(server, env=environment).until(says(server, "error", "redirect"))
        self.assertEqual((set(server.paths), proxy.paths), ({"/status"}, []))

    def test_a_server_that_restarts_is_picked_up_again(self):
        server = Kotekan(self, "a_healthy")
        batch = self.watch(server)
        batch.until(lambda frame: frame["latencies"])
        server.stop()
        batch.until(says(server, "unavailable", "refused"))
        # With the server gone, any busy pipeline on the machine is shown too.
        frame = batch.until(lambda f: {stage["state"] for stage in f["stages"]
                                       if stage["source"] == server.address} == {"stale"})
        self.assertEqual({buffer["fullFrames"] for buffer in frame["buffers"]
                          if buffer["source"] == server.address}, {None})
        server = Kotekan(self, "i_chord_ring", port=server.port)
        batch.until(lambda f: row(f["findings"], subject="/to_ring")
                    and not row(f["stages"], name="/writer"))

    def test_servers_that_hang_drip_flood_or_babble_harm_no_other(self):
        cases = [(Request.hang, "reply"), (Request.drip, "reply"), (Request.flood, "too large"),
                 (Request.cut_short, "cut short"), (lambda r: r.reply("<html>"), "HTML"),
                 (lambda r: r.reply("[" * 100000), "JSON"),
                 (lambda r: r.wfile.write(b"SSH-2.0\r\n"), "not HTTP")]
        servers = [Server(self, answer) for answer, _ in cases]
        good = Kotekan(self, "a_healthy")
        batch = self.watch(good, *servers)
        for server, (_, words) in zip(servers, cases):
            batch.until(says(server, "error", words))
        batch.until(says(good, "available"))

    def test_a_gigabyte_of_trackers_costs_only_the_percentiles(self):
        server = Kotekan(self, "b_slow_consumer")
        server.overrides["/trackers"] = Request.flood
        self.watch(server).until(lambda f: row(f["findings"], kind="bottleneck")
                                 and says(server, "available", "too large")(f))

    def threaded_server(self):
        shared("kotekan")
        return self.start(sys.executable, "-B", "-c", THREADED, os.path.dirname(__file__),
                          stdout=subprocess.PIPE, text=True)

    def test_only_the_threads_of_stages_are_followed(self):
        server = self.threaded_server()
        self.batch("--url", server.stdout.readline().strip(), "-d", 0.2, "--cycles", "on").until(
            lambda frame: any(" of 2 threads" in each["detail"] for each in frame["sources"]))

    def test_a_server_that_is_suspended_is_lost_for_that_reason(self):
        server = self.threaded_server()
        batch = self.batch("--url", server.stdout.readline().strip(), "-d", 0.2)
        batch.until(lambda f: row(f["stages"], name="/writer", threads=1))
        server.send_signal(signal.SIGSTOP)
        self.addCleanup(server.send_signal, signal.SIGCONT)
        frame = batch.until(lambda f: (row(f["findings"], kind="source-lost") or {}).get("cause"))
        self.assertIn("is stopped by a signal", frame["findings"][0]["text"])

    def test_stage_cpu_comes_from_proc_when_the_monitor_is_off(self):
        server = self.threaded_server()

        def cpu(frame, name):
            return (row(frame["stages"], name=name) or {}).get("cpuUserPercent")

        frame = self.batch("--url", server.stdout.readline().strip(), "-d", 0.2).until(
            lambda f: cpu(f, "/science/beamform"))
        self.assertEqual((cpu(frame, "/writer"), cpu(frame, "/gen")), (0, None))
        self.assertTrue(row(frame["processes"], pid=server.pid)["watched"])


class CrashDump(Case):
    def setUp(self):
        super().setUp()
        self.path = next(shared("kotekan/f_crash_dump/dump").iterdir())
        self.dump = json.loads(self.path.read_text())

    def test_values_and_statistics_follow_the_slider(self):
        trackers = self.dump["trackers"]
        start = min(sample["timestamp"] for stage in trackers.values()
                    for tracker in stage.values() for sample in tracker.get("samples", []))
        for at in 4, 5.2, 11.012:
            frame = self.frames("view", self.path, "--at", at, "-d", 0.1, "-n", 1)[0]
            for stage in frame["stages"]:
                for shown in stage["trackers"]:
                    samples = trackers[stage["name"]][shown["name"]].get("samples", [])
                    self.check(shown, sorted((s["timestamp"], s["value"]) for s in samples
                                             if s["timestamp"] <= start + at * 1000))
            self.assertIn("snapshot", row(frame["sources"], type="file")["detail"])
            self.assertTrue(row(frame["buffers"], name="clean_buf", fullFrames=3, snapshot=True))
        work = row(row(frame["stages"], name="/science/beamform")["trackers"], name="work_time")
        self.assertTrue(work["sampledAt"].endswith("02:44:38.652Z"))

    def test_the_bottleneck_dates_from_the_last_arrival_in_its_input(self):
        def seen_at(at):
            frame = self.frames("view", self.path, "--at", at, "-d", 0.1, "-n", 1)[0]
            return ([(f["kind"], f["subject"], f["since"][11:]) for f in frame["findings"]],
                    {stage["name"] for stage in frame["stages"] if stage["state"] == "blocked"})

        self.assertEqual(seen_at(5.2), ([], set()))
        for at in 5.8, 11.012:
            self.assertEqual(seen_at(at), ([("bottleneck", "/science/beamform", "02:44:33.041Z")],
                                           {"/gen", "/pre/rfi_clean"}))

    def check(self, shown, samples):
        values = [value for _, value in samples]
        self.assertEqual(shown["current"], values[-1] if values else None)
        self.assertEqual(shown["max"], max(values, default=None))
        if len(values) > 1:
            self.assertAlmostEqual(shown["avg"], statistics.mean(values))
            self.assertAlmostEqual(shown["std"], statistics.stdev(values))

    def test_a_dump_saved_another_way_reads_the_same(self):
        indented = json.dumps(self.dump, indent=8).replace("\n", "\r\n")
        reordered = json.dumps(dict(reversed(self.dump.items())))
        expected = self.frames("view", self.path)[-1]["buffers"]
        for content in (indented.encode("utf-8-sig"), indented.encode("utf-16"),
                        gzip.compress(reordered.encode())):
            (self.dir / self.path.name).write_bytes(content)
            self.assertEqual(self.frames("view", self.dir / self.path.name)[-1]["buffers"],
                             expected)

    def test_a_dump_without_trackers_is_one_frame(self):
        (self.dir / "d").write_text(json.dumps({"buffers": self.dump["buffers"]}))
        [frame] = self.frames("view", "d")
        self.assertEqual(frame["findings"][0]["subject"], "/science/beamform")
        self.assertEqual(frame["findings"][0]["since"][11:], "02:44:33.041Z")

    def test_a_cut_dump_says_so(self):
        (self.dir / "d").write_bytes(self.path.read_bytes()[:9000])
        self.assertIn("cut short", self.pipetop("view", "d", "--batch", status=1).stderr)


if __name__ == "__main__":
    main()
