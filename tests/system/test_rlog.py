"""Recorded logs through `pipetop view`."""
import bz2
import json
import random
import struct

import msgq
from harness import Case, main, row, shared

HOPS = {"hop.readout": "sof->eof", "hop.frame-model": "eof->model", "hop.model-plan": "model->plan",
        "hop.plan-control": "plan->control", "hop.control-sendcan": "control->sendcan",
        "hop.total": "sof->sendcan"}
SECOND = 10 ** 9


def found(frames, rows="findings"):
    return {(each["kind"], each["subject"]) for frame in frames for each in frame[rows]}


class Rlog(Case):
    def view(self, *paths):
        return self.frames("view", *paths, "--window", 20)

    def save(self, name, messages):
        (self.dir / name).write_bytes(b"".join(messages))
        return name

    def check_latency(self, frame, name, truth):
        latency = row(frame["latencies"], name=name)
        self.assertEqual(latency["count"], truth["count"], name)
        for figure in ("p50", "p90", "p95", "p99", "max"):
            self.assertAlmostEqual(latency[f"{figure}Ms"], truth[figure], delta=0.001, msg=name)

    def check_truth(self, stream, *paths):
        truth = json.loads(shared(f"openpilot/streams/{stream}.truth.json").read_text())
        frames = self.view(*paths or [shared(f"openpilot/streams/{stream}.rlog.zst")])
        self.assertEqual(
            {s["name"]: (s["messages"], s["invalidMessages"]) for s in frames[-1]["services"]},
            {name: (s["count"], s["invalid"]) for name, s in truth["services"].items()})
        for name, service in truth["services"].items():
            self.check_latency(frames[-1], f"{name}.interval", service["intervalMs"])
        for name, hop in HOPS.items():
            self.check_latency(frames[-1], name, truth["hopsMs"][hop])
        return frames

    def check_healthy(self, frames):
        self.assertEqual(found(frames) | found(frames, "events"), set())
        self.assertEqual({s["status"] for frame in frames for s in frame["services"]}, {"ok"})

    def test_healthy_streams_give_their_truth_and_no_finding(self):
        self.check_healthy(self.check_truth("healthy"))
        self.check_healthy(self.check_truth("legacy"))

    def test_the_degraded_stream_gives_each_planted_fault_and_no_other(self):
        frames = self.check_truth("degraded")
        self.assertEqual(found(frames), {
            ("silent", "deviceState"), ("invalid", "controlsState"), ("process-down", "ui"),
            ("restarted", "ui"), ("dropping", "modelV2"), ("slow", "modelV2"),
            ("thermal", "deviceState"), ("alert", "commIssue")})
        self.assertEqual(found(frames, "events"), {
            ("frame-skip", "modelV2"), ("invalid-message", "controlsState"), ("gap", "deviceState"),
            ("alert", "selfdriveState")})
        self.assertEqual([hop["lost"] for hop in frames[-1]["hops"]], [0, 3, 0, 0, 0])
        self.assertEqual(row(frames[-1]["services"], name="modelV2")["publisher"], "modeld")

    def test_a_log_in_any_order_reads_the_same(self):
        messages = msgq.stream("healthy")
        random.Random(1).shuffle(messages)
        self.check_healthy(self.check_truth("healthy", self.save("shuffled", messages)))

    def test_segments_are_joined_by_time_and_the_wall_clock_is_the_logs(self):
        messages = msgq.stream("legacy")
        wall = struct.pack("<QQ", 0, 1_700_000_000 * SECOND)
        init_data = msgq.event(0, msgq.stamp_of(messages[0]) - 600 * SECOND, wall)
        self.save("b", [init_data] + messages[:600])
        self.save("c", [init_data] + messages[600:1200])
        (self.dir / "a").write_bytes(bz2.compress(b"".join([init_data] + messages[1200:])))
        frames = self.check_truth("legacy", "a", "c", "b")
        self.check_healthy(frames)
        self.assertEqual(frames[0]["time"], "2023-11-14T22:23:21.000Z")

    def test_nothing_is_late_in_a_missing_segment(self):
        messages = msgq.stream("healthy")
        frames = self.view(self.save("0", messages[:2000]), self.save("2", messages[5000:]))
        self.assertEqual(found(frames) | found(frames, "events"), set())
        self.assertEqual({hop["lost"] for hop in frames[-1]["hops"]}, {0})

    def test_a_thinned_log_raises_no_alarm_whatever_its_name(self):
        messages = msgq.stream("healthy")
        kept = [message for tag in {msgq.tag_of(m) for m in messages}
                for message in [m for m in messages if msgq.tag_of(m) == tag][::10]]
        frames = self.view(self.save("drive", sorted(kept, key=msgq.stamp_of)))
        self.assertEqual(found(frames) | found(frames, "events"), set())
        self.assertIn("thinned", frames[0]["sources"][0]["detail"])

    def test_a_stray_stamp_does_not_stretch_the_log(self):
        messages = [msgq.event(17, 100 * SECOND + i * SECOND // 10) for i in range(21)]
        messages[0:0] = [msgq.event(17, stamp) for stamp in (1, 0, 1 << 53, (1 << 64) - 1)]
        frames = self.view(self.save("strays", messages))
        self.assertEqual([frame["monotonic"] for frame in frames], [101, 102])
        self.assertEqual(frames[-1]["services"][0]["messages"], 25)

    def test_a_cut_or_damaged_log_is_read_as_far_as_it_goes_and_says_so(self):
        messages = msgq.stream("legacy")[:100]
        for tail, reason in ((messages[0][:-9], "cut short"), (b"\xff" * 99, "damaged from byte")):
            frame = self.view(self.save("rlog", messages + [tail]))[-1]
            self.assertEqual(sum(service["messages"] for service in frame["services"]), 100)
            self.assertIn(reason, frame["sources"][0]["detail"])

    def test_damage_straight_after_good_content_is_not_taken_for_a_cut(self):
        packed = bz2.compress(b"".join(msgq.stream("legacy")[:100]))
        frame = self.view(self.save("rlog.bz2", [packed[:-10], b"\0"]))[-1]  # for the end mark
        self.assertEqual(sum(service["messages"] for service in frame["services"]), 100)
        self.assertIn("the bzip2 data is damaged", frame["sources"][0]["detail"])

    def test_two_logs_of_the_same_time_are_refused(self):
        path = shared("openpilot/streams/legacy.rlog.zst")
        result = self.pipetop("view", path, path, "-b", status=1)
        self.assertIn("cover the same time", result.stderr)

    def test_the_process_list_and_the_kernel_line_come_from_the_log(self):
        frames = self.view(shared("openpilot/streams/proclog.rlog"))
        self.assertEqual(
            {p["name"]: (p["cpuPercent"], p["rssMiB"], p["core"], p["state"])
             for p in frames[-1]["processes"]},
            {"modeld": (62.5, 402, 7, "R"), "loggerd": (37.5, 50, 7, "D")})
        self.assertIn(("placement", "loggerd"), found(frames))
        self.assertEqual([(e["subject"], e["text"]) for frame in frames for e in frame["events"]],
                         [("kernel", "i2c 1: transfer timed out")])
        self.assertGreater(frames[-1]["system"]["cpuPercent"], 0)

    def test_credentials_in_a_logged_command_line_are_starred(self):
        log = shared("openpilot/streams/proclog.rlog").read_bytes()
        self.save("rlog", [log.replace(b"selfdrive.modeld.modeld", b"curl http://me:secret@h")])
        self.assertTrue(row(self.view("rlog")[-1]["processes"], command="curl http://*********@h"))


if __name__ == "__main__":
    main()
