"""Recordings of real kotekan servers, served again in real time over links of several delays."""
import json
import lzma
import re
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from .case import HOLDS_UP, Blind, Case, Cause, Report, of_file
from .rig import DATA, SHARED, Rig

LIVE, POLLED = DATA / "kotekan-live", DATA / "kotekan"
Answer = Cause | Blind | None


def length_of(recording: Path) -> float:
    """In seconds, from when every path has had an answer to when one gets none."""
    with lzma.open(recording, "rt") as lines:
        replies = [json.loads(line) for line in lines]
    firsts = {reply["path"]: reply["unixMs"] for reply in reversed(replies) if reply["path"]}
    last = next(reply["unixMs"] for reply in replies if not reply.get("status"))
    return float(last - max(firsts.values())) / 1000


def watch(rig: Rig, recording: Path, delay_ms: int, beyond: float, *options: str) -> Report:
    """The replay ends as a crash would, so `beyond` is negative unless that is the fault."""
    seconds = length_of(recording) + beyond
    server = rig.start(f"exec python3 -B {SHARED}/tools/kotekan-replay {recording} {delay_ms}",
                       as_root=True, read=True)
    assert server.stdout
    return rig.why("--url", server.stdout.readline().decode().strip(), "--duration", seconds,
                   *options)


def live(name: str, answer: Answer, beyond: float = -1,
         delays: tuple[int, ...] = (0, 100)) -> list[Case]:
    def over(delay: int) -> Case:
        return Case(name + f"-{delay}ms" * (delay > 0),
                    lambda rig: watch(rig, LIVE / f"{name}.jsonl.xz", delay, beyond), answer)
    return [over(delay) for delay in delays]


def polled(name: str, answer: Answer, *options: str, delay: int = 0) -> Case:
    """A scenario that was polled once a second, with its last poll held for one more."""
    def run(rig: Rig) -> Report:
        replies: list[dict[str, Any]] = [
            {"unixMs": entry["unix_ms"], "path": path, "status": entry["status"],
             "type": entry["content_type"], "body": (poll / entry["file"]).read_text()}
            for poll in sorted((POLLED / name).glob("[0-9][0-9]"))
            for path, entry in json.loads((poll / "_http.json").read_text()).items()
            if path != "/trackers"]
        replies.append({"unixMs": replies[-1]["unixMs"] + 1500, "path": None})
        with lzma.open(rig.dir / "replies.xz", "wt", preset=0) as lines:
            lines.writelines(json.dumps(reply) + "\n" for reply in replies)
        return watch(rig, rig.dir / "replies.xz", delay, -0.5, *options)
    return Case(name + f"-{delay}ms" * (delay > 0), run, answer)


def dump(name: str, folder: Path, pattern: str, answer: Answer) -> Case:
    return of_file(name, next(folder.glob(pattern), folder / pattern), answer)


def alone_since(seconds: float, tolerance: float = 1) -> Callable[[Report], bool]:
    """There is one finding, and it began that long after the watching did."""
    def check(report: Report) -> bool:
        began = datetime.fromisoformat(report["findings"][0]["since"])
        offset = (began - datetime.fromisoformat(report["from"])).total_seconds()
        return len(subjects(report)) == 1 and abs(offset - seconds) <= tolerance
    return check


def subjects(report: Report) -> list[str]:
    return [finding["subject"] for finding in report["findings"] if not finding["background"]]


def are_the_two_senders(report: Report) -> bool:
    return [bool(re.match("/buffer_send/", name)) for name in subjects(report)] == [True, True]


ALL_DELAYS = (0, 40, 100, 250, 500)
CASES = [
    *live("crash", Cause(".*", "source-lost", "", alone_since(5)), beyond=3),
    *live("join_dead_input",
          Cause("/node_b", "starved", "/merge waits for b_buf.*holds up /node_a"),
          delays=ALL_DELAYS),
    *live("input_stops", Cause("/gen", "starved", "has stopped", alone_since(7))),
    dump("input_stops.dump", LIVE, "input_stops.dump.json", Cause("/gen", "starved", "stopped")),
    *live("deep_hung", Cause("/write", "hung", r"grows by (10|9\.\d) frames.*the watchdog fires in",
                             alone_since(5))),
    *live("deep_hung", Cause("/write", "hung"), delays=(250, 500)),
    *live("hung_before_attach", Cause("/write", "hung", "", alone_since(-24.7, 2)),
          delays=ALL_DELAYS),
    *live("late_frames", Cause("/writer", "dropping", "too late")),
    *live("delay_line", None),
    *live("chime_receiver", Cause("/buffer_send/.*", "dropping", "bufferSend.*is down or slow",
                                  are_the_two_senders)),
    polled("a_healthy", None),
    *[polled("b_slow_consumer", Cause("/science/beamform", "bottleneck"), delay=delay)
      for delay in ALL_DELAYS],
    polled("c_starved", Cause("/gen", "starved"), "--expect", "/gen=47"),
    polled("e1_never_started", Blind("not running")),
    polled("e2_stop_restart", Cause(".*", "source-lost", "not running")),
    polled("f_crash_dump", Cause("/science/beamform", HOLDS_UP)),
    dump("f_crash_dump.dump", POLLED, "f_crash_dump/dump/*", Cause("/science/beamform", HOLDS_UP)),
    *[polled("g_big", Cause("/node/gpu_2/link_1/calibrate", "bottleneck"), delay=delay)
      for delay in (0, 100, 500)],
    polled("h_valve_threads", Cause("/disk", "bottleneck")),
    polled("i_chord_ring", Cause("/to_ring", "bottleneck", "behind the ring")),
]
