"""`pipetop view` in batch mode: logs in every state, recordings, and what is neither."""
import bz2
import gzip
import json
import os
import pty
import subprocess

from harness import FIXTURES, PATIENCE, PIPETOP, Case, main, row, shared

SAMPLE = FIXTURES / "formats" / "frames-1.jsonl"


def is_within(old, new):
    """Whether everything in `old` is in `new`, to which a later release may add keys."""
    if isinstance(old, dict):
        return all(key in new and is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


class Logs(Case):
    def setUp(self):
        super().setUp()
        self.text = SAMPLE.read_bytes()
        self.written = [json.loads(line) for line in self.text.splitlines()]

    def view(self, content, *options):
        (self.dir / "log").write_bytes(content)
        return self.frames("view", "log", *options)

    def test_a_version_1_log_opens_whole(self):
        self.assertTrue(is_within(self.written, self.view(self.text)))

    def test_a_log_replays_to_the_frames_that_were_written(self):
        self.pipetop("--proc-only", "-d", 0.1, "-n", 3, "--sort", "rss", "-o", "log.json")
        replayed = self.pipetop("view", "log.json", "--format", "json").stdout
        self.assertEqual(replayed, (self.dir / "log.json").read_text())

    def said_on_a_terminal(self, *args):
        master, terminal = pty.openpty()
        self.addCleanup(os.close, master)
        self.addCleanup(os.close, terminal)
        process = self.start(PIPETOP, *args, stdout=subprocess.DEVNULL, stderr=terminal)
        process.wait(PATIENCE)
        os.write(terminal, b".")
        said = b""
        while not said.endswith(b"."):
            said += os.read(master, 1 << 16)
        return said[:-1]

    def test_a_large_file_is_named_while_it_is_read_but_only_to_a_terminal(self):
        name = "big\x1b[2J"
        (self.dir / name).write_bytes(self.text.ljust(2 << 20))
        (self.dir / "budget").write_text("hop.total.p99 < 1\n")
        line = b"Reading big?[2J (2.0M)"
        shown = line + b"\r" + b" " * len(line) + b"\r"
        for args in (["view", name], ["why", name], ["compare", name, name],
                     ["check", name, "--budget", "budget"]):
            self.assertEqual(self.said_on_a_terminal(*args)[:len(shown)], shown, args)
        self.assertNotIn("Reading", self.pipetop("view", name).stderr)
        self.assertEqual(self.said_on_a_terminal("view", SAMPLE), b"")

    def test_bad_usage_points_to_the_help_of_the_command(self):
        self.assertIn("(see pipetop view --help)",
                      self.pipetop("view", SAMPLE, "--all", status=2).stderr)

    def test_a_budget_is_refused_for_a_trace_rather_than_ignored(self):
        (self.dir / "trace").write_text('[{"name":"a","ph":"X","ts":0,"dur":9,"pid":1,"tid":1}]')
        (self.dir / "budget").write_text("a.max < 0\n")
        for option in ("--budget=budget", "--expect=a=1"):
            self.assertIn("it is a trace", self.pipetop("view", "trace", option, status=1).stderr)

    def test_a_log_saved_another_way_reads_the_same(self):
        expected = self.view(self.text)
        resorted = "\n".join(json.dumps(frame, sort_keys=True) for frame in self.written)
        for name, content in {
            "gzip": gzip.compress(self.text),
            "bzip2": bz2.compress(self.text),
            "BOM and CRLF": b"\xef\xbb\xbf" + self.text.replace(b"\n", b"\r\n"),
            "blank lines": b"\n" + self.text.replace(b"\n", b"\n\n"),
            "sorted keys, spaces, no last newline": resorted.encode(),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.view(content), expected)

    def test_torn_lines_are_skipped_and_reported(self):
        first, second, *_ = self.text.splitlines(keepends=True)
        (self.dir / "log").write_bytes(first + second[:99] + b"\0\0\n" + second + first[:-50])
        result = self.pipetop("view", "log", "--format", "json")
        self.assertEqual([json.loads(line)["time"] for line in result.stdout.splitlines()],
                         [frame["time"] for frame in self.written[:2]])
        self.assertIn("skipped 2 torn lines (line 2: ", result.stderr)

    def test_at_picks_the_last_frame_up_to_that_time(self):
        times = [frame["time"] for frame in self.written]
        self.assertEqual([f["time"] for f in self.view(self.text, "--at", 1.5)], times[1:])
        self.assertEqual([f["time"] for f in self.view(self.text, "--at", 0, "-n1")], times[:1])
        self.assertEqual([f["time"] for f in self.view(self.text, "--at", 999)], times[-1:])

    def test_redact_applies_to_what_was_saved_before(self):
        frame = self.written[0]
        frame["processes"][0]["command"] = "daemon --password hunter2"
        frame["events"] = [{"kind": "log", "subject": "kernel", "text": "hunter2"}]
        line = json.dumps(frame).encode()
        self.assertEqual(json.dumps(self.view(line)).count("hunter2"), 2)
        self.assertNotIn("hunter2", json.dumps(self.view(line, "--redact")))

    def test_options_that_cannot_change_saved_findings_are_refused(self):
        self.assertIn("were settled when it was written",
                      self.pipetop("view", SAMPLE, "--expect", "can=1", status=1).stderr)

    def test_a_pipe_is_shown_as_it_arrives(self):
        batch = self.batch("view", "-", stdin=subprocess.PIPE)
        for line, frame in zip(self.text.splitlines(keepends=True), self.written):
            batch.process.stdin.write(line)
            batch.process.stdin.flush()
            self.assertEqual(batch.frame()["time"], frame["time"])
        batch.process.stdin.close()
        self.assertEqual(batch.process.wait(PATIENCE), 0)

    def test_follow_waits_for_the_rest_of_a_line(self):
        cut = self.text.index(b"\n") + 200
        with open(self.dir / "log", "wb", buffering=0) as log:
            log.write(self.text[:cut])
            batch = self.batch("view", "log", "--follow")
            self.assertEqual(batch.frame()["time"], self.written[0]["time"])
            log.write(self.text[cut:])
            self.assertEqual(batch.frame()["time"], self.written[1]["time"])

    def test_what_cannot_be_shown_is_named(self):
        newer = self.text.replace(b'"schemaVersion":1', b'"schemaVersion":2')
        for content, message in [
            (b"", "it is empty"),
            (b"hello\n", "it is no capture, frame log, rlog, crash dump or trace"),
            (newer, "its schemaVersion is 2, and this pipetop reads version 1"),
            (self.text.replace(b'"time":"2026', b'"time":"26/'), "its time is not of the form"),
            (self.text[:300], "the JSON is cut short"),
            (gzip.compress(self.text)[:10] + b"\xff" * 99, "the gzip data is damaged"),
        ]:
            with self.subTest(message):
                (self.dir / "log").write_bytes(content)
                self.assertIn(message, self.pipetop("view", "log", status=1).stderr)
        self.assertIn("No such file", self.pipetop("view", "absent", status=1).stderr)
        self.assertIn("only the segments of a route",
                      self.pipetop("view", SAMPLE, SAMPLE, status=1).stderr)


class Recordings(Case):
    def test_at_makes_a_frame_at_that_very_time_and_the_last_ends_the_data(self):
        stream = shared("openpilot/streams/healthy.rlog.zst")
        truth = json.loads(shared("openpilot/streams/healthy.truth.json").read_text())["services"]
        frames = self.frames("view", stream, "--at", 2.25)
        start = min(service["first"] for service in truth.values()) / 1e9
        self.assertAlmostEqual(frames[0]["monotonic"] - start, 2.25, places=4)
        self.assertAlmostEqual(frames[1]["monotonic"] - start, 3, places=4)
        self.assertEqual(row(frames[-1]["services"], name="can")["messages"], truth["can"]["count"])


if __name__ == "__main__":
    main()
