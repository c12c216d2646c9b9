"""`pipetop view DIR`: the list, and what the keys do to the files in it."""
import gzip
import json
import os
import shutil

from harness import FIXTURES, Case, main
from tmux import Terminal


def log(time):
    return json.dumps({"schemaVersion": 1, "kind": "pipetop-frame", "time": time, "monotonic": 5,
                       "host": "tici", "processes": [{"pid": 7, "name": "modeld"}]}) + "\n"


class Folder(Case):
    def write(self, name, content, mtime=None):
        path = self.dir / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if mtime:
            os.utime(path, (mtime, mtime))
        return path

    def listed(self, *args):
        return self.frames("view", *args)


class List(Folder):
    def test_files_are_told_and_dated_by_their_content(self):
        self.write("z-old", log("2020-01-01T00:00:00Z"))
        self.write("a-new.txt", gzip.compress(log("2024-01-01T00:00:00Z").encode()), mtime=1)
        self.write("trace", '[{"ph":"X","name":"a","ts":0,"dur":1,"pid":1,"tid":1}]', 1650000000)
        self.write("notes.json", '{"hello": 1}')
        self.write("empty.json", "")
        os.mkfifo(self.dir / "pipe")
        os.symlink("nowhere", self.dir / "dangling")
        (self.dir / "inner").mkdir()
        self.assertEqual([(f["name"], f["kind"], f["compression"], f["timeSource"])
                          for f in self.listed()],
                         [("a-new.txt", "log", "gzip", "content"),
                          ("trace", "trace", None, "mtime"),
                          ("z-old", "log", None, "content"),
                          ("inner", "folder", None, "mtime")])
        self.assertEqual([f["name"] for f in self.listed(".", "--filter", "log", "--sort", "name")],
                         ["a-new.txt", "z-old"])

    def test_dumps_are_in_the_order_of_time_and_not_of_their_names(self):
        names = {"n_crash_stats_2026-9-30_9:5:1.json": 1790759101000,
                 "n_crash_stats_2026-10-1_10:0:0.json": 1790848800000,
                 "n_crash_stats_2026-10-1_9:0:0.json": 1790845200000}
        for name, time in names.items():
            tracker = {"unit": "ms", "samples": [{"timestamp": time, "value": 1}]}
            self.write(name, json.dumps({"buffers": None, "trackers": {"/a": {"t": tracker}}}), 1)
        self.assertEqual([f["time"][:19] for f in self.listed()],
                         ["2026-10-01T10:00:00", "2026-10-01T09:00:00", "2026-09-30T09:05:01"])

    def test_a_capture_keeps_its_time_however_it_was_saved(self):
        text = (FIXTURES / "formats" / "capture-1.json").read_text()
        self.write("plain.json", text)
        self.write("powershell.json", text.replace("\n", "\r\n").encode("utf-16"))
        self.write("tight.json", json.dumps(json.loads(text), separators=",:", sort_keys=True))
        self.assertEqual([f["time"] for f in self.listed()], ["2026-12-25T04:20:10.681Z"] * 3)

    def test_control_characters_in_names_stay_text(self):
        self.write("=a\x1b[2J\nb", log("2020-01-01T00:00:00Z"))
        self.assertIn("=a?[2J?b", self.pipetop("view").stdout)
        self.assertIn("\"'=a?[2J?b\"", self.pipetop("view", "--format", "csv").stdout)

    def test_what_cannot_be_listed_is_refused(self):
        self.assertIn("No such file", self.pipetop("view", "--dir", "absent", status=1).stderr)
        self.assertIn("text, json or csv", self.pipetop("view", "--format", "dot", status=2).stderr)


