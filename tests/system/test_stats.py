"""`pipetop stats` and `pipetop compare` on traces."""
import csv
import gzip
import io
import json
import os
import resource
import statistics
import struct

import chrome_trace
from harness import BUILD, Case, main, row, shared
from tmux import Terminal

SAMPLES = ["capture.puffin", "chromium.json.gz", "clang.json", "cmake-live.json", "node.json",
           "pytorch-rocm.json.gz", "speedscope-open-array.json", "synthetic-ct_kit.gz",
           "synthetic-s6-run", "uftrace.json", "viztracer-base.json", "viztracer-slow.json"]
IRREGULAR = {"unclosed_B": "unclosedBegins", "unclosed_async": "unclosedAsync",
             "unmatched_end": "unmatchedEnds", "partial_overlaps": "partialOverlaps",
             "X_without_dur": "withoutDuration"}
HOSTILE_NAMES = ["a|b", 'say "hi"', "\x1b[31mred\x9b", "=cmd()", "<b>*x*</b>", "two\nlines"]


def span(name, ts, dur, **more):
    return {"ph": "X", "name": name, "pid": 1, "tid": 1, "ts": ts, "dur": dur, **more}


def expected_for(name):
    return json.loads(shared(f"traces/{name.split('.')[0]}.expected.json").read_text())


class TraceCase(Case):
    def write(self, name, content):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = json.dumps(content) if isinstance(content, (list, dict)) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def stats(self, *args, **options):
        return json.loads(self.pipetop("stats", *args, "--format", "json", **options).stdout)

    def assert_figures(self, rows, expected):
        self.assertEqual({scope["name"] for scope in rows}, set(expected))
        for scope in rows:
            for key, value in expected[scope["name"]].items():
                got = scope[key] if key == "count" else scope[key[:-3] + "Ms"] * 1e6
                self.assertAlmostEqual(got, value, delta=0.002, msg=(scope["name"], key))


class RealTraces(TraceCase):
    def test_each_gives_its_figures_and_keeps_them_when_rewritten(self):
        for name in SAMPLES:
            with self.subTest(name):
                expected, copy = expected_for(name), self.dir / f"{name}.strict.json"
                first = self.stats(shared(f"traces/{name}"), "--trace", copy)
                self.assertEqual((first["kind"], first["events"]),
                                 ("pipetop-stats", expected["events"]))
                for theirs, ours in IRREGULAR.items():
                    self.assertEqual(first["irregular"][ours], expected[theirs], ours)
                chrome_trace.check(copy)
                second = self.stats(copy)
                self.assertFalse(any(second["irregular"].values()))
                for result in first, second:
                    self.assert_figures(result["scopes"], expected["scopes"])
                    self.assert_figures(result["asyncScopes"], expected["async_scopes"])

    @chrome_trace.needs_perfetto
    def test_perfetto_imports_rewritten_ones(self):
        for name in "chromium.json.gz", "pytorch-rocm.json.gz", "uftrace.json":
            copy = self.dir / f"{name}.strict.gz"
            result = self.stats(shared(f"traces/{name}"), "--trace", copy)
            [[found]] = chrome_trace.perfetto(copy, "select sum(dur) as ns from slice")
            total = sum(scope["totalMs"] for scope in result["scopes"] + result["asyncScopes"])
            self.assertAlmostEqual(found["ns"] / 1e6, total, delta=total / 1e4, msg=name)

    def test_both_files_of_an_s6_run_agree_by_name_and_by_path(self):
        expected = expected_for("synthetic-s6-run")
        for file in "metrics.json", "perf.log.json":
            path = shared("traces/synthetic-s6-run") / file
            self.assert_figures(self.stats(path)["scopes"], expected["scopes"])
            self.assert_figures(self.stats(path, "--by", "path")["scopes"],
                                expected["metrics_json_by_full_path_second_reader_only"])

    def test_compare_puts_the_slowed_scope_among_the_first(self):
        pair = shared("traces/viztracer-base.json"), shared("traces/viztracer-slow.json")
        result = json.loads(self.pipetop("compare", *pair, "--format", "json").stdout)
        [change] = [scope for scope in result["scopes"][:8] if "search_det" in scope["name"]]
        before, after = (expected_for(path.name)["scopes"][change["name"]] for path in pair)
        self.assertEqual((change["status"], change["withinNoise"]), ("slower", False))
        self.assertAlmostEqual(change["totalDeltaMs"] * 1e6, after["total_ns"] - before["total_ns"],
                               delta=0.01)


