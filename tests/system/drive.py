"""Makes up the logs of a drive, from a seed: cameras, a model, a planner and their processes.

usage: drive.py FOLDER MINUTES    writes a route of the size of a real one, for a benchmark
"""
import random
import struct
import sys
from pathlib import Path

SECOND, MS, MIB = 10 ** 9, 10 ** 6, 1 << 20
START = 100 * SECOND
WALL = 1_700_000_000 * SECOND


class Struct:
    """`fields` maps a byte offset to a format and a value; a pointer is bytes, a list or None."""

    def __init__(self, words, fields, *pointers):
        self.data, self.pointers = bytearray(8 * words), pointers
        for offset, (form, value) in fields.items():
            struct.pack_into("<" + form, self.data, offset, value)
        self.shape = words | len(pointers) << 16
        self.size = 8 * (words + len(pointers))

    def fill(self, out, at):
        out[at:at + len(self.data)] = self.data
        for index, target in enumerate(self.pointers):
            if target is not None:
                _point(out, at + len(self.data) + 8 * index, target)


def _point(out, at, target):
    start = len(out)
    offset = (start - at - 8) // 8 << 2
    if isinstance(target, Struct):
        struct.pack_into("<II", out, at, offset, target.shape)
        out += bytes(target.size)
        target.fill(out, start)
    elif isinstance(target, bytes):
        struct.pack_into("<II", out, at, offset | 1, (len(target) + 1) << 3 | 2)
        out += target + bytes(8 - len(target) % 8)
    else:
        size = target[0].size
        struct.pack_into("<II", out, at, offset | 1, len(target) * size // 8 << 3 | 7)
        out += struct.pack("<II", len(target) << 2, target[0].shape) + bytes(len(target) * size)
        for index, element in enumerate(target):
            element.fill(out, start + 8 + index * size)


def event(tag, stamp, body):
    out = bytearray(8)
    _point(out, 0, Struct(2, {0: ("Q", stamp), 8: ("H", tag)}, body))
    return stamp, struct.pack("<II", 0, len(out) // 8) + out


class Drive:
    """The figures in `usual` vary a little at random. `change(seconds)` may override some."""

    usual = {"model_ms": 22, "solver_ms": 3, "driver_ms": 12, "plannerd": 8, "boardd": 13,
             "plannerd_mib": 80, "start_late_ms": 0, "wide_late_ms": 0.25}
    processes = {"modeld": (20, 1), "plannerd": (21, 1), "pandad": (22, 1), "boardd": (23, 22)}

    def __init__(self, seed=1, change=lambda seconds: {}, version=b"0.11.0", bystanders=0,
                 fast_tags=()):
        self.random, self.change, self.version = random.Random(seed), change, version
        self.fast = [event(tag, 0, None)[1] for tag in fast_tags]  # sent at 100 Hz
        self.cpu_seconds = dict.fromkeys(self.processes, 0)
        self.bystanders = [self.process(b"idle", 100 + i, 1, 0, 1) for i in range(bystanders)]

    def about(self, value):
        return value * self.random.lognormvariate(0, 0.08)

    def init_data(self):
        texts = {3: self.version, 8: b"0123456789abcdef" * 2 + b"01234567", 9: b"release3"}
        return event(0, START, Struct(2, {8: ("Q", WALL)}, *map(texts.get, range(10))))[1]

    def frame(self, number, figures):
        start = START + number * 50 * MS + int(figures["start_late_ms"] * MS)
        end, execution = start + 15 * MS, self.about(figures["model_ms"])
        modelled = end + int((execution + 8) * MS)
        solver = self.about(figures["solver_ms"])
        planned = modelled + int((solver + 2) * MS)
        for tag, late in (72, int(figures["wide_late_ms"] * MS)), (1, 0):
            yield event(tag, end + MS + tag, Struct(5, {0: ("I", number), 8: ("Q", end + late),
                                                        32: ("Q", start + late)}))
        yield event(73, modelled, Struct(3, {0: ("I", number), 12: ("f", execution / 1000),
                                             16: ("Q", end)}))
        yield event(23, planned, Struct(10, {24: ("Q", modelled), 76: ("f", solver / 1000)}))
        yield event(90, end + 20 * MS,
                    Struct(1, {4: ("f", self.about(figures["driver_ms"]) / 1000)}))

    @staticmethod
    def process(name, pid, parent, cpu_seconds, mib):
        return Struct(10, {0: ("i", pid), 4: ("B", ord("S")), 8: ("i", parent),
                           12: ("f", cpu_seconds), 48: ("d", 10), 64: ("Q", int(mib * MIB)),
                           72: ("Q", int(mib * MIB * 0.75))}, name)

    def lists(self, number, figures):
        stamp = START + number * 50 * MS
        if number % 10 == 0:
            yield event(76, stamp, Struct(0, {}, [
                Struct(2, {0: ("i", pid), 4: ("B", 3)}, name.encode())
                for name, (pid, parent) in self.processes.items() if parent == 1]))
        if number % 40 == 1:
            for name, percent in {"modeld": 20, "pandad": 0, **figures}.items():
                if name in self.processes:
                    self.cpu_seconds[name] += 2 * self.about(percent) / 100
            yield event(32, stamp, Struct(0, {}, None, None, self.bystanders + [
                self.process(name.encode(), pid, parent, self.cpu_seconds[name],
                             figures.get(name + "_mib", 40))
                for name, (pid, parent) in self.processes.items()]))

    def log(self, first, last):
        """The messages of the frames from one second to another. Ask in order of time."""
        events = []
        for number in range(first * 20, last * 20):
            figures = {**self.usual, **self.change(number / 20)}
            events += [*self.frame(number, figures), *self.lists(number, figures)]
        for stamp in range(START + first * SECOND, START + last * SECOND, 10 * MS):
            events += [(stamp, each[:16] + stamp.to_bytes(8, "little") + each[24:])
                       for each in self.fast]
        return self.init_data() + b"".join(message for _, message in sorted(events))

    def route(self, folder, segments, name="0000002a--5f3c9e71d2--{}/rlog", seconds=60):
        for number in segments:
            path = folder / name.format(number)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(self.log(number * seconds, (number + 1) * seconds))
        return folder


if __name__ == "__main__":
    Drive(bystanders=400, fast_tags=(4, 21, 22, 96, 97, 125, 128, 200)).route(
        Path(sys.argv[1]), range(int(sys.argv[2])))
