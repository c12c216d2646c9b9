"""openpilot: the labelled logs in ../shared/data, and simulated drives with one daemon at fault."""
import random
import re
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from .case import Case, Cause, Report, of_file
from .rig import DATA, Rig

CAR = Path(__file__).resolve().parents[2] / "tests" / "system" / "car.py"
Check = Callable[[Report], bool]


def offset(report: Report, time: str) -> float:
    start, end = (datetime.fromisoformat(each.replace("Z", "+00:00"))
                  for each in (report["from"], time))
    return (end - start).total_seconds()


def finds(kind: str, subject: str, since: float, words: str = "", within: float = 0.5) -> Check:
    """Some finding, which began that many seconds into the log."""
    return lambda report: any(
        each["kind"] == kind and re.fullmatch(subject, each["subject"])
        and abs(offset(report, each["since"]) - since) <= within and re.search(words, each["text"])
        for each in report["findings"])


def blames(*daemons: str) -> Check:
    """There is an episode for each, in that order, with it as the likely cause."""
    return lambda report: [(each["verdict"], each["process"]) for each in report["episodes"]] == [
        ("cause", daemon) for daemon in daemons]


def all_of(*checks: Check) -> Check:
    return lambda report: all(check(report) for check in checks)


def log(path: str, answer: Cause | None) -> Case:
    return of_file(Path(path).name, DATA / "openpilot" / f"{path}.zst", answer)


def model_lag(service: str, since: float, *also: Check) -> Cause:
    return Cause(service, "slow", r"rose from 2[23] to 7[56] ms",
                 all_of(finds("slow", service, since, within=1.2), *also))


def radard_stall(since: float) -> Check:
    return all_of(finds("silent", "radarState", since, r"for 1\.[2-4] s"),
                  finds("alert", "commIssue", since + 0.5, "radarState not alive"))


def whole_drive(service: str) -> Cause:
    return model_lag(service, 33.4, blames("radard", "modeld"), radard_stall(20.4),
                     finds("alert", "commIssueAvgFreq", 38.4, r"disengaged 3\.0 s later"))


def simulated(form: str, daemon: str = "", fault: str = "") -> Case:
    """Each run is a new drive. A daemon with no input may be waiting for its device."""
    def run(rig: Rig) -> Report:
        start, length, factor = (round(random.uniform(*each), 2)
                                 for each in ((8, 10), (2, 4), (1.6, 3)))
        figures = {"": "", "stall": f"{start} {length}", "slow": f"{start} 10 {factor}",
                   "timed": f"{start} 10 {factor} timed"}[fault]
        arguments = f"{form} {random.getrandbits(32)} {daemon} {figures}".strip()
        rig.start(f"python3 -B {CAR} {arguments}", as_root=True).wait()
        report = rig.why(form)
        return {**report, "text": f"{report['text']} [car.py {arguments}]"}

    def is_right(report: Report) -> bool:
        head = f"{report['text']} {report['findings'][0]['text']}"
        is_named = bool(re.search(rf"(from|in|\() ?{daemon}\b", head))
        return (is_named and len(report["episodes"]) == 1
                and (report["verdict"] == "cause" or daemon in SOURCES))
    return Case(f"simulated-{daemon or 'healthy'}{'-' * bool(fault)}{fault}.{form}", run,
                Cause(".*", also=is_right) if daemon else None)


def reader_slots(faulty: bool) -> Case:
    def run(rig: Rig) -> Report:
        rig.planted("reader_slots", faulty)
        options = rig.started[-1].stdout
        assert options
        return rig.why(*options.readline().decode().split(), "--duration", 9)
    return Case("reader_slots" + "-twin" * (not faulty), run,
                Cause("roadCameraState", "slots", "evicted") if faulty else None)


SOURCES = ("pandad", "camerad", "sensord")
DAEMONS = (*SOURCES, "card", "selfdrived", "controlsd", "modeld", "dmonitoringmodeld", "radard",
           "dmonitoringd", "plannerd", "locationd", "paramsd", "calibrationd", "torqued", "lagd")
REPORT_THEIR_TIME = ("modeld", "dmonitoringmodeld", "plannerd")
FORMS = ("rlog", "qlog")

CASES = [
    log("drives/rig-healthy.rlog", None),
    log("drives/rig-model-lag.rlog", model_lag("modelV2", 5, blames("modeld"))),
    log("drives/rig-model-lag.qlog", model_lag("drivingModelData", 5, blames("modeld"))),
    *(log(f"drives/rig-radard-stall.{form}",
          Cause("radarState", "silent", also=all_of(blames("radard"), radard_stall(5))))
      for form in FORMS),
    # selfdrived waits for card, which is late first.
    log("drives/rig-system-lagging.qlog", Cause("carState|carOutput", "slow|silent", also=all_of(
        finds("alert", "selfdrivedLagging", 0.9, "TAKE CONTROL IMMEDIATELY"),
        finds("alert", "selfdrivedLagging", 7, r"disengaged 5\.7 s later")))),
    log("drives/rig-whole.rlog", whole_drive("modelV2")),
    log("drives/rig-whole.qlog", whole_drive("drivingModelData")),
    log("drives/real-startup.qlog", None),
    # The figures of these three are in tests/system/test_{compare_noise,verdicts}.py.
    log("drives/real-pandad-child.qlog", None),
    log("drives/real-devicestate.qlog", Cause("ui", "process-down", "SIGSEGV")),
    log("drives/real-hops-names.qlog", None),
    log("drives/edited-dashcam.rlog", None),
    log("drives/edited-fingerprinting.rlog", None),
    log("drives/edited-framedrop.rlog", Cause("modelV2", "dropping", r"4\.7%")),
    log("streams/healthy.rlog", None),
    log("streams/legacy.rlog", None),
    log("streams/degraded.rlog", Cause("modelV2|deviceState|ui", also=all_of(
        finds("slow", "modelV2", 3.9), finds("silent", "deviceState", 3, within=0.6),
        finds("invalid", "controlsState", 5.05), finds("process-down", "ui", 6)))),
    reader_slots(True),
    reader_slots(False),
    *(simulated(form) for form in FORMS),
    *(simulated(form, daemon, fault) for daemon in DAEMONS for fault in ("stall", "slow")
      for form in FORMS),
    *(simulated(form, daemon, "timed") for daemon in REPORT_THEIR_TIME for form in FORMS),
]
