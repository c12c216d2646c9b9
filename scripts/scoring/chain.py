"""The cause of each late cycle, in chains of four threads whose shapes and faults are drawn anew.

SEEDS names the chains, separated by spaces. A fault counts as right only if the last stage's own
event gives its kind and its thread; one that gets no event is wrong.
"""
import json
import os
import random
import re
import subprocess
from collections import Counter
from datetime import datetime

from .case import Case, Cause, Report
from .rig import Rig
from .threads import build

SECONDS = 14
DEEDS = {"sleep": "slept", "computing": "computed", "lock": "waited for a lock",
         "core": "waited for core"}


def watch(rig: Rig, seed: int) -> tuple[list[str], list[Report]]:
    """The chain's own account, and pipetop's frames."""
    chain = rig.start(f"STAGE_UID={rig.user or 0} exec ./chain {seed} {SECONDS}", as_root=True,
                      read=True)
    assert chain.stdout
    shape = chain.stdout.readline().decode()
    done = subprocess.run([rig.pipetop, "--batch", "--format", "json", "--proc-only", "-p",
                           str(chain.pid), "-n", str(SECONDS)], capture_output=True, check=True,
                          **rig.options())
    return ([shape.strip(), *chain.stdout.read().decode().splitlines()],
            [json.loads(line) for line in done.stdout.splitlines()])


def told(events: list[Report], start: float, length: float) -> str:
    """What the last stage says of the late cycle that overlaps the fault most."""
    def overlap(event: Report) -> float:
        began = datetime.fromisoformat(event["time"]).timestamp()
        delay = float(event["text"].split(" ms")[0].split()[-1]) / 1000
        return min(began + delay + 0.005, start + length) - max(began, start)
    nearest = max(events, key=overlap, default=None)
    return str(nearest["text"]) if nearest and overlap(nearest) > 0 else "nothing"


def score(rig: Rig, seed: int, tally: Counter[str]) -> None:
    (shape, *faults), frames = watch(rig, seed)
    events = [event for frame in frames for event in frame["events"]
              if event["subject"] == "render"]
    periods = [row["p50Ms"] for row in frames[-3]["latencies"] if row["name"].endswith(".period")]
    tally["stages"] += 4
    tally["periods"] += sum(abs(period - 10) <= 0.1 for period in periods)
    for start, length, kind, thread in map(str.split, faults):
        text = told(events, float(start), float(length))
        is_right = bool(re.search(f": {thread} {DEEDS[kind]}", text))
        tally["faults"] += 1
        tally["right"] += is_right
        if not is_right:
            print(f"  seed {seed} ({shape}): {kind} of {thread}, but {text}")


def run(rig: Rig) -> Report:
    seeds = [int(seed) for seed in os.environ.get("SEEDS", "").split()]
    seeds = seeds or random.sample(range(1000, 10 ** 6), 8)
    tally: Counter[str] = Counter()
    build(rig, "chain")
    for seed in seeds:
        score(rig, seed, tally)
    text = (f"{tally['right']} of {tally['faults']} causes right, and {tally['periods']} of "
            f"{tally['stages']} periods within 1%, with the seeds {seeds}")
    return {"verdict": "cause", "text": text,
            "findings": [{"subject": "render", "kind": "late", "text": text}],
            "passes": tally["periods"] == tally["stages"]
            and tally["right"] >= (0.85 if rig.user else 0.95) * tally["faults"]}


CASES = [Case("causes", run, Cause("render", also=lambda report: bool(report["passes"])),
              root_sets_up=True)]
