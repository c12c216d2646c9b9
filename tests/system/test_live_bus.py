"""The real program on queue files that are being written."""
import json
import os
import time
from collections import Counter
from pathlib import Path

import msgq
from harness import Case, main, row, shared


def counts(frame):
    return {service["name"]: service["messages"] for service in frame["services"]}


class LiveBus(Case):
    def watch(self, *args):
        batch = self.batch("--bus", self.dir, "-d", 0.2, *args)
        batch.frame()
        return batch

    def test_a_stream_at_680_messages_a_second_is_counted_exactly(self):
        truth = json.loads(shared("openpilot/streams/healthy.truth.json").read_text())
        names = {service["tag"]: name for name, service in truth["services"].items()}
        queues = {tag: msgq.Queue(self.dir / f"msgq_{name}", ring=10 << 20 if tag == 73 else 256000)
                  for tag, name in names.items()}
        messages = msgq.stream("healthy")[:2040]
        batch = self.watch()

        shift = time.monotonic_ns() - msgq.stamp_of(messages[0])
        for message in messages:
            time.sleep(max(0, msgq.stamp_of(message) + shift - time.monotonic_ns()) / 1e9)
            queues[msgq.tag_of(message)].send(message)
        sent = Counter(names[msgq.tag_of(message)] for message in messages)
        frame = batch.until(lambda frame: sum(counts(frame).values()) >= len(messages))

        self.assertEqual(counts(frame), sent)
        self.assertEqual({service["overruns"] for service in frame["services"]}, {0})
        self.assertEqual(row(frame["services"], name="modelV2")["publisherPid"], os.getpid())
        self.assertEqual({hop["lost"] for hop in frame["hops"]}, {0})
        self.assertAlmostEqual(row(frame["latencies"], name="hop.readout")["p50Ms"], 14.7)

    def test_queue_files_are_never_written(self):
        path = self.dir / "msgq_carState"
        queue = msgq.Queue(path)
        queue.send(msgq.event(21, time.monotonic_ns()))
        before = path.read_bytes(), path.stat().st_mtime_ns, path.stat().st_blocks
        batch = self.watch()

        process = Path(f"/proc/{batch.process.pid}")
        modes = [line.split()[1] for line in (process / "maps").read_text().splitlines()
                 if line.endswith(str(path))]
        self.assertEqual(modes, ["r--s"])
        batch.frame()
        after = path.read_bytes(), path.stat().st_mtime_ns, path.stat().st_blocks
        self.assertEqual(after, before)

    def test_truncating_a_queue_to_nothing_again_and_again_is_survived(self):
        path = self.dir / "msgq_carState"
        batch = self.watch("--rate", 50)
        for sent in range(1, 4):
            msgq.Queue(path).send(msgq.event(21, time.monotonic_ns()))
            batch.until(lambda frame: counts(frame) == {"carState": sent})
            os.truncate(path, 0)
            batch.until(lambda frame: row(frame["sources"], type="bus")["status"] != "available")

    def test_a_missing_folder_is_a_status_with_its_reason(self):
        frame, = self.frames("--bus", self.dir / "absent", "-n", 1, "-d", 0.1)
        bus = row(frame["sources"], type="bus")
        self.assertEqual(bus["status"], "unavailable")
        self.assertIn("absent: No such file", bus["detail"])


if __name__ == "__main__":
    main()
