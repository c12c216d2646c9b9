"""A scripted minute of a device, as a frame log, for screens whose content must be known."""
import datetime
import json

START = datetime.datetime(2026, 1, 31, 14, 2, 0)
TROUBLE = range(20, 30)  # the seconds in which modelV2 is slow


def iso(second):
    return (START + datetime.timedelta(seconds=second)).isoformat(timespec="milliseconds") + "Z"


def process(pid, name, cpu, rss, parent=1, **more):
    return {"pid": pid, "name": name, "user": "comma", "state": "S", "cpuPercent": cpu,
            "waitPercent": 0, "rssMiB": rss, "threads": 1, "core": pid % 4, "parentPid": parent,
            "command": f"/usr/bin/{name}", "startSeconds": 5, **more}


def thread(tid, name, cpu, wait):
    return {"tid": tid, "name": name, "state": "R", "cpuPercent": cpu, "waitPercent": wait,
            "blockedPercent": 0, "core": 3, "affinity": "3", "policy": "fifo", "priority": 54}


def processes(second):
    late = second in TROUBLE
    detail = {"anonymousMiB": 300, "fileMiB": 100, "sharedMiB": 12, "writeBytesPerSecond": 2048,
              "threads": [thread(403, "modeld", 50, 41 if late else 0), thread(404, "gpu", 7.9, 0)]}
    return [process(1, "init", 0, 9, parent=0), process(300, "manager", 1.5, 60),
            process(403, "modeld", 57.9, 412, 300, waitPercent=41 if late else 0, watched=True,
                    threads=2, detail=detail),
            process(407, "loggerd", 80 if late else 4, 30, 300), process(512, "ui", 12, 900, 300)]


def service(name, rate, expected, publisher, pid, status="ok"):
    return {"name": name, "status": status, "rateHz": rate, "expectedHz": expected, "ageMs": 4,
            "intervalP99Ms": 1100 / rate, "intervalMaxMs": 1200 / rate, "publisher": publisher,
            "publisherPid": pid, "subscribers": [{"pid": 512, "name": "ui", "backlogPercent": 2}]}


def tracker(name, value, unit="ms"):
    return {"name": name, "unit": unit, "current": value, "avg": value + 0.5, "std": 0.25,
            "min": value - 1, "max": value + 3}


def stage(name, cpu, full, *trackers):
    return {"name": name, "source": "node", "cpuUserPercent": cpu, "cpuSystemPercent": 2,
            "inputFull": full, "inputFrames": 4, "trackers": list(trackers)}


def findings(second):
    def finding(kind, subject, text, **more):
        return {"kind": kind, "subject": subject, "since": iso(TROUBLE[0]), "text": text,
                "until": iso(second) if second == TROUBLE[-1] else None, **more}
    return [finding("cpu-contention", "modeld", "modeld waits for core 3 behind loggerd", pid=403),
            finding("slow", "modelV2", "modelV2 runs at 16.8 of 20 Hz", cause="modeld")
            ] if second in TROUBLE else []


def frame(second, **changes):
    late = second in TROUBLE
    hops = [("hop.readout", 15, 15), ("hop.frame-model", 60, 75), ("hop.model-plan", 5, 80)]
    return {
        "schemaVersion": 1, "kind": "pipetop-frame", "time": iso(second), "host": "tici",
        "monotonic": 1000 + second, "windowSeconds": 10,
        "system": {"uptimeSeconds": 11520 + second, "cpuPercent": 46, "memoryPercent": 61,
                   "temperatureC": 71, "endToEndMs": 80, "diskLatencyMs": 3.5, "dirtyMiB": 18,
                   "cores": [{"id": 0, "online": True, "busyPercent": 92, "stealPercent": 7.5},
                             {"id": 3, "online": False}],
                   "temperatures": [{"name": "gpu0", "celsius": 71}]},
        "sources": [{"name": "bus", "type": "bus", "status": "available", "detail": "3 queues"},
                    {"name": "node", "type": "kotekan", "status": "available", "roundTripMs": 2.5}],
        "findings": findings(second),
        "events": [{"kind": "log", "subject": "kernel", "time": iso(second), "count": 1,
                    "text": "i2c timed out"}] if second == 45 else [],
        "services": [service("carState", 100, 100, "card", 0),
                     service("controlsState", 100, 100, "controlsd", 0),
                     service("modelV2", 16.8 if late else 20, 20, "modeld", 403,
                             "slow" if late else "ok")],
        "processes": processes(second),
        "stages": [stage("/science/beamform", 96, 3, tracker("work_time", 60 + second),
                         tracker("lost_samples", 7, "count")),
                   stage("/writer", 8, 0, tracker("write_time", 1.5))],
        "buffers": [{"name": "voltage_buf", "source": "node", "fullFrames": 3, "frames": 4,
                     "producers": ["/gen"], "consumers": ["/science/beamform"]}],
        "latencies": [{"name": "modelV2.interval", "count": 200, "p50Ms": 50, "p90Ms": 51,
                       "p95Ms": 52, "p99Ms": 118 if late else 53, "maxMs": 120}],
        "hops": [{"name": name, "meanMs": mean, "totalMeanMs": total, "lost": 0, "p50Ms": mean,
                  "sharePercent": mean * 100 / 80} for name, mean, total in hops],
        **changes}


def write(path, frames=None):
    frames = frames or [frame(second) for second in range(60)]
    path.write_text("".join(json.dumps(each) + "\n" for each in frames))
    return path
