"""Prometheus text in and out, against mock servers and Debian's real programs."""
import base64
import gzip
import json
import os
import shutil
import socket
import ssl
import subprocess
import time
import urllib.parse
import urllib.request

from harness import PIPETOP, SOURCE, Case, main, row, wait_for
from kotekan_mock import Kotekan, Request, Server

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def source(frame, address):
    return row(frame["sources"], name=address)


def says(address, status, words=""):
    return lambda frame: (source(frame, address)["status"] == status
                          and words in source(frame, address)["detail"])


def up(request):
    request.reply("up 1\n")


class Programs(Case):
    def program(self, name):
        return shutil.which(name) or self.skipTest(f"{name} is not installed")

    def watch(self, *addresses, more=()):
        return self.batch(*[f"--metrics={address}" for address in addresses], "-d", 0.25, *more)


class Mocks(Programs):
    def test_the_path_is_used_as_given_and_gzip_is_read(self):
        server = Server(self, lambda request: request.reply(gzip.compress(b"depth 3\n"),
                                                            Content_Encoding="gzip"))
        frame = self.watch(f"{server.address}/a//b%20c?token=hush").until(lambda f: f["stages"])
        self.assertEqual(frame["stages"][0]["trackers"][0]["current"], 3)
        self.assertEqual(frame["stages"][0]["source"], f"{server.address}/a//b%20c")
        self.assertEqual(set(server.paths), {"/a//b%20c?token=hush"})

    def test_kill_and_stop_are_refused(self):
        server = Server(self, up)
        for path in "/kill", "/stop?x=/metrics", "/metrics/../%73top":
            result = subprocess.run([PIPETOP, "-b", "-n", "1", "--metrics", server.address + path],
                                    capture_output=True, text=True)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn("refused", result.stderr)
        self.assertEqual(server.paths, [])

    def test_bad_replies_get_a_clear_status_and_harm_nothing_else(self):
        bomb = gzip.compress(b"\n" * (40 << 20), 1)
        cases = [(lambda r: r.reply("<html>\n"), "HTML"), (Request.cut_short, "cut short"),
                 (Request.flood, "too large"), (Request.drip, "reply"),
                 (lambda r: r.reply(bomb, Content_Encoding="gzip"), "too large"),
                 (lambda r: r.reply("", 301, Location="/kill"), "redirect"),
                 (lambda r: r.reply("", 500), "HTTP 500")]
        servers = [Server(self, answer) for answer, _ in cases]
        good = Server(self, up)
        batch = self.watch(good.address, *[server.address for server in servers])
        for server, (_, words) in zip(servers, cases):
            batch.until(says(server.address, "error", words))
            self.assertEqual(set(server.paths), {"/metrics"})
        batch.until(says(good.address, "available"))

    def test_eight_of_64_endpoints_hanging_delay_no_other(self):
        server = Server(self, lambda r: r.hang() if int(r.path[1:]) < 8 else up(r))
        self.watch(*[f"{server.address}/{i}" for i in range(64)]).until(
            lambda _: min(server.paths.count(f"/{i}") for i in range(8, 64)) >= 3)
        self.assertLess(max(server.paths.count(f"/{i}") for i in range(8)), 3)

    def test_50000_series_are_all_shown(self):
        text = "".join(f'depth{{stage="s{i % 100}",queue="{i}"}} {i}\n' for i in range(50000))
        server = Server(self, lambda request: request.reply(text))
        frame = self.batch("--metrics", server.address).until(lambda f: f["stages"])
        self.assertEqual(sum(len(stage["trackers"]) for stage in frame["stages"]), 50000)

    def test_https_needs_a_trusted_certificate(self):
        subprocess.run([self.program("openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "key", "-out", "cert",
                        "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"],
                       cwd=self.dir, check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.dir / "cert", self.dir / "key")
        address = Server(self, up, tls=tls).address
        self.watch(f"https://{address}").until(says(address, "error", "certificate"))
        self.watch(f"https://{address}", more=["--cacert", "key"]).until(
            says(address, "error", "certificate"))
        self.watch(f"https://{address}", more=["--cacert", "cert"]).until(
            says(address, "available"))

    def test_a_missing_certificate_file_is_refused_for_either_kind_of_server(self):
        address = Server(self, up).address
        for option in "--metrics", "--url":
            result = self.pipetop("-b", "-n", 1, option, f"https://{address}", "--cacert", "absent",
                                  status=1)
            self.assertIn("cannot read absent: No such file", result.stderr)

    def test_credentials_are_sent_and_never_shown(self):
        secret = f"hush{time.monotonic_ns()}"
        basic = "Basic " + base64.b64encode(f"me:{secret}".encode()).decode()
        (self.dir / "token").write_text(f"{secret}\r\n", "utf-8-sig")
        (self.dir / "netrc").write_text(f"machine 127.0.0.1 login me password {secret}\n")
        address = Server(self, lambda r: r.reply("up 1\n", 200 if r.headers["Authorization"] in (
            basic, f"Bearer {secret}") else 401)).address
        self.watch(address).until(says(address, "error", "credentials"))
        for url, more in [(address, ["--token-file", "token"]),
                          (address, ["--netrc-file", "netrc"]),
                          (f"http://me:{secret}@{address}", [])]:
            batch = self.watch(url, more=more)
            frame = batch.until(lambda f: says(address, "available")(f)
                                and row(f["processes"], pid=batch.process.pid)["command"])
            self.assertNotIn(secret, json.dumps(frame))


class RealPrograms(Programs):
    def serve(self, *argv):
        """The port stays reserved, or another server could be given it before this one listens."""
        reserved = socket.socket()
        self.addCleanup(reserved.close)
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        self.start(*argv, f"--web.listen-address={address}", stderr=subprocess.DEVNULL)
        return address

    def prometheus(self, target):
        job = {"job_name": "test", "scrape_interval": "200ms",
               "static_configs": [{"targets": [target]}]}
        (self.dir / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
        return self.serve(self.program("prometheus"), "--config.file=prometheus.yml",
                          "--storage.tsdb.path=tsdb")

    @staticmethod
    def query(address, expression):
        url = f"http://{address}/api/v1/query?" + urllib.parse.urlencode({"query": expression})
        try:
            with DIRECT.open(url) as reply:
                return json.load(reply)["data"]["result"]
        except OSError:
            return None

    def test_a_finding_reaches_prometheus_and_percentiles_agree_with_it(self):
        """One server does for all, since it takes five seconds to start scraping."""
        (self.dir / "textfiles").mkdir()
        exporter = self.serve(self.program("prometheus-node-exporter"),
                              "--collector.disable-defaults", "--collector.cpu",
                              "--collector.meminfo", "--collector.uname", "--collector.textfile",
                              "--collector.textfile.directory=textfiles")
        prometheus = self.prometheus(exporter)
        self.pipetop_writes_a_finding()
        batch = self.watch(exporter, prometheus, more=["--window", 120])
        for address in exporter, prometheus:
            frame = batch.until(says(address, "available"))
            self.assertRegex(source(frame, address)["detail"], r"^\d+ series(; stages .*)?$")

        [found] = wait_for(lambda: self.query(
            prometheus, 'pipetop_finding{kind="bottleneck",subject="/disk"}'))
        self.assertEqual(found["value"][1], "1")
        self.percentiles_agree(batch, prometheus)

    def pipetop_writes_a_finding(self):
        path = self.dir / "textfiles" / "pipetop.prom"
        self.start(PIPETOP, "-b", "-d", 0.25, "--format", "prometheus", "-o", path,
                   "-p", os.getpid(), "--url", Kotekan(self, "h_valve_threads").address)
        wait_for(lambda: path.exists() and 'kind="bottleneck"' in path.read_text())
        result = subprocess.run([self.program("promtool"), "check", "metrics"], text=True,
                                input=path.read_text(), capture_output=True)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def publish_histogram(self, counts):
        bounds = "0.001", "0.005", "0.02", "0.1", "1", "+Inf"
        lines = [f'work_seconds_bucket{{le="{le}"}} {n}' for le, n in zip(bounds, counts)]
        (self.dir / "new").write_text("\n".join(
            ["# TYPE work_seconds histogram", *lines, f"work_seconds_count {counts[-1]}\n"]))
        (self.dir / "new").rename(self.dir / "textfiles" / "work.prom")

    def percentiles_agree(self, batch, prometheus):
        for counts in [5, 9, 9, 9, 9, 9], [45, 420, 890, 965, 996, 1009]:
            self.publish_histogram(counts)
            wait_for(lambda: self.query(prometheus, f"work_seconds_count == {counts[-1]}"))
            batch.until(lambda frame: row(frame["latencies"], name="work_seconds"))
        frame = batch.until(lambda f: row(f["latencies"], name="work_seconds", count=1000))
        for percent in 50, 90, 95, 99:
            [answer] = self.query(
                prometheus, f"histogram_quantile({percent / 100}, max_over_time("
                "work_seconds_bucket[5m]) - min_over_time(work_seconds_bucket[5m]))")
            self.assertAlmostEqual(row(frame["latencies"], name="work_seconds")[f"p{percent}Ms"],
                                   float(answer["value"][1]) * 1000, 4)

    def test_the_example_alert_rules_are_valid(self):
        subprocess.run([self.program("promtool"), "check", "rules",
                        SOURCE / "docs/examples/alerts.yml"], check=True, capture_output=True)


if __name__ == "__main__":
    main()
