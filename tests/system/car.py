"""Simulates openpilot's daemons from a seed, so that a fault in one spreads as it would in a car.

Each daemon waits for one service, with openpilot's timeout, and marks its messages invalid by
openpilot's checks. selfdrived raises its alerts from what it sees. Nothing says who is to blame.

usage: car.py FILE SEED [DAEMON START LENGTH [FACTOR [timed]]]    thins it if the name has "qlog"
"""
import collections
import heapq
import json
import random
import struct
import sys
from pathlib import Path

from drive import SECOND, START, Struct, event

# tag, rate, and one in how many a qlog keeps
SERVICES = {
    "can": (4, 100, 2053), "pandaStates": (79, 10, 1), "peripheralState": (78, 2, 1),
    "roadCameraState": (1, 20, 20), "wideRoadCameraState": (72, 20, 20),
    "driverCameraState": (68, 20, 20), "accelerometer": (96, 104, 104), "gyroscope": (97, 104, 104),
    "deviceState": (5, 2, 1), "managerState": (76, 2, 1), "carState": (21, 100, 10),
    "carOutput": (125, 100, 10), "sendcan": (16, 100, 139), "liveTracks": (129, 20, None),
    "selfdriveState": (128, 100, 10), "onroadEvents": (132, 1, 1), "errorLogMessage": (83, 0, 1),
    "controlsState": (6, 100, 10), "carControl": (22, 100, 10), "modelV2": (73, 20, None),
    "drivingModelData": (126, 20, 10), "cameraOdometry": (62, 20, 10), "radarState": (12, 20, 5),
    "longitudinalPlan": (23, 20, 10), "driverAssistance": (130, 20, 20),
    "liveCalibration": (18, 4, 4), "livePose": (127, 20, 4), "liveParameters": (60, 20, 5),
    "liveTorqueParameters": (92, 4, 1), "liveDelay": (144, 4, 1), "driverStateV2": (90, 20, 10),
    "driverMonitoringState": (69, 20, 10),
}
CAMERAS = "roadCameraState wideRoadCameraState driverCameraState"
WATCHED = f"""deviceState pandaStates peripheralState modelV2 liveCalibration carOutput livePose
    driverMonitoringState longitudinalPlan liveDelay managerState liveParameters radarState
    liveTorqueParameters controlsState carControl driverAssistance {CAMERAS}""".split()
EVENTS = {"commIssue": 43, "commIssueAvgFreq": 44, "modeldLagging": 70, "cameraMalfunction": 73,
          "cameraFrameRate": 74, "selfdriveInitializing": 77, "selfdrivedLagging": 81}

# `pace` is a service or a rate. After `timeout` seconds it sends without news; `work` is seconds.
Kind = collections.namedtuple("Kind", "pace timeout work outputs checks", defaults=[""])
DAEMONS = {
    "pandad": Kind(100, None, .001, "can pandaStates peripheralState"),
    "camerad": Kind(20, None, .001, CAMERAS),
    "sensord": Kind(104, None, .001, "accelerometer gyroscope"),
    "hardwared": Kind("pandaStates", .15, .002, "deviceState"),
    "manager": Kind("deviceState", 1, .002, "managerState"),
    "card": Kind("can", .02, .002, "carOutput carState liveTracks sendcan"),
    "selfdrived": Kind("carState", .02, .002, "selfdriveState"),
    "controlsd": Kind("selfdriveState", .015, .002, "controlsState carControl"),
    "modeld": Kind("roadCameraState", None, .022, "modelV2 drivingModelData cameraOdometry"),
    "dmonitoringmodeld": Kind("driverCameraState", None, .012, "driverStateV2"),
    "dmonitoringd": Kind("driverStateV2", None, .002, "driverMonitoringState",
                         "driverStateV2 liveCalibration carState selfdriveState modelV2"),
    "radard": Kind("modelV2", .1, .001, "radarState", "modelV2 carState liveTracks"),
    "plannerd": Kind("modelV2", None, .004, "longitudinalPlan driverAssistance",
                     "carState controlsState selfdriveState radarState"),
    "calibrationd": Kind("cameraOdometry", .1, .001, "liveCalibration", "cameraOdometry carState"),
    "locationd": Kind("cameraOdometry", None, .005, "livePose"),
    "paramsd": Kind("livePose", None, .003, "liveParameters", "livePose liveCalibration carState"),
    "torqued": Kind("livePose", .1, .002, "liveTorqueParameters",
                    "carControl carOutput carState liveCalibration livePose liveDelay"),
    "lagd": Kind("livePose", .1, .002, "liveDelay",
                 "livePose liveCalibration carState controlsState carControl"),
}

