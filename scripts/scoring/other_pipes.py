"""More pipelines of ordinary programs, of other shapes than those on which the rules were made."""
import os
import shutil
import signal
import time
from pathlib import Path

from .case import Case, Cause, Report
from .rig import PROGRAMS, Rig, free_port, wait_for

SECONDS = 6
WARM_UP = 2
DATA = "head -c 9M /dev/urandom | base64 >data"
ARCHIVE = "head -c 1M /dev/urandom | base64 | bzip2 >log.bz2"
ROWS = """yes '{"id":7,"level":"info","path":"/item/123456789"}'"""
URL = "http://127.0.0.1:PORT/"
CURL = "sleep 0.6; exec curl -qsN --noproxy '*' --retry 5 --retry-connrefused"
VIDEO = ("mkfifo frames; ffmpeg -nostdin -v quiet {} -f lavfi -i testsrc2=s=320x240:r=25 "
         "-pix_fmt gray -f rawvideo -y frames & ./detect.py {} | wc -l")
UNIX = "./ingest.py {} & {} | socat -u - UNIX-CONNECT:ingest.sock,retry=50,interval=0.1"
RELAY = ("socat -u TCP4-LISTEN:PORT,bind=127.0.0.1 - | gzip -9 | cksum & "
         "{} | socat -u - TCP4:127.0.0.1:PORT,retry=50,interval=0.1")
LOGS = "{} | grep --line-buffered info | sed -u s/item/thing/ | tr a-z A-Z | wc -l"


def members(session: int) -> dict[int, str]:
    """The names of the processes in a session, by pid."""
    found = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            head, _, tail = path.read_text().rpartition(")")
        except OSError:
            continue
        if tail and int(tail.split()[3]) == session:
            found[int(path.parent.name)] = head.partition("(")[2]
    return found


def pid_of(session: int, name: str) -> int:
    wait_for(lambda: name in members(session).values(), name)
    return min(pid for pid, comm in members(session).items() if comm == name)


def pipeline(name: str, line: str, culprit: str | None, *packages: str,
             victim: str = "", prepare: str = "", stop: str = "") -> Case:
    """Asks about `victim`, or else the shell; `stop` gets SIGSTOP once data flows."""
    def run(rig: Rig) -> Report:
        for program in PROGRAMS.iterdir():
            if f"./{program.name}" in line:
                shutil.copy(program, rig.dir)
        if prepare:
            rig.start(prepare).wait()
        shell = rig.start(f"{line.replace('PORT', str(free_port()))}; wait").pid
        time.sleep(WARM_UP / 2)
        if stop:
            os.kill(pid_of(shell, stop), signal.SIGSTOP)
        time.sleep(WARM_UP / 2)
        return rig.why("--proc-only", "-p", pid_of(shell, victim) if victim else shell,
                       "--duration", SECONDS)
    answer = Cause(f"(?:{culprit}).*") if culprit else None
    return Case(name, run, answer, packages=packages)


# A script may go by its interpreter's name only where no other stage shares that interpreter.
SLOW = [
    pipeline("backup-xz", "tar c --hard-dereference $(yes data | head -40) | xz -T1 | sha256sum",
             "xz", "xz-utils", prepare=DATA),
    pipeline("search-archives", "bzip2 -dc $(yes log.bz2 | head -3000) | grep -F abc | wc -l",
             "bzip2", "bzip2", prepare=ARCHIVE, victim="wc"),
    pipeline("row-loader", f"{ROWS} | sed s/info/INFO/ | ./loader 0.002",
             "loader|perl", victim="sed"),
    pipeline("jq-filter", f"{ROWS} | jq -c '.sum = ([range(500)] | add)' | cut -c1-30 | wc -c",
             "jq", "jq", victim="cut"),
    pipeline("paste-join", "paste <(seq inf) <(seq inf | awk '{ for (i = 0; i < 3000; i++) "
             "s += sin(i * $1); print s }') | md5sum", "[mg]?awk"),
    pipeline("tee-branch", f"{ROWS} | tee >(md5sum) >(pv -qL 300k >/dev/null) | wc -c",
             "pv", "pv"),
    pipeline("xargs-zstd", "yes data | xargs -n 50 zstd -19 --single-thread -c | "
             "openssl dgst -sha256", "zstd", "zstd", "openssl", prepare=DATA),
    pipeline("undrained-stderr", f"{ROWS} | ./builder.py forget | wc -l",
             "builder|python", victim="perl"),
    pipeline("stopped-sed", LOGS.format(f"{ROWS} | pv -qL 500k"), "sed", "pv", stop="sed"),
    pipeline("slow-download", f"{ROWS} | ./exporter PORT relay & "
             f"({CURL} --limit-rate 1M {URL}) | wc -c", "curl", "curl", "nodejs", victim="yes"),
    pipeline("slow-upload", f"./uploads.py PORT 0.02 & {ROWS} | ({CURL} -T - {URL}log)",
             "uploads|python", "curl", victim="curl"),
    pipeline("node-transform", f"{ROWS} | ./enrich 4 | grep -c info", "enrich|node", "nodejs"),
    pipeline("asyncio-collector", UNIX.format(0.001, ROWS), "ingest|python", "socat",
             victim="socat"),
    pipeline("fifo-thread-pool", VIDEO.format("", 0.2), "detect|python", "ffmpeg"),
    pipeline("tcp-relay-gzip", RELAY.format("seq inf"), "gzip", "socat", victim="seq"),
    pipeline("computing-server", f"./exporter PORT compute & ({CURL} {URL}) | jq -r .id | wc -l",
             "exporter|node", "curl", "jq", "nodejs", victim="jq"),
]
HEALTHY = [
    pipeline("backup-xz-twin", "./ticker | xz -T1 | sha256sum", None, "xz-utils"),
    pipeline("row-loader-twin", "./ticker | sed -u s/info/INFO/ | ./loader 0", None, victim="sed"),
    pipeline("jq-filter-twin",
             "./ticker | jq -c '.sum = ([range(500)] | add)' | cut -c1-30 | wc -c",
             None, "jq", victim="cut"),
    pipeline("paste-join-twin", "paste <(./ticker) <(./ticker | sed -u s/info/INFO/) | md5sum",
             None),
    pipeline("tee-branch-twin", "./ticker | tee >(md5sum) >(pv -q >/dev/null) | wc -c", None, "pv"),
    pipeline("drained-stderr-twin", "./ticker | ./builder.py merge | wc -l", None, victim="perl"),
    pipeline("download-twin", f"./ticker | ./exporter PORT relay & ({CURL} {URL}) | wc -c",
             None, "curl", "nodejs", victim="curl"),
    pipeline("upload-twin", f"./uploads.py PORT 0 & ./ticker | ({CURL} -T - {URL}log)",
             None, "curl"),
    pipeline("node-transform-twin", "./ticker | ./enrich 1 | grep -c info", None, "nodejs"),
    pipeline("asyncio-collector-twin", UNIX.format(0, "./ticker"), None, "socat", victim="socat"),
    pipeline("fifo-thread-pool-twin", VIDEO.format("-re", 0.005), None, "ffmpeg"),
    pipeline("tcp-relay-gzip-twin", RELAY.format("./ticker"), None, "socat"),
]
CASES = SLOW + HEALTHY