class Screen(Folder):
    def test_a_log_opens_and_has_statistics(self):
        self.write("night.jsonl", log("2024-01-01T03:00:00Z"))
        terminal = Terminal(self, "view")
        terminal.match(r"2024-01-01 03:00:00 +content +log .* night\.jsonl")
        terminal.press("Enter")
        terminal.wait("Processes", "modeld")
        terminal.press("Escape")
        terminal.wait("Files in")
        terminal.press("s")
        terminal.wait("1 frame", "modeld")
        terminal.quit()

    def test_two_marked_captures_compare_from_older_to_newer(self):
        capture = json.loads((FIXTURES / "formats/capture-1.json").read_text())
        self.write("before.json", json.dumps(capture))
        capture["environment"]["recordedAtUtc"] = "2026-12-26T00:00:00Z"
        slower = dict.fromkeys(["min", "mean", "max", "p50", "p90", "p95", "p99"], 90)
        model = capture["services"]["modelV2"]
        for figures in model, model["published"]:
            figures["metrics"]["reportedModelExecutionMs"].update(slower)
        self.write("after.json", json.dumps(capture))
        terminal = Terminal(self, "view", size=(160, 50))
        terminal.wait("2 found")
        terminal.press("c")
        terminal.wait("mark two files")
        terminal.press("Space", "Space", "c")
        text = terminal.wait("Comparison", "reportedModelExecutionMs")
        self.assertLess(text.index("before.json"), text.index("after.json"))
        terminal.press("Escape")
        terminal.wait("Files in")
        terminal.press("s")
        terminal.wait("P95", "modelV2.reportedModelExecutionMs")
        terminal.quit()

    def test_a_captures_statistics_have_each_latencys_median(self):
        shutil.copy(FIXTURES / "formats/capture-1.json", self.dir)
        terminal = Terminal(self, "view", size=(160, 200))
        terminal.wait("1 found")
        terminal.press("s")
        terminal.match(r"/science/beamform\.frame_time +2\.62 +1\.03 +11\.7 ")
        terminal.quit()

    def test_traces_open_have_statistics_and_compare(self):
        for name, length in ("base.json", 10), ("slow.json", 30):
            self.write(name, json.dumps([{"ph": "X", "name": "work", "ts": 0, "dur": length}]))
        terminal = Terminal(self, "view", size=(160, 50))
        terminal.wait("2 found")
        for keys, sign in ((["Enter"], "Scopes"), (["s"], "Scopes, in ms"),
                           (["m", "c"], "Comparison")):
            terminal.press(*keys)
            terminal.wait(sign)
            terminal.press("Escape")
            terminal.wait("Files in")
        terminal.quit()

    def test_unzipping_never_replaces_a_file(self):
        content = log("2024-01-01T00:00:00Z")
        self.write("run.gz", gzip.compress(content.encode()))
        terminal = Terminal(self, "view")
        terminal.wait("1 found")
        terminal.press("u")
        terminal.wait("wrote", "2 found")
        self.assertEqual((self.dir / "run.json").read_text(), content)
        self.write("run.json", "mine")
        terminal.press("u")
        terminal.wait("already exists")
        self.assertEqual((self.dir / "run.json").read_text(), "mine")
        terminal.quit()

    def test_removing_needs_a_yes(self):
        newer = self.write("newer", log("2024-01-01T00:00:00Z"))
        older = self.write("older", log("2020-01-01T00:00:00Z"))
        terminal = Terminal(self, "view")
        terminal.wait("2 found")
        terminal.press("d")
        terminal.wait("Remove newer?")
        terminal.press("Enter", "Down", "d")
        terminal.wait("Remove older?")
        terminal.press("y")
        terminal.wait("removed older", "1 found")
        self.assertEqual((newer.exists(), older.exists()), (True, False))
        terminal.quit()

    def test_the_live_screen_leads_to_what_it_saved(self):
        terminal = Terminal(self, "--proc-only")
        terminal.wait("PID")
        terminal.press("s")
        terminal.wait("pipetop-2")
        terminal.press("b")
        terminal.match(r"capture .* pipetop-\d{8}-\d{6}\.json")
        terminal.quit()


if __name__ == "__main__":
    main()
