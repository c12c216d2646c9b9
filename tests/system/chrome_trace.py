"""The rules that every trace which pipetop writes must keep, and Perfetto's own verdict."""
import gzip
import json
import os
import subprocess
import unittest
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

from harness import shared

IMPORT_ERRORS = "select name, value from stats where value != 0 and severity != 'info'"


def _refuse(word):
    raise AssertionError(f"{word} is not JSON")


def load(path):
    """The events of a complete trace, with exact times."""
    data = Path(path).read_bytes()
    assert (data[:2] == b"\x1f\x8b") == str(path).endswith(".gz")
    text = (gzip.decompress(data) if str(path).endswith(".gz") else data).decode()
    if text == '{"traceEvents":[]}\n':
        return []
    assert text.startswith('[{"'), text[:20]
    return json.loads(text, parse_float=Decimal, parse_constant=_refuse)


def _check_fields(event):
    assert event["name"] and event["ts"] >= 0 and event.get("dur", 0) >= 0, event
    for key in "pid", "tid":
        assert isinstance(event[key], int) and 0 < event[key] < 2**31, event
    if event["ph"] == "C":
        assert event["args"], event
        assert all(type(value) in (int, Decimal) for value in event["args"].values()), event
    if event["ph"] == "M" and event["name"].endswith("_name"):
        assert event["args"]["name"], event


def _check_nesting(spans):
    """Sorted by start alone, as Perfetto does, so a parent must be written first."""
    ends = []
    for start, end in sorted(spans, key=lambda span: span[0]):
        while ends and ends[-1] <= start:
            ends.pop()
        assert not ends or end <= ends[-1], f"{start} to {end} overlaps a span to {ends[-1]}"
        ends.append(end)


def check(path):
    """Asserts the rules, and returns the events."""
    events = load(path)
    spans, begun, flows = defaultdict(list), {}, set()
    named = {(e["name"], e["pid"], e["name"] == "thread_name" and e["tid"])
             for e in events if e["ph"] == "M"}
    for event in events:
        _check_fields(event)
        place = event["pid"], event["tid"]
        assert event["ph"] in "XbeiCMstf", event
        assert ("process_name", event["pid"], False) in named, event
        if event["ph"] in "Xbe":
            assert ("thread_name", *place) in named, event
        if event["ph"] == "X":
            spans[place].append((event["ts"], event["ts"] + event["dur"]))
        elif event["ph"] == "b":
            assert event["id"] not in begun, event
            begun[event["id"]] = event["ts"]
        elif event["ph"] == "e":
            spans[place].append((begun.pop(event["id"]), event["ts"]))
    assert not begun
    for on_one_thread in spans.values():
        _check_nesting(on_one_thread)
    for event in sorted((e for e in events if e["ph"] in "stf"), key=lambda e: e["ts"]):
        assert (event["id"] in flows) == (event["ph"] != "s"), event
        flows.add(event["id"])
        if event["ph"] != "f" or "bp" in event:
            assert any(start <= event["ts"] < end
                       for start, end in spans[event["pid"], event["tid"]]), event
    return events


needs_perfetto = unittest.skipUnless(os.environ.get("VIZTRACER_ENV"),
                                     "Perfetto could not be had; see scripts/test")


def perfetto(path, *queries):
    """The rows of each query, after asserting a clean import."""
    tool = shared("").parent / "tools" / "perfetto-query"
    answer = json.loads(subprocess.run([tool, path, IMPORT_ERRORS, *queries], check=True,
                                       capture_output=True).stdout)
    assert answer["load_error"] is None and answer["results"][0] == [], (path, answer)
    return answer["results"][1:]
