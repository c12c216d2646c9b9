"""Runs the cases and prints the score. It fails if a recorded case is not answered rightly."""
import argparse
import importlib
import os
import pkgutil
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .case import Case, Outcome, judge
from .rig import SAMPLES, Rig


def topics() -> dict[str, list[Case]]:
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules = {name: importlib.import_module(f"scoring.{name}") for name in names
               if name != "__main__"}
    return {name: module.CASES for name, module in modules.items() if hasattr(module, "CASES")}


def is_wanted(name: str, case: Case, options: argparse.Namespace) -> bool:
    if options.recorded and not case.recorded:
        return False
    if SAMPLES and case.recorded and not case.recorded.exists():
        return False
    if case.root_sets_up and os.getuid() != 0:
        return False
    if case.needs_root and (options.as_user or os.getuid() != 0):
        return False
    return not options.patterns or any(re.search(each, name) for each in options.patterns)


def run(name: str, case: Case, options: argparse.Namespace) -> Outcome:
    rig = Rig(os.environ["PIPETOP"], options.as_user and not case.recorded)
    try:
        report = case.run(rig)
    finally:
        rig.close()
    report.setdefault("episodes", report["findings"])  # so that release 1.0.0 can be scored
    outcome = judge(case, report)
    said = f": {report['text']}" if options.verbose or outcome != Outcome.RIGHT else ""
    print(f"{outcome.value:15} {name}{said}\n", end="", flush=True)
    return outcome


def print_score(tally: Counter[tuple[str, bool, Outcome]]) -> None:
    columns = [(False, outcome) for outcome in Outcome if outcome != Outcome.FALSE_ALARM]
    columns += [(True, Outcome.RIGHT), (True, Outcome.CANNOT_TELL), (True, Outcome.FALSE_ALARM)]
    titles = ["right", "wrong", "cannot tell", "false All well", "| twins: All well",
              "cannot tell", "false alarm"]
    print(f"\n{'':12}", *titles, sep="  ")
    for topic in [*dict.fromkeys(topic for topic, _, _ in tally), "all"]:
        counts = [sum(count for key, count in tally.items()
                      if key[1:] == column and topic in (key[0], "all")) for column in columns]
        print(f"{topic:12}", *(f"{n:{len(title)}}" for n, title in zip(counts, titles)), sep="  ")


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/score")
    parser.add_argument("patterns", nargs="*", help="regular expressions for TOPIC/CASE")
    parser.add_argument("--recorded", action="store_true", help="only the cases that CI runs")
    parser.add_argument("--as-user", action="store_true", help="as root: run live cases as nobody")
    parser.add_argument("--runs", type=int, default=1, help="of each live case")
    parser.add_argument("--jobs", type=int, default=1,
                        help="cases at once; only for those that leave the cores idle")
    parser.add_argument("--packages", action="store_true", help="list the packages needed")
    parser.add_argument("-v", "--verbose", action="store_true", help="print every verdict")
    options = parser.parse_args()
    cases = [(topic, case) for topic, listed in topics().items() for case in listed
             if is_wanted(f"{topic}/{case.name}", case, options)]
    if options.packages:
        sys.stdout.writelines({f"{package}\n" for _, case in cases for package in case.packages})
        return 0
    if not cases:
        parser.error("no case matches")

    tally: Counter[tuple[str, bool, Outcome]] = Counter()
    broken = False
    runs = [(topic, case) for topic, case in cases
            for _ in range(1 if case.recorded else options.runs)]
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = pool.map(lambda each: run(f"{each[0]}/{each[1].name}", each[1], options), runs)
        for (topic, case), outcome in zip(runs, outcomes):
            tally[topic, case.answer is None, outcome] += 1
            broken |= bool(case.recorded) and outcome != Outcome.RIGHT
    print_score(tally)
    return int(broken)


sys.exit(main())
