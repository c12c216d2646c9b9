"""What a case is, and how an answer to it is judged."""
import enum
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .rig import Rig

Report = dict[str, Any]

# Kinds of finding that are equally right.
HOLDS_UP = "bottleneck|hung"
SLOW_STAGE = "bottleneck|slow|late"

# Debian's packages.
GSTREAMER = ("gstreamer1.0-tools", "gstreamer1.0-plugins-base")
JDK = ("default-jdk-headless",)


class Outcome(enum.Enum):
    RIGHT = "right"
    WRONG = "wrong"
    CANNOT_TELL = "cannot tell"
    FALSE_ALL_WELL = "false All well"
    FALSE_ALARM = "false alarm"


@dataclass(frozen=True)
class Cause:
    """Regular expressions that the first finding must match, the first two as a whole."""
    subject: str
    kind: str = ".*"
    words: str = ""
    also: Callable[[Report], bool] = lambda report: True


def cause(subjects: str, kinds: str, words: str = "") -> Cause:
    """The subject may have an id or a role in brackets."""
    return Cause(rf"({subjects})(\[.*\])?", kinds, words)


@dataclass(frozen=True)
class Blind:
    """The right answer is "Cannot tell", with these words among its reasons."""
    words: str


@dataclass(frozen=True)
class Case:
    name: str
    run: Callable[[Rig], Report]
    answer: Cause | Blind | None  # None for a healthy twin, which is "All well"
    recorded: Path | None = None  # the file that is all that it needs, so CI runs it
    packages: tuple[str, ...] = ()  # of Debian
    needs_root: bool = False
    root_sets_up: bool = False  # but it can then be watched --as-user


def of_file(name: str, path: Path, answer: Cause | Blind | None, *options: str) -> Case:
    return Case(name, lambda rig: rig.why(path, *options), answer, recorded=path)


def names(report: Report, answer: Cause) -> bool:
    first = report["findings"][0]
    return bool(re.fullmatch(answer.subject, first["subject"])
                and re.fullmatch(answer.kind, first["kind"])
                and re.search(answer.words, f"{report['text']}\n{first['text']}")
                and answer.also(report))


def judge(case: Case, report: Report) -> Outcome:
    verdict, answer = report["verdict"], case.answer
    if verdict == "all-well":
        return Outcome.RIGHT if answer is None else Outcome.FALSE_ALL_WELL
    if answer is None:
        is_alarm = verdict == "cause" or report["episodes"]
        return Outcome.FALSE_ALARM if is_alarm else Outcome.CANNOT_TELL
    if isinstance(answer, Blind):
        if verdict == "cause":
            return Outcome.WRONG
        return Outcome.RIGHT if re.search(answer.words, report["text"]) else Outcome.CANNOT_TELL
    if report["episodes"] and names(report, answer):
        return Outcome.RIGHT
    return Outcome.WRONG if verdict == "cause" else Outcome.CANNOT_TELL
