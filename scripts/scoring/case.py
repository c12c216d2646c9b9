"""What a case is, and how an answer to it is judged."""
import enum
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .rig import Rig

Report = dict[str, Any]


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


@dataclass(frozen=True)
class Blind:
    """The right answer is "Cannot tell", with these words among its reasons."""
    words: str


@dataclass(frozen=True)
class Case:
    name: str
    run: Callable[[Rig], Report]
    answer: Cause | Blind | None  # None for a healthy twin, which is "All well"
    recorded: bool = False  # it needs no idle machine and no outside program, so CI runs it
    packages: tuple[str, ...] = ()  # of Debian
    needs_root: bool = False
    root_sets_up: bool = False  # but it can then be watched --as-user
    known_miss: str = ""  # why it is not right yet; CI then asks only that it misleads nobody


def names(report: Report, cause: Cause) -> bool:
    first = report["findings"][0]
    return bool(re.fullmatch(cause.subject, first["subject"])
                and re.fullmatch(cause.kind, first["kind"])
                and re.search(cause.words, f"{report['text']}\n{first['text']}")
                and cause.also(report))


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
