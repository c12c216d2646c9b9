"""A real terminal for screen tests: tmux, on a socket of its own."""
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import PIPETOP, wait_for


class Terminal:
    """Runs `pipetop ARGS`, or a shell command, in the case's folder until the test ends."""

    def __init__(self, case, *args, size=(80, 24), env=None, command=None):
        if not shutil.which("tmux"):
            raise unittest.SkipTest("tmux is not installed")
        folder = tempfile.TemporaryDirectory(prefix="pipetop-tmux-")
        case.addCleanup(folder.cleanup)
        self.case = case
        self.dir = Path(folder.name)
        variables = {"LC_ALL": "C.UTF-8", "TERM": "screen", "TZ": "UTC", "NO_COLOR": "",
                     "XDG_CONFIG_HOME": case.dir / "config", **(env or {})}
        command = command or "exec " + shlex.join([PIPETOP, *map(str, args)])
        script = (f"trap : INT; sh -c 'echo $$ >\"$0\"/pid; eval \"$1\"' \"$0\" "
                  f"{shlex.quote(command)}; echo $? >\"$0\"/status; exec cat")
        self.group = int(self.tmux(
            "-u", "-f", "/dev/null", "start-server", ";", "set", "-g", "status", "off", ";",
            "set", "-g", "remain-on-exit", "on", ";",
            "new-session", "-dPF", "#{pane_pid}", "-x", size[0], "-y", size[1], "-c", case.dir,
            "env", *(f"{name}={value}" for name, value in variables.items()),
            "sh", "-c", script, self.dir))
        case.addCleanup(self._close)

    def tmux(self, *args):
        return subprocess.run(["tmux", "-S", str(self.dir / "socket"), *map(str, args)], check=True,
                              stdin=subprocess.DEVNULL, capture_output=True,
                              encoding="utf-8").stdout

    def text(self, styled=False):
        """What the terminal shows; with `styled`, its escape sequences too."""
        return self.tmux("capture-pane", "-p", *(["-e"] if styled else []))

    def line(self, part):
        """Waits for a line that contains the text, and returns it."""
        return next(line for line in self.wait(part).splitlines() if part in line)

    def selected(self):
        """The text of the lines that have reversed cells."""
        return "\n".join(re.sub(r"\x1b\[[0-9;]*m", "", line)
                         for line in self.text(styled=True).splitlines()
                         if re.search(r"\x1b\[(\d+;)*7(;\d+)*m", line))

    def until(self, condition, what="the screen"):
        """Waits until condition(text) is true, and returns that text."""
        def shown():
            text = self.text()
            return text if condition(text) else None
        return wait_for(shown, lambda: f"{what}; the screen was\n{self.text()}")

    def wait(self, *parts):
        return self.until(lambda text: all(part in text for part in parts), repr(parts))

    def wait_gone(self, part):
        return self.until(lambda text: part not in text, f"{part!r} to go")

    def match(self, pattern):
        """Waits for a regular expression, and returns the match."""
        return re.search(pattern, self.until(re.compile(pattern, re.M).search, pattern), re.M)

    def press(self, *keys):
        """Keys by tmux's names: q, Enter, Escape, Down, NPage, C-l."""
        self.tmux("send-keys", "--", *keys)

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def pid(self):
        return self._number("pid")

    def status(self):
        """Waits for the program to end."""
        return self._number("status")

    def quit(self):
        """Presses q, expects a clean end, and returns what is left on the terminal."""
        self.press("q")
        self.case.assertEqual(self.status(), 0, self.text())
        return self.text()

    def _number(self, name):
        path = self.dir / name
        return int(wait_for(lambda: path.exists() and path.read_text().strip(),
                            lambda: f"the {name}; the screen was\n{self.text()}"))

    def _close(self):
        text = self.text()
        # Left to the hangup, a sanitizer's check at exit can be hit by SIGCONT and spin for ever.
        os.killpg(self.group, signal.SIGKILL)
        self.tmux("kill-server")
        self.case.assertNotRegex(text, "Sanitizer|runtime error")
