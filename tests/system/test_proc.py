"""The real binary on the real /proc."""
import json
import os
import resource
import shutil
import socket
import subprocess
from pathlib import Path

from harness import PIPETOP, Case, main, row, wait_for

QUICK = ("--proc-only", "-d", "0.1")


def full_read(pid):
    """A process's row as a plain read of its files gives it."""
    text = Path(f"/proc/{pid}/stat").read_text()
    fields = text[text.rindex(")") + 2:].split()
    return {"pid": pid, "name": text[text.index("(") + 1:text.rindex(")")], "state": fields[0],
            "parentPid": int(fields[1]), "threads": int(fields[17]), "core": int(fields[36]),
            "command": Path(f"/proc/{pid}/cmdline").read_text().replace("\0", " ").strip()}


def asleep(pid, name):
    return wait_for(lambda: row([full_read(pid)], name=name, state="S"))


class Processes(Case):
    def next_whole_frame(self, batch):
        """The first frame that was begun after this call."""
        now = float(Path("/proc/uptime").read_text().split()[0])
        return batch.until(lambda frame: frame["system"]["uptimeSeconds"] > now)

    def test_a_start_an_exec_and_an_exit_show_in_the_next_frame(self):
        batch = self.batch(*QUICK)
        batch.frame()
        shell = self.start("sh", "-c", "read line; exec sleep 600", stdin=subprocess.PIPE)
        asleep(shell.pid, "sh")
        self.assertTrue(row(self.next_whole_frame(batch)["processes"], pid=shell.pid, name="sh"))
        shell.stdin.close()
        expected = asleep(shell.pid, "sleep")
        self.assertTrue(row(self.next_whole_frame(batch)["processes"], pid=shell.pid, name="sleep"))
        batch.until(lambda frame: row(frame["processes"], cpuPercent=0, **expected))
        shell.kill()
        shell.wait()
        self.assertIsNone(row(self.next_whole_frame(batch)["processes"], pid=shell.pid))

    def test_a_low_descriptor_limit_loses_no_process(self):
        pids = [self.start("sleep", "600").pid for _ in range(30)]
        expected = [asleep(pid, "sleep") for pid in pids]
        batch = self.batch(*QUICK, "-p", ",".join(map(str, pids)),
                           preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20)))
        frame = batch.until(
            lambda frame: all(row(frame["processes"], watched=True, **e) for e in expected))
        self.assertEqual(frame["sources"][0]["status"], "available")

    def test_hidepid_leaves_ones_own_processes_and_raises_no_alarm(self):
        hide = ["unshare", "--mount", "sh", "-c",
                'mount -t proc -o hidepid=2 proc /proc && exec "$@"', "-",
                "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
        if not shutil.which("unshare") or subprocess.run(
                [*hide, PIPETOP, "-V"], capture_output=True).returncode:
            self.skipTest("mounting a private /proc and changing user needs root")
        output = subprocess.check_output(
            [*hide, PIPETOP, *QUICK, "-p", str(os.getpid()), "-b", "-n", "1", "--format", "json"])
        frame = json.loads(output)
        self.assertIsNone(row(frame["processes"], pid=os.getpid()))
        self.assertTrue(row(frame["processes"], name="pipetop"))
        self.assertIn("hidden", row(frame["sources"], status="available")["detail"])
        self.assertIsNone(row(frame["findings"], kind="process-down"))

    def test_a_command_line_that_blocks_does_not_hold_up_the_exit(self):
        for name in ("self", "7"):
            (self.dir / "proc" / name).mkdir(parents=True)
            (self.dir / "proc" / name / "stat").write_text("7 (stuck) D" + " 1" * 21)
        os.mkfifo(self.dir / "proc" / "7" / "cmdline")
        frames = self.frames(*QUICK, "--root", self.dir, "-n", 4)
        self.assertTrue(row(frames[-1]["processes"], name="stuck", command=None))

    def test_a_watched_process_that_is_killed_is_down_with_its_signal(self):
        victim = self.start("sleep", "600")
        asleep(victim.pid, "sleep")
        batch = self.batch(*QUICK, "-p", victim.pid)
        batch.frame()
        victim.kill()
        frame = batch.until(lambda frame: row(frame["findings"], kind="process-down"))
        self.assertIn("SIGKILL", row(frame["findings"], subject="sleep")["text"])
        self.assertTrue(row(frame["processes"], name="sleep", state="down"))

    def test_an_overflowing_socket_is_charged_to_its_process(self):
        with socket.socket(type=socket.SOCK_DGRAM) as deaf:
            deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
            deaf.bind(("127.0.0.1", 0))
            owner = self.start("sleep", "600", pass_fds=[deaf.fileno()])
            batch = self.batch(*QUICK, "-p", owner.pid)

            def overflows(frame):
                for _ in range(50):
                    deaf.sendto(b"x" * 500, deaf.getsockname())
                return row(frame["findings"], kind="packet-drops", pid=owner.pid)

            finding = row(batch.until(overflows)["findings"], kind="packet-drops", pid=owner.pid)
            self.assertIn(f"port {deaf.getsockname()[1]}", finding["text"])


if __name__ == "__main__":
    main()
