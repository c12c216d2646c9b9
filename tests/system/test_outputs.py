"""Nothing is spoilt and nothing is silent: names, existing files, rotation and redaction."""
import gzip
import json
import lzma
import os
import resource
import shutil
import signal
import subprocess
import zipfile

from harness import FIXTURES, PATIENCE, PIPETOP, Case, main, row, wait_for
from kotekan_mock import Server

FORMATS = FIXTURES / "formats"
LOG = FORMATS / "frames-1.jsonl"
QUICK = ("--proc-only", "-d", "100ms", "--busiest", 1)


class Outputs(Case):
    def test_frames_never_go_into_a_file_of_another_kind(self):
        self.pipetop("view", LOG, "-o", "text")
        self.pipetop("view", LOG, "-o", "services", "--format", "csv", "--tables", "services")
        self.pipetop("stats", FORMATS / "trace-1.json.gz", "-o", "stats", "--format", "csv")
        (self.dir / "other").write_text('{"mine": 1}\n')
        (self.dir / "plain.gz").write_bytes(LOG.read_bytes())
        for sample in FORMATS.iterdir():
            shutil.copy(sample, self.dir)
        for name, form, words in [
            ("capture-1.json", "json", "is a capture"), ("capture-1.json", "prometheus", "capture"),
            ("comparison-1.json", "json", "comparison"), ("trace-1.json.gz", "json", "is a trace"),
            ("frames-1.jsonl", "text", "JSON frames"), ("text", "json", "another format"),
            ("services", "text", "another format"), ("services", "csv", "other tables"),
            ("stats", "csv", "other tables"), ("other", "json", "JSON document"),
            ("plain.gz", "json", "not compressed"),
        ]:
            with self.subTest(name=name, form=form):
                before = (self.dir / name).read_bytes()
                said = self.pipetop("view", LOG, "-o", name, "--format", form, status=1).stderr
                self.assertIn(words, said)
                self.assertEqual((self.dir / name).read_bytes(), before)

    def refused(self, name, content, *args):
        """What pipetop says of an output with that content, which it must leave as it was."""
        (self.dir / name).write_bytes(content)
        said = self.pipetop(*args, "-o", name, status=1).stderr
        self.assertEqual((self.dir / name).read_bytes(), content)
        return said

    def test_a_file_that_pipetop_did_not_write_is_neither_added_to_nor_replaced(self):
        for name, content in [
            ("a.jsonl", b"my notes"), ("a.csv", b"a,b\n1,2"), ("b.csv", b"1,2\n"),
            ("a.budget", b"a.p95 < 1\n"), ("a.dot", b"digraph mine { a -> b }\n"),
            ("a.prom", b"# HELP other x\nother 1\n"),
            ("b.prom", b"other 1\n# HELP pipetop_findings x\n"),
        ]:
            with self.subTest(name):
                self.assertIn("something else", self.refused(name, content, "view", LOG))
        wide = LOG.read_text().encode("utf-16")
        self.assertIn("UTF-16", self.refused("a.json", wide, "view", LOG))
        self.assertIn("being read", self.refused("a.json", LOG.read_bytes(), "view", "./a.json"))

    def test_every_output_takes_more_of_its_own_kind(self):
        trace = FORMATS / "trace-1.json.gz"
        for source, names in [(LOG, "a.x a.json a.csv a.prom a.dot a.x.gz a.csv.gz A.JSON.GZ"),
                              (trace, "b.x b.json b.csv")]:
            for name in names.split() * 2:
                self.pipetop("view", source, "-n1", "-o", name)
        self.assertEqual(gzip.open(self.dir / "A.JSON.GZ").read().count(b"pipetop-frame"), 2)
        self.assertIn("other tables", self.pipetop("view", trace, "-o", "a.csv", status=1).stderr)
        (self.dir / "notes.txt").write_text("with the new build:")
        self.pipetop("view", LOG, "-o", "notes.txt")
        self.assertRegex((self.dir / "notes.txt").read_text(), r"^with the new build:\n20")

    def test_nothing_is_added_where_no_reader_would_reach_it(self):
        cut = gzip.compress(LOG.read_bytes())[:-20]
        self.assertIn("cut short", self.refused("a.jsonl.gz", cut, "view", LOG))

    def test_nor_do_the_tables_of_a_trace(self):
        shutil.copy(FORMATS / "capture-1.json", self.dir)
        trace = FORMATS / "trace-1.json.gz"
        self.assertIn("is a capture",
                      self.pipetop("view", trace, "-o", "capture-1.json", status=1).stderr)
        for _ in range(2):
            self.pipetop("view", trace, "-o", "scopes.json")

    def test_a_name_is_kept_or_refused(self):
        for _ in range(2):
            self.pipetop("view", LOG, "-n", 2, "-o", "night.jsonl.gz")
        self.assertEqual(len(self.frames("view", "night.jsonl.gz")), 4)
        self.pipetop("why", LOG, "-o", "why.json.gz")
        self.assertEqual(json.load(gzip.open(self.dir / "why.json.gz"))["kind"], "pipetop-why")
        self.assertIn("only .gz", self.pipetop("view", LOG, "-o", "a.jsonl.zst", status=2).stderr)
        self.assertIn("says csv", self.pipetop("why", LOG, "-o", "a.csv", status=2).stderr)
        for args in [("capture", "-o", "a.csv"), ("capture", "-o", "a.json", "--trace", "a.md"),
                     ("dump", "carState", "-o", "a.csv")]:
            self.assertIn("would hold JSON", self.pipetop(*args, status=2).stderr)

    def test_a_truncated_csv_gets_its_header_again(self):
        log = self.dir / "log.csv"
        self.start(PIPETOP, *QUICK, "--tables", "system", "-o", log)
        wait_for(lambda: log.exists() and log.read_text().count("\n") >= 2)
        os.truncate(log, 0)
        self.assertTrue(wait_for(log.read_text).startswith("time,table,"))

    def test_following_goes_on_after_either_kind_of_rotation(self):
        first, second, third = LOG.read_text().splitlines(keepends=True)[:3]
        log = self.dir / "log"
        log.write_text(first)
        batch = self.batch("view", log, "--follow")
        self.assertEqual(batch.frame()["time"], json.loads(first)["time"])
        log.rename(self.dir / "log.1")
        log.write_text(second * 2)
        self.assertEqual([batch.frame()["time"] for _ in range(2)],
                         [json.loads(second)["time"]] * 2)
        log.write_text(third)
        self.assertEqual(batch.frame()["time"], json.loads(third)["time"])
        self.assertIn(b"was rotated", batch.process.stderr.readline())

    def test_a_log_that_is_still_empty_can_be_followed(self):
        (self.dir / "log.jsonl").touch()
        batch = self.batch("view", "log.jsonl", "--follow")
        self.assertIn(b"waiting for it to grow", batch.process.stderr.readline())
        self.pipetop("view", LOG, "-o", "log.jsonl")
        self.assertEqual(batch.frame()["kind"], "pipetop-frame")

    def test_the_recorder_outlives_a_log_that_is_full_for_a_while(self):
        process = self.start(
            PIPETOP, *QUICK, "-o", "log.jsonl", "--record-on", "leak", stderr=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, -1)))
        self.assertIn(b"the flight recorder goes on", process.stderr.readline())
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (-1, -1))
        self.assertIn(b"writing again", process.stderr.readline())
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), 0)
        self.assertTrue(self.frames("view", "log.jsonl"))

    def record_once(self):
        sleeper = self.start("sleep", 1000)
        batch = self.batch(*QUICK, "-p", sleeper.pid, "--record-on", "blocked",
                           "--record-limit", "1K")
        sleeper.send_signal(signal.SIGSTOP)
        batch.until(lambda f: row(f["findings"], kind="blocked"))
        batch.process.terminate()
        self.assertEqual(batch.process.wait(PATIENCE), 0)

    def test_the_recorder_believes_only_its_own_list(self):
        precious, planted = self.dir / "pipetop-precious.json", self.dir / ".pipetop-recorded"
        precious.write_text("x" * 5000)
        (self.dir / "list").write_text(f"5000 {precious.stat().st_mtime_ns} {precious.name}\n")

        def of_another_user(path):
            os.chown(shutil.copy(self.dir / "list", path), 65534, 65534)
        for plant in [os.mkfifo, lambda path: path.symlink_to("list"),
                      *[of_another_user] * (os.getuid() == 0)]:
            plant(planted)
            self.record_once()
            self.assertTrue(precious.exists())
            planted.unlink()
            (self.dir / f".pipetop-recorded-{os.getuid()}").unlink()

    def test_redaction_leaves_no_path_and_anonymity_no_names(self):
        server = Server(self, lambda request: request.reply("depth 3\n"))
        source = ("--metrics", f"{server.address}/s3cret", "-d", 0.1)

        def seen(*options):
            return json.dumps(self.batch(*source, *options).until(
                lambda f: row(f["sources"], type="prometheus", status="available")))
        (self.dir / "log").write_text(seen())
        self.assertIn("s3cret", (self.dir / "log").read_text())
        self.assertNotIn("s3cret", seen("--redact"))
        frame, = self.frames("view", "log", "--anonymous")
        self.assertNotIn("s3cret", json.dumps(frame))
        self.assertEqual({frame["host"], *(p["user"] for p in frame["processes"])}, {None})

        self.pipetop("capture", "--proc-only", "--duration", "200ms", "--anonymous", "-o", "c.json")
        capture = json.loads((self.dir / "c.json").read_text())
        self.assertEqual({capture["environment"]["bootId"], capture["environment"]["tool"]["path"],
                          capture["frame"]["host"],
                          *(p["user"] for p in capture["frame"]["processes"])}, {None})

    def test_redaction_leaves_no_path_in_why_an_endpoint_cannot_be_read(self):
        def answer(request):
            if request.path == "/s3cret/a":
                request.reply("depth 3\n")
            else:
                request.reply("", 301, Location=request.path + "/")
        source = ("--metrics", f"{Server(self, answer).address}/s3cret/a", "--map", "map",
                  "-d", 0.1, "--busiest", 0)
        (self.dir / "map").write_text("request /a\nrequest /b\nstage one\n queue depth\n")

        def seen(*options):
            return json.dumps(self.batch(*source, *options).until(
                lambda f: row(f["findings"], kind="source-lost")))
        (self.dir / "log").write_text(seen())
        self.assertRegex((self.dir / "log").read_text(), "/s3cret/b: .* leads to http.*/s3cret/b/")
        for text in seen("--redact"), json.dumps(self.frames("view", "log", "--redact")):
            self.assertIn("a redirect", text)
            self.assertNotIn("s3cret", text)

    def test_options_are_taken_as_people_type_them(self):
        output = self.pipetop(*QUICK, "-n1", "--format", "JSON", "--window", "1m", "--rate", "5Hz",
                              "--record-limit", "1G", "--sort", "mem").stdout
        self.assertEqual(json.loads(output)["windowSeconds"], 60)
        self.assertIn("**Likely cause:**", self.pipetop("why", LOG, "--format", "md").stdout)
        self.assertEqual(self.pipetop("help", "why").stdout, self.pipetop("why", "--help").stdout)
        self.assertIn("pipetop view", self.pipetop(LOG, status=2).stderr)
        self.assertIn("nearest is --delay", self.pipetop("--dealy", 1, status=2).stderr)
        self.assertIn("nearest is why", self.pipetop("whyy", status=2).stderr)
        text = self.pipetop(*QUICK, "-n1", "--tables", "System, Processes", "--cycles", "OFF",
                            "--record-on", "Slow, leak", "--sort", "%CPU", "--columns=-RES",
                            "--window", "2minutes", "--format", ".txt").stdout
        self.assertIn("CPU%", text)
        self.assertNotIn("RSS", text)
        self.assertIn("not a number", self.pipetop("-d", "1G", status=2).stderr)

    def test_a_packer_or_an_encoding_that_is_not_read_is_named(self):
        (self.dir / "xz").write_bytes(lzma.compress(LOG.read_bytes()))
        with zipfile.ZipFile(self.dir / "zip", "w") as archive:
            archive.write(LOG, "log")
        (self.dir / "UTF-16").write_text(LOG.read_text(), encoding="utf-16")
        (self.dir / "trace").write_text('{"traceEvents": []}', encoding="utf-16")
        self.assertIn("it is UTF-16", self.pipetop("view", "trace", "-b", status=1).stderr)
        for name in "xz", "zip", "UTF-16":
            said = self.pipetop("view", name, "--batch", status=1).stderr
            self.assertRegex(said, f"it is (packed with )?{name}")


if __name__ == "__main__":
    main()
