"""The pipeline view in a terminal, and the same graph as Graphviz reads it."""
import json
import shutil
import subprocess

from harness import Case, main, shared
from tmux import Terminal


def stage(name, state=None):
    return {"name": name, "source": "node", "state": state, "cpuUserPercent": 90,
            "cpuSystemPercent": 6,
            "trackers": [{"name": tracker, "unit": "ms", "current": 60.2, "avg": 61}
                         for tracker in ("first_time", "second_time", "third_time")]}


def buffer(producers, name, full, consumers):
    return {"name": name, "source": "node", "fullFrames": full, "frames": 4,
            "producers": list(producers or []), "consumers": list(consumers or [])}


def frame(second, stages, buffers):
    return json.dumps({"schemaVersion": 1, "kind": "pipetop-frame", "monotonic": second,
                       "time": f"2026-01-01T00:00:{second:02}Z", "stages": stages,
                       "buffers": buffers}) + "\n"


SMALL = ([stage("/gen"), stage("/beamform", "bottleneck")],
         [buffer(["/gen"], "raw_buf", 4, ["/beamform"])])


class Pipeline(Case):
    def open(self, content, **options):
        (self.dir / "log").write_text(content)
        terminal = Terminal(self, "view", "log", "--at", 0, **options)
        terminal.wait("Stages")
        terminal.press("g")
        terminal.wait("Pipeline")
        return terminal

    def test_it_shows_fill_cpu_two_trackers_and_the_bottleneck_and_opens_the_rest(self):
        terminal = self.open(frame(0, *SMALL))
        text = terminal.wait("████ 4/4", "┃ cpu 96% bottleneck", "second_time   60.2 ms")
        self.assertNotIn("third_time", text)
        terminal.press("Enter")
        terminal.wait("third_time", "AVG")
        terminal.press("Escape")
        terminal.wait("Pipeline")
        terminal.press("Left")
        terminal.wait("from /gen  to /beamform")
        for size in ((1, 1), (12, 5), (80, 24)):
            terminal.resize(*size)
        terminal.wait("┃ cpu 96% bottleneck")
        terminal.quit()

    def test_it_follows_a_change_of_topology(self):
        grown = SMALL[1] + [buffer(["/beamform"], "beam_buf", 0, ["/write"])]
        terminal = self.open(frame(0, *SMALL) + frame(1, SMALL[0], grown))
        terminal.wait("2 stages")
        terminal.press(".")
        terminal.wait("3 stages", "beam_buf", "write")
        terminal.quit()

    def test_without_utf8_it_is_drawn_in_ascii(self):
        terminal = self.open(frame(0, *SMALL), env={"LC_ALL": "C", "NO_COLOR": "1"})
        self.assertTrue(terminal.wait("->#### 4/4->| cpu 96% bottleneck").isascii())
        terminal.quit()

    def test_112_stages_fit_a_small_screen_and_can_be_searched(self):
        buffers = json.loads(shared("kotekan/g_big/00/buffers.json").read_text())
        terminal = self.open(frame(0, [stage("/node/gpu_2/link_1/calibrate", "bottleneck")],
                                   [buffer(b["producers"], name, b["num_full_frame"],
                                           b["consumers"]) for name, b in buffers.items()]))
        self.assertRegex(terminal.line("!calibrate"), r"^ capture▸.*▸send")
        terminal.wait("112 stages", "/node/gpu_2/link_1/calibrate  bottleneck")
        terminal.type("/gpu_3/link_3/send")
        terminal.press("Enter", "+", "+")
        terminal.wait("1 found", "┌ send", "/node/gpu_3/link_3/send\n from b33_5")
        terminal.press("Home")
        terminal.wait("┌ capture", "/node/gpu_0/link_0")
        terminal.press("!")
        terminal.wait("┏ calibrate")
        terminal.quit()

    def test_graphviz_reads_any_names_back_as_they_were(self):
        if not shutil.which("dot"):
            self.skipTest("Graphviz is not installed")
        names = ['say "hi"', "ends in \\", "\\N\\G", "<b>&amp;</b>", "}; a -> b {", "漢字", "x" * 200]
        (self.dir / "log").write_text(frame(0, [], [buffer(names, "x" * 99999, 1, names[:1])]))
        text = self.pipetop("view", "log", "--format", "dot").stdout
        result = subprocess.run(["dot", "-Tjson"], input=text, capture_output=True,
                                encoding="utf-8", check=True)
        graph = json.loads(result.stdout)
        labels = [next(step["text"] for step in node["_ldraw_"] if step["op"] == "T")
                  for node in graph["objects"] if node.get("shape") == "box"]
        self.assertCountEqual(labels, names)
        self.assertEqual(len(graph["edges"]), len(names) + 1)


if __name__ == "__main__":
    main()
