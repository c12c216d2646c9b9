"""The limits that take gigabytes or minutes to reach. `scripts/test-large` runs these."""
import json
import os
import re
import shutil
import struct
import subprocess
import time

import harness
import msgq
from capped import MIB, SECOND, Capped, bomb, caps, each
from harness import FIXTURES, main, row, wait_for
from kotekan_mock import Server

GIB = 1024 * MIB
LOG = FIXTURES / "formats" / "frames-1.jsonl"
TALL = (200, 100)
harness.PATIENCE = 600


class Refusals(Capped):
    def test_events_in_a_trace(self):
        event = b'{"ph":"X","ts":1,"dur":1},'.ljust(32)
        self.file(bomb(b"[", event, 101_000_000 * len(event) // MIB))
        message = self.pipetop("stats", "input", status=1, **caps(6 * 1024, 120)).stderr
        self.assertIn("over the limit of 100 million events", message)

    def test_unzipping(self):
        if shutil.disk_usage(self.dir).free < 20 * GIB:
            self.skipTest("this needs 20 GiB of disk")
        self.file(bomb(LOG.read_bytes(), b"\n", 17 * 1024), "log.jsonl.gz")
        terminal = self.terminal("view", memory_mib=256, cpu_seconds=120, size=(200, 24))
        terminal.wait("1 found")
        terminal.press("u")
        terminal.wait("it would take over 16.0G, which is the limit")
        self.assertEqual(os.listdir(self.dir), ["log.jsonl.gz"])
        terminal.quit()


class KeptFrames(Capped):
    def check_kept(self, terminal, limit_mib):
        """The help says how much the frames take: nearly all that they may."""
        terminal.press("?")
        size, unit = terminal.match(r"(?:using|for them:) ([\d.]+)([MG])").groups()
        self.assertAlmostEqual(float(size) * (1024 if unit == "G" else 1), limit_mib,
                               delta=limit_mib / 10)
        terminal.press("Escape")
        terminal.quit()

    def test_of_the_running_system(self):
        server = Server(self, lambda request: request.reply(each(b"m%d 1\n", 50_000, b"")))
        terminal = self.terminal("--metrics", server.address, "-d", 0.1, "--history", 3600,
                                 memory_mib=768, cpu_seconds=120, size=TALL)
        wait_for(lambda: len(server.paths) > 30)
        self.check_kept(terminal, 128)

    def test_of_a_pipe(self):
        frame = json.loads(LOG.read_text().splitlines()[0])
        frame["processes"] = [{"pid": pid, "command": f"{pid:4000}"} for pid in range(1, 257)]
        with open(self.dir / "log", "w") as log:
            for second in range(1001):
                print(json.dumps({**frame, "monotonic": 1 + second, "time": time.strftime(
                    "%FT%TZ", time.gmtime(1_800_000_000 + second))}), file=log)
        terminal = self.terminal("view", "-", piped="cat log", memory_mib=512, cpu_seconds=120,
                                 size=TALL)
        terminal.wait("of 16:40")
        self.check_kept(terminal, 256)

    def test_of_a_route(self):
        listed = [(struct.pack("<i", pid), b"job") for pid in range(1, 8193)]
        message = msgq.list_event(msgq.PROC_LOG, 0, 2, listed)
        self.file(b"".join(msgq.restamped(message, (1 + second) * SECOND)
                           for second in range(0, 1501, 2)))
        terminal = self.terminal("view", "input", memory_mib=1536, cpu_seconds=120, size=TALL)
        terminal.until(lambda text: re.search(r"of 25:00\S* [^r]", text))
        self.check_kept(terminal, 1024)


class Recordings(Capped):
    def test_files(self):
        names = [f"pipetop-{i}" for i in range(100_000)]
        for name in names:
            os.utime(self.dir / self.file(b"", name), ns=(1, 1))
        self.file("".join(f"0 1 {name}\n" for name in names).encode(), ".pipetop-recorded")
        watched = self.start("cat", stdin=subprocess.PIPE)
        batch = self.batch("--proc-only", "-p", watched.pid, "-d", 0.1, "--busiest", 0,
                           "--record-on", "process-down", **caps())
        batch.frame()
        watched.kill()
        watched.wait()
        batch.until(lambda frame: row(frame["findings"], kind="process-down"))
        batch.process.terminate()
        self.assertEqual(batch.process.wait(), 0)
        kept = {path.name for path in self.dir.glob("pipetop-*")}
        self.assertEqual((len(kept), set(names) - kept), (100_000, set(names[:2])))


if __name__ == "__main__":
    main()
