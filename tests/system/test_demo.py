"""The demo pipeline: that it is real, that its faults bite, and that it leaves nothing behind."""
import json
import os
import signal
import struct
import subprocess
import sys
import unittest
import urllib.request
from pathlib import Path

from harness import DEMO, PATIENCE, Case, main, wait_for

HEADER_BYTES = 384
BODY = 40  # a message's segment table, root pointer and event come first


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] == "Z"
    except OSError:
        return True


def field(message, offset, kind="Q"):
    return struct.unpack_from("<" + kind, message, BODY + offset)[0]


def stamp(message):
    return struct.unpack_from("<Q", message, 16)[0]


@unittest.skipUnless(os.path.exists(DEMO), "the demo needs libmicrohttpd")
class Demo(Case):
    def launch(self, *options):
        self.demo = self.start(DEMO, *options, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        found = json.loads(self.demo.stdout.readline())
        self.folder, self.url, self.pids = Path(found["folder"]), found["url"], found["pids"]

    def header(self, name):
        return struct.unpack_from("<48Q", (self.folder / f"msgq_{name}").read_bytes())

    def messages(self, name):
        """Those of the ring's present lap."""
        data = (self.folder / f"msgq_{name}").read_bytes()
        end = HEADER_BYTES + struct.unpack_from("<I", data, 8)[0]
        found, at = [], HEADER_BYTES
        while at < end:
            length = struct.unpack_from("<q", data, at)[0]
            found.append(data[at + 8:at + 8 + length])
            at += 8 + length
        return found

    def get(self, path):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(self.url + path, timeout=PATIENCE) as reply:
            return json.load(reply)

    def assert_nothing_is_left(self):
        wait_for(lambda: all(map(is_gone, self.pids.values())), "the processes to end")
        self.assertFalse(self.folder.exists())

    def test_messages_are_linked_from_camera_to_controls(self):
        self.launch("--steady", "--no-server")
        self.assertIsNone(self.url)
        control = wait_for(lambda: [m for m in self.messages("controlsState") if field(m, 104)])[0]
        plan, = [m for m in self.messages("longitudinalPlan") if stamp(m) == field(control, 104)]
        model, = [m for m in self.messages("modelV2") if stamp(m) == field(plan, 24)]
        camera, = [m for m in self.messages("roadCameraState")
                   if field(m, 0, "I") == field(model, 0, "I")]
        times = [field(camera, 32), field(model, 16), stamp(model), stamp(plan), stamp(control)]
        self.assertEqual(times, sorted(times))

        header = self.header("modelV2")
        self.assertEqual(header[2] & 0xffffffff, self.pids["modeld"])
        self.assertEqual([reader & 0xffffffff for reader in header[33:33 + header[0]]],
                         [self.pids["plannerd"], self.pids["controlsd"]])
        self.demo.stdin.close()
        self.assertEqual(self.demo.wait(PATIENCE), 0)
        self.assert_nothing_is_left()

    def test_the_server_describes_real_threads(self):
        self.launch("--steady")
        self.assertEqual(self.get("/status"), {"running": True})
        spectra = self.get("/buffers")["spectra_buf"]
        self.assertEqual(list(spectra["consumers"]), ["/science/beamform", "/science/flag_rfi"])
        self.assertEqual(sum(spectra["frames"]), spectra["num_full_frame"])
        self.assertGreaterEqual(self.get("/trackers")["/science/beamform"]["frame_time"]["min"], 1)
        tid, = self.get("/cpu_ult")["/science/beamform"]
        comm = Path(f"/proc/{self.pids['kotekan']}/task/{tid}/comm")
        self.assertEqual(comm.read_text(), "cience/beamform\n")

    def test_the_manager_restarts_a_dead_daemon_and_its_readers_return(self):
        self.launch("--steady", "--no-server")
        os.kill(self.pids["modeld"], signal.SIGKILL)
        wait_for(lambda: self.header("modelV2")[2] & 0xffffffff != self.pids["modeld"])
        plans = len(self.messages("longitudinalPlan"))
        wait_for(lambda: len(self.messages("longitudinalPlan")) > plans)

    def test_the_slow_fault_drops_frames(self):
        self.plant("slow")
        wait_for(lambda: any(field(m, 12, "f") > 0.07 and field(m, 8, "f") > 0
                             for m in self.messages("modelV2")))

    def plant(self, fault):
        self.launch("--steady", "--no-server", "--fault", fault)
        os.kill(self.pids["modeld"], signal.SIGUSR1)
        return Path(f"/proc/{self.pids['modeld']}")

    def test_the_fsync_fault_stretches_the_model_and_leaves_no_file(self):
        self.plant("fsync")
        wait_for(lambda: any(field(m, 12, "f") > 0.07 for m in self.messages("modelV2")))
        self.assertEqual(list(self.dir.iterdir()), [])

    def test_the_leak_fault_grows_the_model(self):
        statm = self.plant("leak") / "statm"

        def resident():
            return int(statm.read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
        start = resident()
        wait_for(lambda: resident() > start + (2 << 20))

    def test_the_udp_fault_overflows_the_models_socket(self):
        held = {os.readlink(fd) for fd in (self.plant("udp") / "fd").iterdir()}
        wait_for(lambda: any(f"socket:[{row[9]}]" in held and row[-1] != "0" for row in
                             map(str.split, Path("/proc/net/udp").read_text().splitlines())))

    def test_nothing_outlives_a_kill_even_while_frozen(self):
        self.launch()
        for pid in self.pids.values():
            os.kill(pid, signal.SIGSTOP)
        self.demo.kill()
        self.assert_nothing_is_left()

    def test_a_command_gets_the_sources_and_gives_the_exit_status(self):
        script = "import sys; print(*sys.argv[1:]); sys.exit(7)"
        result = subprocess.run([DEMO, "--", sys.executable, "-c", script], capture_output=True,
                                text=True, timeout=PATIENCE, check=False)
        self.assertEqual(result.returncode, 7, result.stderr)
        self.assertRegex(result.stdout, r"^--bus \S+ --url http://127\.0\.0\.1:\d+\n$")
        self.assertFalse(os.path.exists(result.stdout.split()[1]))

    def test_bad_options_are_refused(self):
        for options in (["--fault", "fire"], ["--work-ms", "-1"], ["--loud"]):
            result = subprocess.run([DEMO, *options], capture_output=True, check=False)
            self.assertEqual(result.returncode, 2, options)


if __name__ == "__main__":
    main()
