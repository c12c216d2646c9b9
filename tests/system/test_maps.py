"""--map, JSON endpoints, `pipetop map`, and where the metrics are said to be."""
import itertools
import json
import re
import shutil
import socket
import subprocess

from harness import SOURCE, Case, main, row, wait_for
from kotekan_mock import Server

MAP = "request /stats\nstage {name}\n out pools.done\n queue pools.waiting\n capacity 4\n"


def detail(frame):
    return row(frame["sources"], type="prometheus")["detail"]


class Maps(Case):
    def pool(self):
        done = itertools.count()
        return Server(self, lambda request: request.reply(
            json.dumps({"pools": [{"name": "resize", "done": next(done), "waiting": 4}]}),
            200 if request.path == "/stats" else 404))

    def watch(self, address, *more):
        return self.batch("--metrics", address, "-d", 0.25, *more)

    def test_a_map_reads_json_asks_for_nothing_else_and_feeds_budgets(self):
        server = self.pool()
        (self.dir / "m").write_text(MAP.replace("\n", "\r\n"), "utf-16")
        (self.dir / "b").write_text("buffer.resize.in.fullFrames <= 2\nresize.rate.mean >= 1000\n")
        self.watch(server.address, "--map", "m", "--budget", "b").until(
            lambda frame: row(frame["findings"], kind="bottleneck", subject="resize")
            and sum(each["kind"] == "budget" for each in frame["findings"]) == 2)
        self.assertEqual(set(server.paths), {"/stats"})

    def test_each_endpoint_finds_its_own_among_several_maps(self):
        (self.dir / "m").write_text(MAP)
        self.watch(self.pool().address, "--map", "frigate", "--map", "m").until(
            lambda frame: row(frame["stages"], name="resize"))

    def test_bad_maps_and_usage_are_refused_before_any_request(self):
        server = self.pool()
        (self.dir / "m").write_text(MAP.replace("queue", "queu"))
        (self.dir / "large").write_text("#" * 70000)
        for name, words in [("m", "bad map m: line 4: .*nearest is 'queue'"), ("large", "limit"),
                            ("nts", "built-in maps are .*nats")]:
            result = self.pipetop("-b", "--metrics", server.address, "--map", name, status=1)
            self.assertRegex(result.stderr, words)
        self.assertIn("needs --metrics", self.pipetop("-b", "--map", "m", status=2).stderr)
        self.assertEqual(server.paths, [])

    def test_map_prints_a_draft_or_the_built_in_one(self):
        address = Server(self, lambda r: r.reply("rx_dropped_total 1\nmood 2")).address
        self.pipetop("map", address, "-o", "m")
        self.assertRegex((self.dir / "m").read_text(), r"(?s)guess.*drops +rx_dropped_total.*mood")
        self.assertIn("exists", self.pipetop("map", address, "-o", "m", status=1).stderr)
        self.watch(address, "--map", "m").until(lambda f: "read by the map m" in detail(f))
        self.assertIn("404", self.pipetop("map", self.pool().address, status=1).stderr)
        for path in (SOURCE / "docs/examples").glob("*.map"):
            self.assertEqual(self.pipetop("map", path.stem).stdout, path.read_text())

    def test_html_and_redirects_say_where_the_metrics_probably_are(self):
        for path, answer, words in [
                ("/", lambda r: r.reply("<p>Hello"), "HTML.*probably at /metrics$"),
                ("/", lambda r: r.reply('<a href="/x/metrics">'), "probably at /x/metrics$"),
                ("/", lambda r: r.reply("<a href=./varz>"), "probably at /varz$"),
                ("/", lambda r: r.reply("", 302, Location="/graph"), "/graph.*at /metrics$"),
                ("", lambda r: r.reply("", 307, Location="/metrics/?key=hush"),
                 r"probably at http://127[.\d:]+/metrics/$"),
                ("", lambda r: r.reply("", 404), "/varz for nats")]:
            server = Server(self, answer)
            self.assertRegex(self.pipetop("map", server.address + path, status=1).stderr, words)
            self.assertEqual(server.paths, [path or "/metrics"])

    def test_the_manuals_example_is_a_map_of_its_reply(self):
        page = (SOURCE / "man/pipetop-maps.5").read_text()
        reply, text, verdict = re.findall(r"\.Bd -literal.*\n((?s:.*?))\.Ed", page)[:3]
        (self.dir / "camera.map").write_text(text)
        ticks = itertools.count()
        server = Server(self, lambda request: request.reply(re.sub(
            r'("(done|work_ms)": \d+)', lambda found, tick=next(ticks): found[0] + "0" * tick,
            reply)))
        frame = self.watch(server.address, "--map", "camera.map").until(lambda f: f["findings"])
        self.assertIn(frame["findings"][0]["text"], " ".join(verdict.split()))

    def test_a_real_nats_server_names_a_subscriber_that_does_not_read(self):
        program = shutil.which("nats-server", path="/usr/sbin:/usr/bin")
        self.start(program or self.skipTest("nats-server is not installed"), "-a", "127.0.0.1",
                   "-p", -1, "-m", -1, "--ports_file_dir", self.dir, stderr=subprocess.DEVNULL)
        ports = json.loads(wait_for(lambda: "".join(p.read_text()
                                                    for p in self.dir.glob("*.ports"))))
        address = "127.0.0.1", int(ports["nats"][0].rsplit(":", 1)[1])
        batch = self.watch(ports["monitoring"][0] + "/connz")
        with socket.create_connection(address) as viewer, socket.create_connection(address) as feed:
            viewer.sendall(b'CONNECT {"name":"viewer","verbose":false}\r\nSUB a 1\r\n')
            feed.sendall(b'CONNECT {"verbose":false}\r\n')

            def is_named(frame):
                feed.sendall(b"PUB a 1000000\r\n" + bytes(1000000) + b"\r\n")
                return row(frame["findings"], subject="viewer")
            self.assertTrue(row(batch.until(is_named)["stages"], name="server"))


if __name__ == "__main__":
    main()
