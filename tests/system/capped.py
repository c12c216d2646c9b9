"""Runs pipetop with its memory and CPU time capped, and makes inputs that overstep a limit."""
import functools
import gzip
import os
import resource
import shlex
import tempfile
from pathlib import Path

from harness import PIPETOP, Case
from tmux import Terminal

MIB = 1 << 20
MEMORY_MIB = 1024
CPU_SECONDS = 20
SECOND = 10**9


@functools.cache
def is_sanitized():
    """ASan reserves terabytes, so such a build must watch its own memory."""
    return b"__asan_init" in Path(PIPETOP).read_bytes()


def asan_cap(memory_mib):
    return {"ASAN_OPTIONS": f"{os.environ.get('ASAN_OPTIONS', '')}:quarantine_size_mb=16:"
                            f"malloc_context_size=0:hard_rss_limit_mb={memory_mib}"}


def caps(memory_mib=MEMORY_MIB, cpu_seconds=CPU_SECONDS):
    """Options for starting pipetop."""
    limits = {resource.RLIMIT_CPU: cpu_seconds}
    if not is_sanitized():
        limits[resource.RLIMIT_AS] = memory_mib * MIB

    def set_limits():
        for kind, most in limits.items():
            resource.setrlimit(kind, (most, most))

    return {"preexec_fn": set_limits, "env": {**os.environ, **asan_cap(memory_mib)}}


def bomb(head, filler=b" ", mib=2 * MEMORY_MIB, tail=b""):
    """A small gzip of `head`, that many MiB of `filler`, and `tail`."""
    block = gzip.compress(filler * (MIB // len(filler)))
    return gzip.compress(head) + block * mib + gzip.compress(tail)


def each(pattern, count, between=b","):
    return between.join(pattern % i for i in range(count))


class Capped(Case):
    def file(self, content, name="input"):
        (self.dir / name).parent.mkdir(parents=True, exist_ok=True)
        (self.dir / name).write_bytes(content)
        return name

    def crowd(self, entries):
        """A folder of links, which are the quickest entries to make, and in memory if possible."""
        memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
        folder = tempfile.TemporaryDirectory(prefix="pipetop-test-", dir=memory)
        self.addCleanup(folder.cleanup)
        for i in range(entries):
            if i % 1000 == 0:
                os.mkfifo(pipe := f"{folder.name}/{i}")
            else:
                os.link(pipe, f"{folder.name}/{i}")
        return folder.name

    def refused(self, words, *args, status=1):
        message = self.pipetop(*args, status=status, **caps()).stderr
        self.assertRegex(message, r"\Apipetop: .*\n\Z")
        self.assertIn(words, message)

    def frame(self, *args):
        return self.frames(*args, **caps())[-1]

    def terminal(self, *args, memory_mib=MEMORY_MIB, cpu_seconds=CPU_SECONDS, piped="", **options):
        """`piped` is a shell command whose output pipetop reads."""
        limits = [f"--cpu={cpu_seconds}", *([] if is_sanitized() else [f"--as={memory_mib * MIB}"])]
        command = shlex.join(["prlimit", *limits, PIPETOP, *map(str, args)])
        return Terminal(self, command=f"{piped} | {command}" if piped else f"exec {command}",
                        env=asan_cap(memory_mib), **options)
