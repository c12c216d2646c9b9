"""`pipetop view` on traces: the screen, and following."""
import json
import zlib

from harness import Case, main, row
from tmux import Terminal


def event(name, ts, dur, tid=1, **more):
    return json.dumps({"ph": "X", "name": name, "pid": 1, "tid": tid, "ts": ts, "dur": dur,
                       **more}) + ",\n"


class Screen(Case):
    def open(self, *args, **options):
        calls = [(1000, 2000, 1), (20000, 7000, 2), (60000, 3000, 1)]
        (self.dir / "t.json").write_text(
            '[{"ph":"M","name":"thread_name","pid":1,"tid":2,"args":{"name":"worker\\u001b[2J"}},'
            + event("main", 0, 100000)
            + "".join(event("detect", *call, args={"frame": i}) for i, call in enumerate(calls))
            + "]")
        return Terminal(self, "view", "t.json", *args, **options)

    def test_find_step_and_slowest(self):
        terminal = self.open()
        terminal.wait("5 events, 2 threads", "100 ms in view", "worker?[2J", "*main")
        self.assertRegex(terminal.line("detect "), r"detect +3 +12 +12 ")
        terminal.type("/det\r")
        terminal.wait('2 ms at 1 ms, call 1 of 3  detect  {"frame": 0}', "[detect")
        terminal.press("n")
        terminal.wait("7 ms at 20 ms, call 2 of 3", "thread 1 of 2")
        terminal.press("n", "n", "N")
        terminal.wait("call 3 of 3")
        terminal.press("m")
        terminal.wait("call 2 of 3")
        terminal.type("/nothing\r")
        terminal.wait("no scope matches 'nothing'")
        terminal.quit()

    def test_zoom_pan_and_any_size(self):
        terminal = self.open(size=(160, 50))
        terminal.wait("100 ms in view")
        terminal.press("+", "+")
        terminal.wait("25 ms in view", "▏40 ms")
        terminal.press("Right", "Right")
        terminal.wait("▏70 ms")
        terminal.press("0", "Tab", "Down", "Down", "Down", "p")
        terminal.wait("100 ms in view", "3 ms at 60 ms", "main/detect")
        terminal.press(*["+"] * 40)
        terminal.wait("10 ns in view")
        for size in (1, 1), (9, 4), (30, 13), (80, 24):
            terminal.resize(*size)
            terminal.press("-", "Down", ".", "Up", "f")
        terminal.press("0")
        terminal.wait("100 ms in view")
        terminal.quit()

    def test_following_shows_latencies_as_they_come(self):
        path = self.dir / "t.json"
        path.write_text("")
        terminal = Terminal(self, "view", path, "--follow", "-d", "0.1")
        terminal.wait("waiting for spans")
        path.write_text("[" + event("step", 0, 4000))
        terminal.wait("Latency, ms, last 10 s")
        terminal.press("m")
        terminal.wait("4 ms at 0 ns")
        with path.open("a") as file:
            file.write(event("step", 60e6, 9000))
        terminal.match(r"step +1 +9 +9 ")
        terminal.wait("call 1 of 2")
        path.write_text("[" + event("other", 0, 1000))
        terminal.match(r"other +1 +1 ")
        terminal.quit()


class Printed(Case):
    def test_without_a_terminal_it_prints_the_table(self):
        (self.dir / "t").write_text("[" + event("a", 0, 1500) + "]")
        self.assertRegex(self.pipetop("view", "t").stdout, r"\na +1 +1\.500 ")
        again = self.pipetop("view", "t", "--follow", "-n", "3", "-d", "0.1", "--format", "csv")
        self.assertEqual([line.split(",")[0] for line in again.stdout.splitlines()],
                         ["name", "a", "a", "a"])

    def test_following_a_gzip_that_stops_in_mid_event(self):
        packer = zlib.compressobj(wbits=31)
        with (self.dir / "t.gz").open("wb", buffering=0) as file:
            def write(text):
                file.write(packer.compress(text.encode()) + packer.flush(zlib.Z_SYNC_FLUSH))
            write('[{"ph":"B","name":"run","pid":1,"tid":1,"ts":0},' + event("a", 1, 1000)
                  + '{"ph":"E","pid":1,"ti')
            batch = self.batch("view", "t.gz", "--follow", "-d", "0.1", "--window", "1")
            first = batch.frame()
            self.assertEqual((first["ending"], len(first["scopes"])), ("growing", 1))
            write('d":1,"ts":5000000}]')
            last = batch.until(lambda table: row(table["scopes"], name="run", selfMs=4999))
            self.assertEqual([scope["name"] for scope in last["latencies"]], ["run"])

    def test_following_starts_over_when_the_file_is_replaced(self):
        (self.dir / "t").write_text("[" + event("old", 0, 1))
        batch = self.batch("view", "t", "--follow", "-d", "0.1")
        batch.frame()
        (self.dir / "u").write_text("[" + event("new", 0, 1))
        (self.dir / "u").rename(self.dir / "t")
        self.assertEqual(batch.until(lambda table: row(table["scopes"], name="new"))["events"], 1)


if __name__ == "__main__":
    main()
