"""--batch on the real machine: formats, pipes, signals, logs and saves."""
import csv
import io
import json
import os
import resource
import shutil
import signal
import subprocess

from harness import PATIENCE, PIPETOP, Case, main, row, wait_for

QUICK = ("--proc-only", "-d", "0.1")
LISTS = "sources processes services stages buffers latencies findings events".split()


def lines_in(path):
    return path.read_bytes().count(b"\n") if path.exists() else 0


class Formats(Case):
    def test_a_frame_has_every_key_of_the_contract_and_rates_from_the_first(self):
        first, second = self.frames(*QUICK, "-n", 2)
        self.assertEqual((first["schemaVersion"], first["kind"]), (1, "pipetop-frame"))
        self.assertRegex(first["time"], r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+Z$")
        self.assertEqual(first["host"], os.uname().nodename)
        self.assertGreater(second["monotonic"], first["monotonic"])
        self.assertEqual([type(first[key]) for key in LISTS], [list] * len(LISTS))
        self.assertEqual([(s["type"], s["status"]) for s in first["sources"]],
                         [("proc", "available")])
        own = row(first["processes"], pid=os.getpid())
        self.assertGreaterEqual(own["cpuPercent"], 0)
        self.assertGreater(own["rssMiB"], 1)

    def test_without_a_terminal_it_prints_text(self):
        text = self.pipetop(*QUICK, "-n", 1).stdout
        self.assertRegex(text, r"PID +NAME +USER +S +CPU%")
        self.assertRegex(text, rf"(?m)^ *{os.getpid()} ")

    def test_sort_filter_and_busiest_narrow_the_rows(self):
        sizes = [p["rssMiB"] for p in self.frames(*QUICK, "-n1", "--sort", "rss")[0]["processes"]]
        self.assertEqual(sizes, sorted(sizes, reverse=True))
        shutil.copy(shutil.which("sleep"), self.dir / "needle-7f3")
        sleeper = self.start(self.dir / "needle-7f3", 100)
        found = self.frames(*QUICK, "-n1", "--filter", "NEEDLE-7f3")[0]["processes"]
        self.assertEqual([p["pid"] for p in found if p["name"] != "pipetop"], [sleeper.pid])
        frame, = self.frames(*QUICK, "-n1", "--busiest", 0, "-p", sleeper.pid)
        self.assertEqual([p["pid"] for p in frame["processes"]], [sleeper.pid])
        self.assertGreater(frame["omittedProcesses"], 0)

    def test_a_hostile_name_stays_text_in_every_format(self):
        name = '=a,"b"\x1b[2J|'
        shutil.copy(shutil.which("sleep"), self.dir / name)
        pid = self.start(self.dir / name, 100).pid
        self.assertEqual(row(self.frames(*QUICK, "-n1")[0]["processes"], pid=pid)["name"], name)
        for kind in "text", "csv", "prometheus":
            text = self.pipetop(*QUICK, "-n1", "-p", pid, "--format", kind).stdout
            self.assertNotIn("\x1b", text)
            self.assertIn("[2J", text)
        table = self.pipetop(*QUICK, "-n1", "--format", "csv", "--tables", "processes").stdout
        self.assertEqual(row(csv.DictReader(io.StringIO(table)), pid=str(pid))["name"],
                         "'" + name.replace("\x1b", "?"))

    def test_redact_leaves_command_lines_out(self):
        sleeper = self.start("sleep", "100.4242")
        self.batch(*QUICK).until(
            lambda f: row(f["processes"], pid=sleeper.pid, command="sleep 100.4242"))
        self.assertNotIn("100.4242", json.dumps(self.frames(*QUICK, "-n3", "--redact")))


class Logs(Case):
    def test_a_log_is_appended_to_with_one_header(self):
        for _ in range(2):
            self.pipetop(*QUICK, "-n1", "--tables", "system", "-o", "log.csv")
        rows = list(csv.DictReader(io.StringIO((self.dir / "log.csv").read_text())))
        self.assertEqual([r["table"] for r in rows], ["system", "system"])

    def test_a_torn_line_does_not_spoil_the_next(self):
        log = self.dir / "log.jsonl"
        log.write_text('{"schemaVersion":1,"ki')
        self.pipetop(*QUICK, "-n1", "-o", log)
        self.assertEqual(json.loads(log.read_text().splitlines()[1])["kind"], "pipetop-frame")

    def test_sighup_reopens_the_log(self):
        log = self.dir / "log.json"
        process = self.start(PIPETOP, *QUICK, "-o", log)
        wait_for(lambda: lines_in(log))
        log.rename(self.dir / "log.1")
        process.send_signal(signal.SIGHUP)
        wait_for(lambda: lines_in(log))
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(PATIENCE), 0)
        for line in (log.read_text() + (self.dir / "log.1").read_text()).splitlines():
            self.assertEqual(json.loads(line)["kind"], "pipetop-frame")

    def test_a_closed_pipe_ends_it_quietly_even_between_frames(self):
        for delay in 0.1, 3600:
            process = self.start(PIPETOP, "--proc-only", "-d", delay,
                                 stdout=subprocess.PIPE, stderr=subprocess.PIPE)
            process.stdout.close()
            self.assertEqual((process.wait(PATIENCE), process.stderr.read()), (0, b""))

    def test_sigterm_ends_it_while_nobody_reads(self):
        process = self.start(PIPETOP, *QUICK, "--format", "json", stdout=subprocess.PIPE,
                             pipesize=4096)
        os.read(process.stdout.fileno(), 1)
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), 0)

    def test_a_full_disk_is_an_error_and_leaves_whole_lines(self):
        result = self.pipetop(*QUICK, "-o", "/dev/full", status=1)
        self.assertEqual(result.stderr,
                         "pipetop: cannot write /dev/full: No space left on device\n")
        self.pipetop(*QUICK, "--busiest", 0, "-o", "log.json", status=1,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
        self.assertEqual((self.dir / "log.json").read_bytes(), b"")


class Saves(Case):
    def save(self, batch):
        batch.frame()
        batch.process.send_signal(signal.SIGUSR1)
        return batch.process.stderr.readline().decode()

    def test_sigusr1_saves_captures_under_names_of_their_own(self):
        batch = self.batch(*QUICK, "--dir", self.dir / "new")
        messages = [self.save(batch) for _ in range(3)]
        saved = sorted((self.dir / "new").iterdir())
        self.assertEqual(sorted(messages), sorted(f"pipetop: saved {p}\n" for p in saved))
        self.assertRegex(saved[-1].name, r"^pipetop-\d{8}-\d{6}(-\d)?\.json$")
        capture = json.loads(saved[0].read_text())
        self.assertEqual(capture["kind"], "runtime-performance-capture")
        self.assertIn(batch.process.pid, [i["pid"] for i in capture["processes"]["instances"]])

    def test_a_save_that_runs_out_of_room_leaves_nothing_and_monitoring_goes_on(self):
        batch = self.batch(
            *QUICK, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
        self.assertRegex(self.save(batch), r"cannot write \S+\.json: File too large")
        self.assertEqual(list(self.dir.iterdir()), [])
        batch.frame()

    def test_a_folder_that_cannot_be_written_is_named(self):
        self.assertRegex(self.save(self.batch(*QUICK, "--dir", "/proc/sys")),
                         r"^pipetop: cannot write /proc/sys/pipetop-\S+: ")


class Usage(Case):
    def test_each_mistake_is_named(self):
        for arguments, message in [
            (["--nope"], "there is no option --nope"),
            (["-x"], "there is no option -x"),
            (["top\x1b"], "there is no command 'top?'"),
            (["-d", "0"], "bad --delay: 0 is not between 0.1 and 86400"),
            (["-d", "1,5"], "'1,5' is not a number"),
            (["--rate=51"], "51 is not between 1 and 50"),
            (["--window", "nan"], "'nan' is not a number"),
            (["-n", "1.5"], "'1.5' is not a whole number"),
            (["-n"], "COUNT is missing"),
            (["-p", "1,0"], "'0' is not a process id"),
            (["-p", ",".join(map(str, range(1, 66)))], "at most 64 processes"),
            (["--format", "markdown"], "does not write markdown"),
            (["--sort", "colour"], "there is no column 'colour'"),
            (["--tables", "proc"], "there is no table 'proc'"),
            (["--expect", "modelV2"], "such as modelV2=20"),
            (["--record-on", "slow,tardy"], "'tardy' is no kind of finding or event"),
            (["--proc-only", "--bus", "x"], "--proc-only rules out"),
            (["--url=127.0.0.1:1"] * 257, "over the limit of 256"),
            (["--url", "ftp://127.0.0.1"], "bad --url: "),
            (["--metrics", "127.0.0.1:1/kill"], "refused"),
            (["capture"], "capture needs --output FILE"),
            (["compare", "a"], "it is pipetop compare BEFORE AFTER"),
            (["stats", "--pid", "1"], "stats does not take --pid"),
        ]:
            with self.subTest(arguments[:2]):
                result = self.pipetop(*arguments, status=2)
                self.assertIn(message, result.stderr)
                self.assertEqual((result.stdout, result.stderr.count("\n")), ("", 1))

    def test_help_fits_a_small_terminal(self):
        self.assertRegex(self.pipetop("-V").stdout, r"^pipetop \d+\.\d+\.\d+\n$")
        for command in [], ["capture"], ["compare"], ["check"], ["stats"], ["view"], ["why"]:
            text = self.pipetop(*command, "--help").stdout
            self.assertTrue(text.startswith(" ".join(["usage: pipetop", *command])))
            self.assertLessEqual(max(map(len, text.splitlines())), 80)


if __name__ == "__main__":
    main()
