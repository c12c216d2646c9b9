"""Faults of lab and factory machines, and healthy programs that are calm but uneven.

The cases were written without sight of pipetop's rules, and their answers are model-labelled.
Each program prints a line for every item that it finishes: its number and its delay in ms.
Faults that begin while watched do so 3 to 4 s after the first item.
"""
from .backend import Program, cases
from .case import SLOW_STAGE, cause

FAULTS = [
    # The console and the loop that floods it are both true answers.
    Program("console-flooded", "plant_axis.c",
            cause("uart-console|axis-ctl", f"{SLOW_STAGE}|blocked"), "axis-ctl"),
    # A lock's finding may be about its holder or its victim, if it names the holder or a lock.
    Program("bus-held-by-timeouts", "plant_fieldbus.cpp",
            cause("meter-poll|valve-ctl", f"{SLOW_STAGE}|lock-wait|blocked",
                  r"meter-poll|\block"), "fieldbus"),
    Program("nagle-delay", "plant_barcodes.py",
            cause("scan-station", f"{SLOW_STAGE}|blocked|high-latency")),
    Program("datagrams-overflow", "plant_vibration.c",
            cause("spectrum", f"{SLOW_STAGE}|packet-drops|dropping"), "vibration"),
    Program("missed-notify", "plant_labels.cpp",
            cause("label-print", f"{SLOW_STAGE}|blocked|high-latency"), "labeller"),
    Program("database-locked", "plant_historian.py",
            cause("historian|shift-report", f"{SLOW_STAGE}|lock-wait|blocked")),
    Program("tee-branch-stuck", "plant_audio.sh", cause("level-meter", "hung|bottleneck|blocked")),
    Program("receiver-silent", "plant_position.js",
            cause("gnss-reader", "silent|hung|source-lost")),
    Program("thread-dies", "plant_weigher.java",
            cause("weight-parser", "source-lost|process-down|hung|silent")),
    Program("output-buffered", "plant_oven.pl",
            cause("linearise", f"{SLOW_STAGE}|high-latency|silent"),
            command="perl {file} thermocouple | perl {file} linearise {mode}"
                    " | perl {file} oven-alarm"),
    Program("collector-pauses", "plant_stage.py", cause("focus-lock", f"{SLOW_STAGE}|cpu-bound")),
    Program("rotation-in-the-loop", "plant_canlog.pl",
            cause("can-logger|gzip", f"{SLOW_STAGE}|blocked|cpu-bound"),
            command="perl {file} can-dump | perl {file} can-logger {mode}"),
]

UNEVEN = [
    Program("uneven-timed-drain", "plant_counter.c", binary="flow-counter"),
    Program("uneven-backoff", "plant_outbox.java"),
    Program("uneven-supervisor", "plant_tester.py"),
    Program("uneven-batch-thread", "plant_climate.cpp", binary="climate"),
    Program("uneven-triggers", "plant_inspect.js"),
    Program("uneven-recipe", "plant_pipettor.sh"),
]

CASES = cases(FAULTS, UNEVEN)
