"""The live screen against terminals that hang up, stall, suspend it, or are not known."""
import fcntl
import json
import os
import pty
import signal
import struct
import termios

from harness import PATIENCE, PIPETOP, Case, main, wait_for

ENTER, LEAVE = b"\x1b[?1049h", b"\x1b[?1049l"


class Line:
    """pipetop at the far end of a pseudo-terminal that is read only when the test says so."""

    def __init__(self, case, *args, size=(80, 24), controlling=True, env=None, launcher=()):
        self.near, self.far = pty.openpty()
        case.addCleanup(os.close, self.far)
        case.addCleanup(self.hang_up)
        fcntl.ioctl(self.far, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        os.set_blocking(self.near, False)
        self.found = termios.tcgetattr(self.far)
        self.output = b""
        self.process = case.start(
            *launcher, PIPETOP, "--proc-only", *args, stdin=self.far, stdout=self.far,
            stderr=self.far, start_new_session=True,
            preexec_fn=(lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) if controlling else None,
            env={**os.environ, "TERM": "xterm", "LC_ALL": "C", **(env or {})})

    def read(self):
        try:
            while True:
                self.output += os.read(self.near, 1 << 16)
        except BlockingIOError:
            return self.output

    def expect(self, text):
        """Waits for the bytes, and drops all that came up to their end."""
        wait_for(lambda: text in self.read(), lambda: f"{text} in {self.output[-2000:]}")
        self.output = self.output.split(text, 1)[1]

    def send(self, text):
        os.write(self.near, text)

    def hang_up(self):
        if self.near is not None:
            os.close(self.near)
        self.near = None

    def is_as_found(self):
        return termios.tcgetattr(self.far) == self.found and os.get_blocking(self.far)


class Survival(Case):
    def line(self, *args, **options):
        line = Line(self, *args, **options)
        line.expect(b"quit")
        self.assertFalse(line.is_as_found())
        return line

    def test_every_way_out_leaves_the_terminal_as_it_was(self):
        ways = [(b"q", 0), (b"\x03", 0), (signal.SIGTERM, 0), (signal.SIGHUP, 0),
                (signal.SIGQUIT, 0), (signal.SIGABRT, -signal.SIGABRT)]
        for way, status in ways:
            with self.subTest(way):
                line = self.line(launcher=("sh", "-c", 'ulimit -c 0; exec "$@"', "sh"))
                (line.send if isinstance(way, bytes) else line.process.send_signal)(way)
                line.expect(LEAVE)
                self.assertEqual(line.process.wait(PATIENCE), status)
                self.assertTrue(line.is_as_found())

    def test_it_ends_when_the_link_drops_even_without_sighup(self):
        for controlling in (True, False):
            with self.subTest(controlling=controlling):
                line = self.line(controlling=controlling)
                line.hang_up()
                self.assertEqual(line.process.wait(PATIENCE), 0)

    def test_a_trace_is_closed_properly_when_the_link_drops(self):
        line = self.line()
        line.send(b"r")
        line.expect(b"REC")
        line.send(b"M")
        line.expect(b"RSS")
        line.hang_up()
        self.assertEqual(line.process.wait(PATIENCE), 0)
        (path,) = self.dir.iterdir()
        self.assertIn("draw", self.pipetop("stats", path).stdout)

    def test_a_terminal_that_stops_reading_holds_up_nothing(self):
        line = self.line("-d", 0.1)
        termios.tcflow(line.far, termios.TCOOFF)
        line.send(b"\x0c")

        def capture():
            before = set(self.dir.glob("*.json"))
            line.process.send_signal(signal.SIGUSR1)
            (path,) = wait_for(lambda: set(self.dir.glob("*.json")) - before, "a capture")
            return json.loads(path.read_text())["frame"]["monotonic"]
        first = capture()
        wait_for(lambda: capture() > first + 0.2, "sampling to go on")
        line.process.terminate()
        self.assertEqual(line.process.wait(PATIENCE), 0)
        self.assertTrue(line.is_as_found())

    def test_a_huge_screen_is_sent_whole_once_the_terminal_reads_again(self):
        line = self.line(size=(1000, 500))
        line.send(b"?")
        line.expect(b"its command line")

    def test_ctrl_z_hands_the_terminal_back_and_fg_takes_it_again(self):
        script = '"$@"; echo stopped; read go; fg; echo "status $?"'
        line = self.line(launcher=("sh", "-m", "-c", script, "sh"))
        line.send(b"\x1a")
        line.expect(LEAVE)
        line.expect(b"stopped")
        self.assertTrue(line.is_as_found())
        line.send(b"\n")
        line.expect(ENTER)
        line.expect(b"quit")
        line.send(b"q")
        line.expect(b"status 0")

    def test_no_size_and_no_term_still_give_a_screen(self):
        self.line(size=(0, 0), env={"TERM": "", "LINES": "", "COLUMNS": ""})

    def test_a_terminal_that_cannot_show_a_screen_is_pointed_to_batch(self):
        line = Line(self, env={"TERM": "dumb"})
        line.expect(b"pipetop: cannot start the screen: TERM is dumb; use --batch")
        self.assertEqual(line.process.wait(PATIENCE), 1)
        self.assertTrue(line.is_as_found())


if __name__ == "__main__":
    main()
