"""Every key that release 1.0.0 printed for the shared recordings is still there, with its value.

Keys and rows may be added, and what was unknown may become known. To save the output again, as
after a change to RUNS: test_released.py --save PATH-OF-PIPETOP-1.0.0
"""
import json
import lzma
import math
import os
import subprocess
import sys

from harness import FIXTURES, PIPETOP, Case, main, shared

SAVED = FIXTURES / "released" / "outputs.json.xz"
STREAMS, CAPTURES = "openpilot/streams/", "openpilot/captures/"
CRASH = "kotekan/f_crash_dump/dump/node01_crash_stats_2026-12-25_2:44:38.json"
RUNS = {
    "healthy": ["view", STREAMS + "healthy.rlog.zst"],
    "degraded": ["view", STREAMS + "degraded.rlog.zst"],
    "legacy": ["view", STREAMS + "legacy.rlog.zst"],
    "proclog": ["view", STREAMS + "proclog.rlog"],
    "crash": ["view", CRASH],
    "before": ["view", CAPTURES + "before.json"],
    "after": ["view", CAPTURES + "after.json"],
    "captures": ["compare", CAPTURES + "before.json", CAPTURES + "after.json"],
    "streams": ["compare", STREAMS + "healthy.rlog.zst", STREAMS + "degraded.rlog.zst"],
    "crashes": ["compare", CRASH, CRASH],
}
PLANTED = {
    "degraded": {("dropping", "modelV2"), ("silent", "deviceState"), ("thermal", "deviceState"),
                 ("invalid", "controlsState"), ("process-down", "ui"), ("restarted", "ui")},
    "crash": {("bottleneck", "/science/beamform")},
}

# Judgements and prose, as (the list or object, its key): the key stays, but its value may improve.
JUDGED = {("sources", "worstFinding"), ("sources", "detail"), ("services", "status"),
          ("stages", "state"), ("events", "text"), ("", "interpretation")}
IDENTITY = ("name", "source", "pid", "tid", "id", "metric", "field", "kind", "subject", "time")


def run(program, name):
    """The frames of a view, or a list of the one comparison."""
    is_view = RUNS[name][0] == "view"
    text = subprocess.check_output([program, *RUNS[name], *["--batch"] * is_view, "--format=json"],
                                   cwd=shared("openpilot").parent, text=True,
                                   env={**os.environ, "TZ": "UTC"})
    return [json.loads(part) for part in (text.splitlines() if is_view else [text])]


def is_corrected(row):
    """Counts of findings, and a stage's CPU, which release 1.0.0 took from the last reading."""
    return row.get("metric", "").startswith(("findings.", "stage."))


def row_differences(old, new, path, within):
    """Rows are paired by what identifies them, and rows that are alike by their order."""
    unpaired = list(new)
    for row in old:
        identity = {key: row[key] for key in IDENTITY if row.get(key) is not None}
        place = f"{path}{list(identity.values())}"
        twin = next((other for other in unpaired if identity.items() <= other.items()), None)
        if twin is None:
            yield f"{place} is gone"
        else:
            unpaired.remove(twin)
            held = dict.fromkeys(row) if is_corrected(row) else row
            yield from differences(held, twin, place, within)


def differences(old, new, path="", within=""):
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key not in new:
                yield f"{path}.{key} is gone"
            elif key != "findings" and (within, key) not in JUDGED:
                yield from differences(value, new[key], f"{path}.{key}", key)
    elif isinstance(old, list) and isinstance(new, list) and all(isinstance(r, dict) for r in old):
        yield from row_differences(old, new, path, within)
    elif type(old) in (int, float) and type(new) in (int, float):
        if not math.isclose(old, new, rel_tol=1e-9, abs_tol=1e-6):
            yield f"{path} was {old}, is {new}"
    elif old is not None and (type(old), old) != (type(new), new):
        yield f"{path} was {old!r}, is {new!r}"


def findings_of(frames):
    return [finding for frame in frames for finding in frame["findings"]]


class Released(Case):
    def test_the_shared_recordings_give_what_they_gave(self):
        for name, old in json.loads(lzma.decompress(SAVED.read_bytes())).items():
            with self.subTest(" ".join(RUNS[name])):
                shared(RUNS[name][1])
                new = run(PIPETOP, name)
                self.assertEqual(len(new), len(old), "the number of frames")
                changes = [change for i, pair in enumerate(zip(old, new))
                           for change in differences(*pair, f"[{i}]")]
                self.assertFalse(len(changes), "\n".join(["", *changes[:40]]))
                if name in PLANTED:
                    self.check_findings(findings_of(old), findings_of(new), PLANTED[name])

    def check_findings(self, old, new, planted):
        self.assertLessEqual(planted, {(finding["kind"], finding["subject"]) for finding in new})
        for finding in new:
            self.assertLessEqual(old[0].keys(), finding.keys())

    def test_a_loss_or_a_change_is_noticed_and_an_addition_is_not(self):
        old = {"n": 1, "gone": None, "stages": [{"name": "a", "x": 1.5, "state": "hung"},
                                                {"name": "b"}]}
        new = {"n": None, "new": 2, "stages": [{"name": "c"}, {"name": "a", "x": 2, "state": None}]}
        self.assertEqual(list(differences(old, new)),
                         [".n was 1, is None", ".gone is gone", ".stages['a'].x was 1.5, is 2",
                          ".stages['b'] is gone"])


if __name__ == "__main__":
    if sys.argv[1:2] == ["--save"]:
        outputs = {name: run(os.path.abspath(sys.argv[2]), name) for name in RUNS}
        SAVED.write_bytes(lzma.compress(json.dumps(outputs, separators=",:").encode()))
    else:
        main()
