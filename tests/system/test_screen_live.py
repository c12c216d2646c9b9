"""The live screen on real processes."""
import json
import os
import sys

from harness import Case, main
from tmux import Terminal

WORKER = """
import sys, threading
def name(text):
    with open("/proc/thread-self/comm", "w") as comm:
        comm.write(text)
def helper():
    name("the-helper")
    sys.stdin.read()
name(sys.argv[1])
threading.Thread(target=helper).start()
"""


class Live(Case):
    def worker(self):
        """An idle process with two threads and a name that no other has."""
        name = f"work{os.getpid()}"
        reader, writer = os.pipe()
        self.addCleanup(os.close, writer)
        process = self.start(sys.executable, "-c", WORKER + "sys.stdin.read()", name, stdin=reader)
        os.close(reader)
        return name, process

    def test_panes_without_a_source_say_what_would_feed_them(self):
        t = Terminal(self, "--proc-only")
        self.assertIn("--bus DIR", t.line("1 Services"))
        self.assertIn("--url or --metrics", t.line("3 Stages"))
        t.match(r"cpu +\d+% .*mem +\d+%.*pipetop [\d.]+% [\d.]+M")
        t.quit()

    def test_a_process_its_threads_and_its_end(self):
        name, process = self.worker()
        t = Terminal(self, "--proc-only", "-d", 0.2, size=(100, 30))
        t.wait("Processes")
        t.press("/", name, "Enter")
        t.match(rf"{process.pid} +{name}")
        t.press("H")
        t.wait("└ the-helper")
        t.until(lambda _: "the-helper" in t.selected() or t.press("Down"), "the selection")
        t.press("Enter")
        t.match(rf"(?s)Process {name}.*anonymous [\d.]+M.*the-helper")
        process.kill()
        process.wait()
        t.wait("not there at this moment")
        t.quit()

    def test_pause_shows_at_any_width_and_sampling_goes_on_behind_it(self):
        t = Terminal(self, "--proc-only", "-d", 0.1)
        t.match(r"cpu +\d+%")
        t.press("Z")
        now = t.match(r"(0:\d\d\.\d) of").group(1)
        t.until(lambda text: f"{now} of" in text and f"of {now}" not in text, "more frames")
        t.press("{")
        t.match(r" of \S+ █")
        t.resize(10, 3)
        t.wait("PAUSED")
        t.resize(80, 24)
        t.press("z")
        t.wait_gone("PAUSED")
        t.press("?")
        t.match(r"History: .* of up to 2 min \(--history\), using [\d.]+[KM]")

    def test_keys_redraw_without_sampling(self):
        t = Terminal(self, "--proc-only", "-d", 600)
        t.match(r"cpu +\d+%")
        t.press("Z")
        slider = t.line(" of 0:")
        t.press("z", "P", "C-l", "j", "k", "<", "I", "t", "1", "2", "Z", "M")
        t.wait("RSS▼", slider)

    def test_snapshots_and_traces_are_named_on_screen_and_at_exit(self):
        t = Terminal(self, "--proc-only", "-d", 0.1)
        t.wait("Processes")
        t.press("s")
        name = t.match(r"saved (\S*pipetop-\d{8}-\d{6}\.json)").group(1)
        self.assertEqual(json.loads((self.dir / name).read_text())["schemaVersion"], 1)
        t.press("r")
        t.wait("● REC")
        left = t.quit()
        for path in self.dir.iterdir():
            self.assertRegex(left, rf"saved \S*{path.name}")
        self.assertEqual(left.count("saved"), 2)


if __name__ == "__main__":
    main()
