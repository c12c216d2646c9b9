"""Real processes joined by pipes and sockets."""
import gzip
import hashlib
import json
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

from harness import PATIENCE, Case, main, row, wait_for

TICKER = "while echo tick; do read -t 0.05 <>quiet; done"


def children(pid):
    pids = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True).stdout
    return {Path(f"/proc/{pid}/comm").read_text().strip(): int(pid) for pid in pids.split()}


def cause(frame):
    """The first finding, but for the waits for a core that a loaded machine rightly shows."""
    return next(finding for finding in frame["findings"] if finding["kind"] != "cpu-contention")


class Pipes(Case):
    def shell(self, line, **options):
        if not (self.dir / "quiet").exists():
            os.mkfifo(self.dir / "quiet")
        shell = self.start("bash", "-c", f"{line}; wait", start_new_session=True, **options)
        self.addCleanup(subprocess.run, ["kill", "-KILL", "--", f"-{shell.pid}"],
                        stderr=subprocess.DEVNULL)
        return shell

    def jam(self):
        shell = self.shell("cat /dev/zero | tr 0 1 | sleep 1000")
        wait_for(lambda: len({"cat", "tr", "sleep"} & children(shell.pid).keys()) == 3)
        return shell, children(shell.pid)

    def watch(self, what, *options):
        return self.batch("--proc-only", "-d", 0.2, "--busiest", 0, "-p", what, *options)

    def mirror(self, pids, without):
        """A root whose /proc has these processes, less some files of their threads."""
        proc = self.dir / "root" / "proc"
        for real, left_out in [("", ()), *((str(pid), ("task",)) for pid in pids),
                               *((f"{pid}/task/{pid}", without) for pid in pids)]:
            (proc / real).mkdir(parents=True)
            for name in os.listdir(f"/proc/{real}"):
                if name not in left_out and not name.isdigit():
                    (proc / real / name).symlink_to(f"/proc/{real}/{name}")
        return proc.parent

    def test_the_stage_that_stopped_reading_is_found_from_any_other(self):
        _, pids = self.jam()
        frame = self.watch(pids["cat"]).until(lambda f: row(f["findings"], kind="hung"))
        self.assertEqual(cause(frame)["pid"], pids["sleep"])
        self.assertRegex(cause(frame)["text"], "stopped reading.*holds up tr and cat")
        self.assertGreater(row(frame["stages"], name="tr")["blockedPercent"], 50)
        pipe = row(frame["buffers"], consumers=["sleep"])
        self.assertEqual((pipe["type"], pipe["state"], pipe["producers"]), ("pipe", "full", ["tr"]))
        self.assertEqual([p["pid"] for p in frame["processes"] if p["watched"]], [pids["cat"]])

    def test_a_stage_that_waits_for_a_lasting_child_passes_the_blame_to_it(self):
        shell = self.shell("yes 1000 | xargs -n 1 sleep")
        self.watch(shell.pid).until(lambda f: [found["subject"] for found in f["findings"]
                                               if found["kind"] == "hung"] == ["sleep"])

    def test_wchan_serves_where_syscall_cannot_be_read(self):
        _, pids = self.jam()
        batch = self.watch(pids["cat"], "--root", self.mirror(pids.values(), ["syscall"]))
        frame = batch.until(lambda f: row(f["findings"], kind="hung"))
        self.assertEqual(cause(frame)["pid"], pids["sleep"])

    def test_with_neither_it_says_so(self):
        _, pids = self.jam()
        batch = self.watch(pids["cat"], "--root", self.mirror(pids.values(), ["syscall", "wchan"]))
        batch.until(lambda f: any("neither its syscall nor its wchan" in gap["reason"]
                                  and gap["essential"] for gap in f["unchecked"]))

    def test_a_socket_has_its_queue_and_a_paced_source_is_no_fault(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            shell = self.shell(f"({TICKER}) >/dev/tcp/127.0.0.1/{server.getsockname()[1]}")
            with server.accept()[0] as peer:
                reader = self.start("cat", stdin=peer, stdout=subprocess.DEVNULL)
        batch = self.watch(shell.pid)
        frame = batch.until(lambda f: row(f["checked"], pid=shell.pid, essential=True)
                            and row(f["stages"], activity="sets the pace"))
        self.assertFalse(row(frame["findings"], kind="bottleneck"))
        reader.send_signal(signal.SIGSTOP)
        frame = batch.until(lambda f: row(f["findings"], pid=reader.pid) and
                            (row(f["buffers"], type="tcp", consumers=["cat"]) or {})
                            .get("queuedBytes"))
        self.assertEqual(cause(frame)["pid"], reader.pid, frame["findings"])

    def fed_reader(self):
        """It has read from a writer that outlives it, in a pipe that takes minutes to fill."""
        shell = self.shell(f"(trap '' PIPE; {TICKER}; read <>quiet) 2>/dev/null | cat >/dev/null")
        batch = self.watch(shell.pid)
        frame = batch.until(lambda f: any(link["bytesPerSecond"] for link in f["buffers"]))
        link = next(link for link in frame["buffers"] if link["bytesPerSecond"])
        batch.until(lambda f: f["monotonic"] > frame["monotonic"])
        return batch, row(frame["stages"], name=link["consumers"][0])["pid"]

    def test_a_stage_that_is_stopped_or_killed_while_fed_is_no_mere_note(self):
        for sent, kind in (signal.SIGSTOP, "blocked"), (signal.SIGKILL, "process-down"):
            with self.subTest(kind):
                batch, reader = self.fed_reader()
                if sent == signal.SIGKILL:  # only a zombie shows its status on every kernel
                    os.kill(int(Path(f"/proc/{reader}/stat").read_text().split()[3]),
                            signal.SIGSTOP)
                os.kill(reader, sent)
                frame = batch.until(lambda f: row(f["findings"], kind=kind, pid=reader))
                self.assertFalse(row(frame["findings"], kind=kind, pid=reader)["background"])

    def test_a_reader_that_hoards_its_backlog_is_the_bottleneck(self):
        slow = "import sys, time\nfor line in sys.stdin: time.sleep(0.07)"
        shell = self.shell(f"({TICKER}) | python3 -c '{slow}'")
        frame = self.watch(shell.pid).until(lambda f: row(f["findings"], kind="bottleneck"))
        self.assertRegex(row(frame["findings"], kind="bottleneck")["text"], "^python.* is filling")

    def test_a_stage_that_buffers_a_trickle_is_not_called_well(self):
        line = "x" * 150
        shell = self.shell(f"({TICKER.replace('tick', line)}) | cut -c1- | cat >/dev/null")
        frame = self.watch(shell.pid).until(lambda f: row(f["unchecked"], subject="cut",
                                                          essential=True))
        self.assertIn("into blocks", row(frame["unchecked"], subject="cut")["reason"])

    def test_a_process_that_shares_only_a_log_is_not_blamed(self):
        shell = self.shell(f"{{ (exec -a ticker bash -c '{TICKER}') & "
                           "cat /dev/zero | sleep 1000; } | tr a b >/dev/null")
        ticker = int(wait_for(lambda: subprocess.run(
            ["pgrep", "-g", str(shell.pid), "-f", "^ticker"], capture_output=True).stdout))
        blocked = []

        def has_long_seen_the_jam(frame):
            self.assertEqual([f for f in frame["findings"] if f["kind"] == "hung"], [])
            blocked.extend(b for b in frame["buffers"] if b["state"] == "full")
            return len(blocked) > 15
        self.watch(ticker).until(has_long_seen_the_jam)

    def test_a_name_follows_a_restart(self):
        program = shutil.copy(shutil.which("sleep"), self.dir / f"nap{os.getpid()}")
        first = self.start(program, 1000)
        batch = self.watch(program.name)
        batch.until(lambda f: row(f["processes"], pid=first.pid, watched=True))
        first.kill()
        first.wait()
        batch.until(lambda f: row(f["findings"], kind="process-down"))
        second = self.start(program, 1000)
        frame = batch.until(lambda f: row(f["findings"], kind="restarted"))
        self.assertTrue(row(frame["processes"], pid=second.pid, watched=True))

    def test_two_stopped_processes_of_one_name_are_two_findings(self):
        pids = [self.start("sleep", 1000).pid for _ in range(2)]
        for pid in pids:
            os.kill(pid, signal.SIGSTOP)
        frame = self.watch(f"{pids[0]} {pids[1]}").until(
            lambda f: all(row(f["findings"], kind="blocked", pid=pid) for pid in pids))
        for pid in pids:
            self.assertIn(f"pid {pid}", row(frame["findings"], kind="blocked", pid=pid)["text"])

    def run_in_steps(self, watched):
        """What a pipeline through a FIFO delivers, and how each stage ends, when it is held up."""
        data = hashlib.shake_128(b"pipes").digest(1 << 20)
        (self.dir / "data").write_bytes(data)
        shell = self.shell("rm -f fifo; mkfifo fifo; (cat data >fifo; echo $? >eof) & read -r; "
                           "yes | head -c 99999 | cat <(cat fifo) - | cat; "
                           "echo ${PIPESTATUS[*]} >ends",
                           stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        batch = self.watch(shell.pid) if watched else None
        if batch:  # the writer now waits to open a FIFO that has no reader
            batch.until(lambda f: len(f["stages"]) >= 2)
        shell.stdin.write(b"\n")
        shell.stdin.flush()
        if batch:
            batch.until(lambda f: sum(b["state"] == "full" for b in f["buffers"]) >= 4)
        output = shell.stdout.read()
        shell.wait(PATIENCE)
        self.assertEqual(output, data + (b"y\n" * 50000)[:99999])
        return (self.dir / "eof").read_text(), (self.dir / "ends").read_text()

    def test_bytes_eof_and_sigpipe_are_as_they_are_unwatched(self):
        self.assertEqual(self.run_in_steps(False), ("0\n", "141 0 0 0\n"))
        self.assertEqual(self.run_in_steps(True), ("0\n", "141 0 0 0\n"))

    def test_a_command_is_reported_on_apart_from_its_own_output(self):
        result = self.pipetop("why", "--proc-only", "--", "echo", "mine")
        self.assertEqual(result.stdout, "mine\n")
        self.assertRegex(result.stderr, r"Cannot tell +echo \(pid \d+\): too few readings")

    def test_a_command_that_fails_is_the_answer(self):
        result = self.pipetop("why", "--proc-only", "--", "sh", "-c", "kill -TERM $$")
        self.assertRegex(result.stderr, r"Likely cause +sh \(pid \d+\) has ended: .*SIGTERM")

    def test_captures_and_traces_have_the_stages_and_pipes(self):
        shell, _ = self.jam()
        batch = self.watch(shell.pid, "--record-on", "hung", "--dir", "out")
        batch.until(lambda f: row(f["findings"], kind="hung"))
        batch.process.terminate()
        batch.process.wait(PATIENCE)
        capture, trace = sorted((self.dir / "out").glob("pipetop-*"))
        pipe = row(json.loads(capture.read_text())["buffers"], consumers=["sleep"])
        self.assertEqual(pipe["state"], "full")
        self.assertIn(pipe["name"], gzip.decompress(trace.read_bytes()).decode())


if __name__ == "__main__":
    main()
