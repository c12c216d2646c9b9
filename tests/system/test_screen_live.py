"""The live screen on real processes."""
import json
import os
import re
import sys

from harness import Case, main, wait_for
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

    def test_a_pane_without_rows_takes_no_room_and_its_key_says_what_would_feed_it(self):
        t = Terminal(self, "--proc-only", "--root", self.dir)
        self.assertNotIn("Stages", t.wait("q quit"))
        t.press("3")
        t.wait("3 Stages is empty", "--url")
        t.press("?")
        t.wait("Help ─ lines 1-22")  # a page is as long as what was last drawn
        t.press("NPage")
        t.wait("--bus DIR")

    def test_the_header_has_cores_memory_in_bytes_and_its_own_cost(self):
        t = Terminal(self, "--proc-only")
        t.match(r"cpu +\d+% .*pipetop [\d.]+% [\d.]+M.*\n"
                r" +(0|cores) .*mem .*[\d.]+[MGT]/[\d.]+[MGT]")
        t.wait("w why", "p watch", "core wait: ")
        t.quit()

    def test_p_watches_a_process_and_lets_it_go_and_w_watches_it_too(self):
        name, process = self.worker()
        t = Terminal(self, "--proc-only", "-d", 0.2, size=(100, 30))
        t.wait("Processes")
        t.press("/", name, "Enter")
        t.match(rf"{process.pid} +{name}")
        t.press("p")
        t.wait(f"watching {name} ({process.pid})")
        t.wait_gone("nothing is watched")
        t.press("p")
        t.wait(f"let {name} go", "nothing is watched")
        t.press("F9")
        t.wait("sends no signals")
        t.press("w")
        t.wait(f"Why: {name}")
        process.kill()
        process.wait()
        t.match(r"SIGKILL|signal 9|ended|exited")
        t.press("Escape")
        t.match(rf"{name} .*down")
        t.press("p")
        t.wait("Nothing matches")

    def test_a_chosen_column_measures_what_each_process_writes(self):
        name, process = self.worker()
        t = Terminal(self, "--proc-only", "-d", 0.2, "--filter", name, size=(120, 30))
        t.match(rf"{process.pid} +{name}")
        t.press("c", "/", "WRITE/s", "Enter", "Enter")
        t.wait("WRITE/s▼")
        if os.path.exists(f"/proc/{process.pid}/io"):
            t.match(rf"{process.pid} +{name} .*M +2 +\d+ +0 ")

    def test_defaults_are_written_only_when_asked_and_read_only_by_the_screen(self):
        path = self.dir / "config" / "pipetop" / "config"
        t = Terminal(self, "--proc-only")
        t.wait("Processes")
        t.press("M", "K", "c", "/", "TIME+", "Enter", "Space", "c", "D", "n")
        t.wait("TIME+", "RSS▼", "q quit")
        self.assertFalse(path.parent.exists())
        t.press("D", "y")
        t.wait("saved the defaults")
        path.write_bytes(b"\xef\xbb\xbf# mine\r\n  --proc-only \r\ntree=no\n" + path.read_bytes())
        t = Terminal(self)
        self.assertNotIn("tree", t.wait("TIME+", "RSS▼", "not the kernel's"))
        t.press("K", "D", "y")
        t.wait("saved the defaults")
        self.assertRegex(path.read_text(), r"(?s)^# mine.*proc-only.*columns = cpuSeconds\n$")
        Terminal(self, "--sort", "pid").wait("PID▲", "TIME+")
        self.assertNotIn("TIME+", Terminal(self, "--proc-only", "--no-config").wait("CPU%▼"))
        path.write_text("Delay = 1  # slow\rsort = nonsense\r", encoding="utf-16")
        t = Terminal(self, "--proc-only", size=(200, 24))
        self.assertEqual(t.status(), 2)
        t.wait(f"bad line 2 of {path}", "nonsense")
        self.assertEqual(Terminal(self, "--proc-only", "-b", "-n", 1, "-d", 0.1).status(), 0)

    def test_batch_text_fits_the_terminal_and_can_list_threads(self):
        name, process = self.worker()
        args = ["--proc-only", "-b", "-n", 1, "-d", 0.1, "--filter", name]
        wait_for(lambda: len(os.listdir(f"/proc/{process.pid}/task")) == 2)
        t = Terminal(self, *args, "--tables", "processes", "--columns", "mem,-user", size=(70, 24))
        t.match(rf"PID +NAME .*MEM% .*COMMAND\n(.*\n)* *{process.pid} +{name} .*…$")
        self.assertNotIn("USER", t.text())
        wait_for(lambda: re.search(rf"{process.pid} +{name} +\d+ +the-helper +S",
                                   self.pipetop(*args, "--tables", "threads").stdout))
        self.assertNotIn(name, self.pipetop(*args, "--tables", "processes", "-u", "none").stdout)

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
        t.wait("Help ─ lines 1-22")  # a page is as long as what was last drawn
        t.press("NPage")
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
