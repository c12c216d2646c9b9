"""--record-on, with real faults."""
import gzip
import json

from harness import PATIENCE, Case, main, row, wait_for


class FlightRecorder(Case):
    def watch(self, count, *options):
        sleepers = [self.start("sleep", 1000) for _ in range(count)]
        batch = self.batch("--proc-only", "-d", 0.1, "--busiest", 0, "--dir", "out",
                           "-p", ",".join(str(sleeper.pid) for sleeper in sleepers), *options)
        batch.frame()
        return batch, sleepers

    def fault(self, batch, sleeper):
        sleeper.kill()
        sleeper.wait()
        batch.until(lambda f: row(f["findings"], kind="process-down", pid=sleeper.pid))

    def stop(self, batch):
        batch.process.terminate()
        self.assertEqual(batch.process.wait(PATIENCE), 0)
        return self.saved()

    def saved(self):
        return sorted((self.dir / "out").glob("pipetop-*"))

    def test_it_saves_from_before_a_finding_until_after_it(self):
        batch, (sleeper,) = self.watch(1, "--record-on", "slow,process-down")
        self.fault(batch, sleeper)
        wait_for(lambda: (self.dir / "out" / ".pipetop-recorded").exists())
        capture, trace = self.stop(batch)
        self.assertRegex(capture.name, r"^pipetop-\d{8}-\d{6}-process-down\.json$")
        content = json.loads(capture.read_text())
        self.assertEqual([f["kind"] for f in content["findings"] if f["pid"] == sleeper.pid],
                         ["process-down"])
        self.assertGreater(content["processes"]["instances"][0]["rssMiB"]["sampleCount"], 0)
        self.assertGreater(content["capture"]["actualDurationSeconds"], 3)
        self.assertIn("process-down", json.dumps(json.loads(gzip.decompress(trace.read_bytes()))))

    def test_other_kinds_are_let_be(self):
        batch, (sleeper,) = self.watch(1, "--record-on", "bottleneck,frame-skip")
        self.fault(batch, sleeper)
        self.assertEqual(self.stop(batch), [])

    def test_the_cap_holds_across_runs_and_spares_other_files(self):
        (self.dir / "out").mkdir()
        other = self.dir / "out" / "pipetop-20200101-000000.json"
        other.write_text("mine")
        for _ in range(2):
            batch, (sleeper,) = self.watch(1, "--record-on", "any", "--record-limit", 0.001)
            self.fault(batch, sleeper)
            mine, capture, trace = self.stop(batch)
            self.assertEqual(mine, other)
            capture = next(path for path in (capture, trace) if path.suffix == ".json")
            self.assertEqual(json.loads(capture.read_text())["processes"]["instances"][0]["pid"],
                             sleeper.pid)

    def test_a_folder_that_cannot_be_written_is_refused_at_the_start(self):
        result = self.pipetop("--proc-only", "--record-on", "any", "--dir", "/proc/sys", status=1)
        self.assertIn("cannot record to /proc/sys", result.stderr)


if __name__ == "__main__":
    main()