# For `length` seconds it stalls or, with a `factor`, each cycle takes that many periods.
# A daemon that reports its own time does so only if the delay is `timed`.
Fault = collections.namedtuple("Fault", "daemon start length factor timed", defaults=[None, False])


def rate_of(kind):
    return SERVICES[kind.pace][1] if isinstance(kind.pace, str) else kind.pace


class Car:
    def __init__(self, seed, *faults, seconds=20, passive=False, names=None):
        self.random, self.faults, self.passive = random.Random(seed), faults, passive
        self.names = [(names or {}).get(name, name) for name in DAEMONS if name != "manager"]
        self.sent = {name: [] for name in SERVICES}  # times
        self.valid = dict.fromkeys(SERVICES, False)
        self.cycles, self.read = dict.fromkeys(DAEMONS, 0), dict.fromkeys(DAEMONS, 0)
        self.phases = {name: self.random.randrange(2053) for name in SERVICES}
        self.messages, self.frame, self.modelled, self.drops = [], 0, 0, 0
        self.ready, self.engaged = False, True
        self.events = self.line = self.alarmed_at = None
        self.queue = [(self.random.uniform(0, .05), "wake", name, 0) for name in DAEMONS]
        heapq.heapify(self.queue)
        self.waiting, self.now = set(), 0
        while self.now < seconds:
            self.now, action, name, detail = heapq.heappop(self.queue)
            getattr(self, action)(name, detail)

    def log(self, thinned=False):
        return b"".join(message for kept, message in self.messages if kept or not thinned)

    def at(self, time, *what):
        heapq.heappush(self.queue, (time, *what))

    def fault_of(self, name):
        return next((fault for fault in self.faults if fault.daemon == name and
                     0 <= self.now - fault.start < fault.length), None)

    def wake(self, name, _):
        kind, fault = DAEMONS[name], self.fault_of(name)
        work = reported = kind.work * self.random.lognormvariate(0, .2)
        if fault and fault.factor:
            work = fault.factor / rate_of(kind) * self.random.lognormvariate(0, .04)
            reported = work if fault.timed else reported
        elif fault:
            work += fault.start + fault.length - self.now
        self.waiting.discard(name)
        self.read[name] = len(self.sent.get(kind.pace, ()))
        self.at(self.now + work, "finish", name, (reported, self.frame))

    def time_out(self, name, cycle):
        if name in self.waiting and cycle == self.cycles[name]:
            self.wake(name, 0)

    def finish(self, name, detail):
        kind = DAEMONS[name]
        self.cycles[name] += 1
        self.frame = int(self.now * 20) if name == "camerad" else self.frame
        for service in kind.outputs.split():
            if self.cycles[name] % round(rate_of(kind) / SERVICES[service][1]) == 0:
                self.publish(service, all(map(self.is_well, kind.checks.split())), *detail)
        if not isinstance(kind.pace, str):
            self.at((int(self.now * kind.pace) + 1) / kind.pace, "wake", name, 0)
        elif len(self.sent[kind.pace]) > self.read[name]:
            self.wake(name, 0)
        else:
            self.waiting.add(name)
            if kind.timeout:
                self.at(self.now + kind.timeout, "time_out", name, self.cycles[name])

    def is_alive(self, service):
        times = self.sent[service]
        return bool(times) and self.now - times[-1] < 10 / SERVICES[service][1]

    def keeps_rate(self, service):
        times, hz = self.sent[service], SERVICES[service][1]
        floor = .4 if hz == 100 else .8
        counts = [min(len(times) - 1, count) for count in (hz, 10 * hz)]
        return any(n > 0 and n >= floor * hz * (times[-1] - times[-1 - n]) for n in counts)

    def is_well(self, service):
        return self.valid[service] and self.is_alive(service) and self.keeps_rate(service)

    def publish(self, service, valid, reported, frame):
        body = None
        steers = not self.passive and self.ready and self.is_alive("carControl")
        if service == "sendcan" and not steers:
            if self.now > .5:  # until then it fingerprints
                return
        elif service in ("carState", "carOutput"):
            valid = self.is_alive("can") if service == "carState" else self.is_well("carControl")
        elif service in ("controlsState", "carControl"):
            valid = self.valid["carState"]
        elif service in CAMERAS:
            body = Struct(1, {0: ("I", self.frame)})
        elif service in ("modelV2", "drivingModelData"):
            if service == "modelV2":
                skipped = min(frame - self.modelled - 1, 10) * (self.now > 1)
                self.drops += (skipped - self.drops) / 200
                self.modelled = frame
            body = Struct(2, {0: ("I", frame), 8: ("f", self.drop_percent()), 12: ("f", reported)})
        elif service in ("longitudinalPlan", "driverStateV2"):
            body = Struct(10, {76 if service == "longitudinalPlan" else 4: ("f", reported)})
        elif service == "deviceState":
            body = Struct(5, {24: ("B", 1), 25: ("b", 50), 32: ("Q", START)})
        elif service == "managerState":
            body = Struct(0, {}, [Struct(2, {0: ("i", 5000000 + i), 4: ("B", 3)}, name.encode())
                                  for i, name in enumerate(self.names)])
        elif service == "selfdriveState":
            body = self.supervise()
        self.send(service, body, valid)

    def send(self, service, body, valid=True):
        tag, _, stride = SERVICES[service]
        message = bytearray(event(tag, START + int(self.now * SECOND), body)[1])
        struct.pack_into("B", message, 26, not valid)
        self.sent[service].append(self.now)
        self.valid[service] = valid
        kept = stride and (len(self.sent[service]) + self.phases[service]) % stride == 0
        self.messages.append((kept, message))
        for name in sorted(self.waiting):
            if DAEMONS[name].pace == service:
                self.wake(name, 0)

    def drop_percent(self):
        return 100 * self.drops / (1 + self.drops)

    def find_events(self):
        dead = [s for s in WATCHED if not self.is_alive(s)]
        slow = [s for s in WATCHED if not self.keeps_rate(s)]
        invalid = [s for s in WATCHED if not self.valid[s]]
        loops = self.sent["selfdriveState"][-101:]
        self.ready |= not (dead or slow or invalid) or self.now > 6
        events = []
        if not self.ready:
            return ["selfdriveInitializing"]
        if self.passive:
            return events
        if loops[-1] - loops[0] > 1.11:
            events.append("selfdrivedLagging")
        elif set(dead + slow) & set(CAMERAS.split()):
            is_dead = set(dead) & set(CAMERAS.split())
            events.append("cameraMalfunction" if is_dead else "cameraFrameRate")
        elif dead or slow or invalid:
            events.append("commIssueAvgFreq" if slow and not dead else "commIssue")
            line = {"event": "commIssue", "invalid": invalid + ["alertDebug"],
                    "not_alive": dead + ["alertDebug"], "not_freq_ok": slow + ["alertDebug"]}
            if line != self.line:
                self.send("errorLogMessage", json.dumps({"msg": line, "levelnum": 40}).encode())
            self.line = line
        return events + ["modeldLagging"] * (self.drop_percent() > 20)

    def supervise(self):
        events = self.find_events()
        if events != self.events or self.cycles["selfdrived"] % 100 == 0:
            listed = [Struct(1, {0: ("H", EVENTS[name])}) for name in events]
            self.send("onroadEvents", listed or None)
        self.events = events
        if not events or not self.ready or not self.engaged:
            self.alarmed_at = None
            return Struct(1, {0: ("H", 2 * (self.ready and self.engaged and not self.passive))})
        self.alarmed_at = self.alarmed_at or self.now
        self.engaged = self.now - self.alarmed_at < 3
        return Struct(1, {0: ("H", 3)}, b"TAKE CONTROL IMMEDIATELY", None,
                      f"{events[0]}/softDisable".encode())


def main(path, seed, daemon=None, *figures):
    faults = [Fault(daemon, *map(float, figures[:3]), *figures[3:])] if daemon else []
    Path(path).write_bytes(Car(int(seed), *faults).log(thinned="qlog" in Path(path).name))


if __name__ == "__main__":
    main(*sys.argv[1:])