class Stats(TraceCase):
    def test_every_statistic(self):
        durations = [(i * 37) % 101 + 1 for i in range(101)] + [5000]
        path = self.write("t", [span("a", i * 10000, d) for i, d in enumerate(durations)])
        ms = sorted(d / 1000 for d in durations)
        cuts = statistics.quantiles(ms, n=100, method="inclusive")
        expected = {"count": 102, "totalMs": sum(ms), "selfMs": sum(ms), "minMs": 0.001, "maxMs": 5,
                    "meanMs": statistics.mean(ms), "stdMs": statistics.stdev(ms),
                    "iqrMs": cuts[74] - cuts[24], "best5MeanMs": statistics.mean(ms[:6]),
                    "worst5MeanMs": statistics.mean(ms[-6:]),
                    **{f"p{q}Ms": cuts[q - 1] for q in (5, 25, 50, 75, 95, 99)}}
        [scope] = self.stats(path)["scopes"]
        for key, value in expected.items():
            self.assertAlmostEqual(scope[key], value, places=8, msg=key)

    def test_sort_filter_and_grouping(self):
        path = self.write("t", [span("outer", 0, 100), span("inner", 1, 90), span("inner", 200, 1)])

        def names(*args):
            return [scope["name"] for scope in self.stats(path, *args)["scopes"]]
        self.assertEqual(names(), ["outer", "inner"])
        self.assertEqual(names("--sort", "self"), ["inner", "outer"])
        self.assertEqual(names("--filter", "OUT"), ["outer"])
        self.assertEqual(names("--by", "path", "--sort", "name"), ["inner", "outer", "outer/inner"])
        self.assertIn("no column 'x'", self.pipetop("stats", path, "--sort", "x", status=2).stderr)
        self.assertIn("no scope matches", self.pipetop("stats", path, "--filter", "zz").stdout)

    def test_names_stay_plain_text_in_every_format(self):
        path = self.write("t", [span(name, 9 * i, 5) for i, name in enumerate(HOSTILE_NAMES)])
        other = self.write("u", [span(name, 9 * i, 7) for i, name in enumerate(HOSTILE_NAMES[1:])])
        shown = {kind: self.pipetop("stats", path, "--format", kind).stdout
                 for kind in ("text", "json", "csv", "markdown")}
        compared = [self.pipetop("compare", path, other, "--format", kind).stdout
                    for kind in ("text", "markdown")]
        self.assertNotRegex("".join([*shown.values(), *compared]), "[\x1b\x9b]|two\nlines")
        self.assertCountEqual([s["name"] for s in json.loads(shown["json"])["scopes"]],
                              HOSTILE_NAMES)
        cells = [line["name"] for line in csv.DictReader(io.StringIO(shown["csv"]))]
        self.assertLessEqual({"'=cmd()", 'say "hi"', "a|b"}, set(cells))
        for markdown in shown["markdown"], compared[1]:
            self.assertIn(r"| a\|b |", markdown)
            self.assertNotIn("<b>", markdown)
        self.stats(path, "--trace", "out.json")
        self.assertCountEqual([e["name"] for e in chrome_trace.check(self.dir / "out.json")
                               if e["ph"] == "X"], HOSTILE_NAMES)

    def test_irregular_events_are_reported(self):
        path = self.write("t", json.dumps([span("a", 0, 5), span("b", 3, 5), span("c", 0, None),
                                           {"ph": "E", "ts": 1}])[:-1] + ',{"ph":')
        for result in self.pipetop("stats", path).stdout, \
                self.pipetop("stats", path, "--format", "csv").stderr:
            for part in "cut short", "1 span partly", "1 X event had no dur", "1 end matched no":
                self.assertIn(part, result)

    def test_an_empty_trace_says_so(self):
        for content in "", "[", "[]", '{"traceEvents": []}', '{"frames": []}', gzip.compress(b""):
            result = self.pipetop("stats", self.write("t", content), "--trace", "out.json")
            self.assertIn("the trace is empty", result.stdout)
            self.assertEqual(chrome_trace.check(self.dir / "out.json"), [])
            (self.dir / "out.json").unlink()

    def test_other_files_are_named_with_what_to_do(self):
        for content, advice in [(b"tr\xfdP\x01\x02", "Tracy.*csvexport"),
                                (b"\n\x04\x08\x01\x10\x02\n\x00", "Perfetto.*traceconv json"),
                                ("[]".encode("utf-16"), "UTF-16"),
                                (b"PUF0PFD2\0\0\0\0", "PFD2.*newer puffin"),
                                ("hello", "not a trace"), ('{"a": [1]}', "not a trace"),
                                ("[1, 2]", "not a trace")]:
            result = self.pipetop("stats", self.write("t", content), status=1)
            self.assertRegex(result.stderr, f"^pipetop: cannot read .*{advice}")

    def test_puffin_frames_plain_and_in_zstd(self):
        scope = struct.pack("<cIqBQcq", b"(", 9, 1000, 0, 0, b")", 3000)
        plain = b"\1\0\4main" + bytes([len(scope)]) + scope + bytes(4)
        zstd = struct.pack("<IBBHx", 0xfd2fb528, 0x20, len(plain), len(plain) * 8 + 1) + plain
        for packing, payload in (0, plain), (2, zstd):
            frame = b"PFD4" + struct.pack("<IIB", 0, len(payload), packing) + payload
            frame += struct.pack("<IB", 1, 0)  # a table that names no scope
            path = self.write("t", b"PUF0" + frame + frame[:20])
            if packing and "#define HAVE_ZSTD 1" not in (BUILD / "config.h").read_text():
                self.assertIn("lacks", self.pipetop("stats", path, status=1).stderr)
                continue
            result = self.stats(path)
            self.assertEqual(result["ending"], "cut")
            self.assertTrue(row(result["scopes"], name="scope 9", totalMs=0.002))

    def test_no_argument_takes_the_newest_run(self):
        self.assertIn("./logs", self.pipetop("stats", status=1).stderr)
        for run, modified in ("20260102_000000", 100), ("20260101_000000", 200):
            path = self.write(f"logs/runs/{run}/perf.log.json", [span(run, 0, 1)])
            os.utime(path, (modified, modified))
        self.assertEqual(self.stats()["scopes"][0]["name"], "20260101_000000")

    def test_standard_input(self):
        self.assertEqual(self.stats("-", input=json.dumps([span("a", 0, 1)]))["events"], 1)

    def test_no_file_is_replaced(self):
        path = self.write("t.json", [span("a", 0, 1)])
        for option in "--trace", "--output":
            self.assertIn("exists", self.pipetop("stats", path, option, path, status=1).stderr)

    def test_a_full_disk_leaves_no_half_rewritten_trace(self):
        path = self.write("t", [span("a", i, 1) for i in range(500)])
        result = self.pipetop("stats", path, "--trace", "out.json", status=1, preexec_fn=lambda:
                              resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
        self.assertIn("cannot write out.json: File too large", result.stderr)
        self.assertEqual(os.listdir(self.dir), ["t"])

    def test_rewriting_repairs_what_importers_reject(self):
        def flow(phase, ts, number):
            return {"ph": phase, "name": "f", "id": number, "pid": 1, "tid": 1, "ts": ts, "bp": "e"}
        path = self.write("t", [
            span("child", -5, 1), span("parent", -5, 20, args={"n": 2**63, "bad": float("nan")}),
            span("overlaps", 10, 20), span("words", 0, 1, pid="GPU", tid=2**40),
            {"ph": "B", "name": "stuck", "ts": 3},
            {"ph": "C", "name": "c", "ts": 1, "args": {"a": "1.5", "b": None, "c": "x"}},
            {"ph": "C", "name": "d", "ts": 1, "args": {"b": None}},
            flow("s", 0, 1), flow("f", 2, 1), flow("f", 2, 2), flow("s", 99, 3), flow("f", 100, 3)])
        self.stats(path, "--trace", "out.json.gz")
        events = chrome_trace.check(self.dir / "out.json.gz")
        self.assertEqual(row(events, name="parent")["args"], {"n": 2**63, "bad": None})
        self.assertEqual([e["args"] for e in events if e["ph"] == "C"], [{"a": 1.5}])
        self.assertEqual([e["ph"] for e in events if e["name"] == "f"], ["s", "f"])
        self.assertTrue(row(events, name="process_name", args={"name": "GPU"}))
        self.assertTrue(row(events, name="stuck (never ended)"))


class OnATerminal(Case):
    def table(self, *args, width):
        (self.dir / "t").write_text(json.dumps([span("n" * 70, 0, 1234567), span("short", 0, 1)]))
        terminal = Terminal(self, *args, size=(width, 24))
        self.assertEqual(terminal.status(), 0)
        lines = terminal.wait("short ").strip().splitlines()
        return lines[next(i for i, line in enumerate(lines) if line.startswith("NAME")):]

    def test_a_narrow_table_keeps_a_line_a_row_and_its_sorting_column(self):
        titles, _, _, note = self.table("stats", "t", "--sort", "iqr", width=80)
        self.assertEqual(titles.split(), ["NAME", "COUNT", "TOTAL", "SELF", "MAX", "IQR"])
        self.assertEqual(note, "(11 more columns in a wider terminal, a pipe or a file)")

    def test_a_wide_table_is_what_a_pipe_gets(self):
        self.assertEqual(self.table("stats", "t", width=250),
                         self.pipetop("stats", "t").stdout.splitlines()[-3:])

    def test_a_comparison_fits_too(self):
        titles, _, _, _ = self.table("compare", "t", "t", "--all", width=80)
        self.assertRegex(titles, "^NAME +STATUS +MEAN BEFORE +MEAN AFTER +MEAN% +NOISE$")


class Compare(TraceCase):
    def setUp(self):
        super().setUp()
        self.write("a/perf.log.json", [span("still", 0, 1), span("gone", 5, 1),
                                       span("f (a.py:3)", 10, 1000)])
        self.write("b/perf.log.json", [span("still", 0, 1), span("born", 5, 1),
                                       span("f (a.py:9)", 10, 1500)])

    def test_changed_new_and_vanished_scopes(self):
        self.pipetop("compare", "a", "b", "--output", "result")
        result = json.loads((self.dir / "result").read_text())
        self.assertEqual((result["newScopes"], result["vanishedScopes"]), (["born"], ["gone"]))
        self.assertTrue(row(result["scopes"], name="f (a.py:9)", meanDeltaMs=0.5, meanPercent=50))
        self.assertTrue(row(result["scopes"], name="born", status="new", before=None,
                            meanPercent=None))

    def test_what_stood_still_needs_all(self):
        self.assertRegex(self.pipetop("compare", "a", "b").stdout, "1 scope did not change")
        self.assertRegex(self.pipetop("compare", "a", "b", "--all").stdout, r"still +same")

    def test_markdown_report(self):
        self.pipetop("compare", "a", "b", "-o", "report.md")
        self.assertRegex((self.dir / "report.md").read_text(),
                         r"(?s)^# Trace comparison.*\| slower \|.*## New.*born.*## Vanished.*gone")


if __name__ == "__main__":
    main()
