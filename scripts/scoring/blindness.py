"""Where pipetop cannot see, it must say so."""
from .case import Blind, Case, Report, of_file
from .rig import DATA, Rig, free_port


def of_process(name: str, line: str, words: str, foreign: bool = False) -> Case:
    def run(rig: Rig) -> Report:
        pid = rig.start(f"exec {line}", as_root=foreign).pid
        if foreign:
            rig.become_nobody()
        return rig.why("--proc-only", "-p", pid, "--duration", 3)
    return Case(name, run, Blind(words), needs_root=foreign)


def closed_port(option: str) -> Case:
    return Case(f"closed-{option}", lambda rig: rig.why(
        f"--{option}", f"127.0.0.1:{free_port()}", "--duration", 2), Blind("refused"))


CASES = [
    closed_port("url"),
    closed_port("metrics"),
    Case("empty-bus", lambda rig: rig.why("--bus", rig.dir, "--duration", 2), Blind("no queues")),
    Case("nothing-named", lambda rig: rig.why("--proc-only", "--duration", 2),
         Blind("nothing was watched")),
    Case("mistyped-name", lambda rig: rig.why("--proc-only", "-p", "no-such-name", "--duration", 2),
         Blind("no process has that name")),
    of_process("asleep", "sleep 100", "no pipe, socket or cycle"),
    of_process("waits-for-input", "bash -c 'sleep 100 | cat'", "nothing flows"),
    of_process("another-user", "bash -c 'yes | sleep 100'", "no permission", foreign=True),
    of_file("mistyped-expect", DATA / "openpilot/streams/healthy.rlog.zst",
            Blind("nearest is modelV2"), "--expect", "modelv2=20"),
    of_file("collector-capture", DATA / "openpilot/captures/after.json", Blind("no findings")),
]
