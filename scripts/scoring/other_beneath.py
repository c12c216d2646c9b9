"""Causes beneath programs that were written without sight of the rules. Each has a twin."""
import shlex
import shutil

from .case import GSTREAMER, Cause
from .other_threads import FFMPEG, ONE_CORE, as_owner, built, gstreamer, pair, script
from .rig import PROGRAMS, Rig, free_port, is_listening, wait_for

GST_LAUNCH = r"gst-launch-1\.0"


def confined(rig: Rig, cgroup: str, command: str) -> int:
    run = shlex.quote(f"{as_owner(rig)} {command}")
    supervisor = rig.start(f"exec {rig.program('other_confine.py')} {cgroup} --run {run}",
                           as_root=True, read=True)
    assert supervisor.stdout
    return int(supervisor.stdout.readline())


def unshared(rig: Rig, namespace: str, set_up: str, command: str) -> int:
    inside = shlex.quote(f"ulimit -c 0 && {set_up} && exec {as_owner(rig)} {command}")
    return rig.start(f"exec unshare --{namespace} sh -c {inside}", as_root=True).pid


def slice_quota(rig: Rig, faulty: bool) -> int:
    pipeline = gstreamer(
        rig, "videotestsrc name=camera is-live=true pattern=snow num-buffers=600"
        " ! video/x-raw,format=YUY2,width=1280,height=720,framerate=30/1"
        " ! queue name=convert max-size-buffers=3 ! videoconvert ! video/x-raw,format=RGB"
        " ! fdsink sync=false")
    quota = 8_000 if faulty else 150_000
    return confined(rig, f"cpu --nested --set cpu.cfs_quota_us={quota}", pipeline)


def replay(rig: Rig, faulty: bool) -> int:
    return confined(rig, "memory --set memory.limit_in_bytes=80M", script(rig, "replay", faulty))


def alarms(rig: Rig, faulty: bool) -> int:
    return confined(rig, "pids --nested --set pids.max=24", built(rig, "alarms", faulty))


def meter(rig: Rig, faulty: bool) -> int:
    return rig.start(f"ulimit -n 100; exec {script(rig, 'meter', faulty)}").pid


def framestore(rig: Rig, faulty: bool) -> int:
    return unshared(rig, "mount", "mount -t tmpfs -o size=36m shm /dev/shm",
                    built(rig, "framestore", faulty))


def radio(rig: Rig, faulty: bool) -> int:
    tuner = gstreamer(rig, "audiotestsrc is-live=true samplesperbuffer=1024 num-buffers=900"
                      " ! audio/x-raw,format=S16LE,channels=2,rate=48000 ! fdsink")
    return rig.start(f"ulimit -c 0; exec {built(rig, 'demod', faulty)} < <(exec {tuner})").pid


def paused_container(rig: Rig, faulty: bool) -> int:
    pipeline = gstreamer(
        rig, "audiotestsrc name=mic is-live=true wave=pink-noise samplesperbuffer=882"
        " num-buffers=1000 ! audio/x-raw,rate=44100,channels=2 ! queue name=resample"
        " ! audioresample ! audio/x-raw,rate=48000 ! fdsink sync=false")
    return confined(rig, f"freezer --freeze {0.25 if faulty else 0}", pipeline)


def kiosk(rig: Rig, faulty: bool) -> int:
    job = shutil.copy(PROGRAMS / "other_reindex.sh", rig.dir / "reindex")
    rival = f"bash {job} 6 0" if faulty else f"chrt --idle 0 bash {job} 1 0.5"
    # They share a session, since the scheduler may divide a core evenly between sessions.
    return rig.start(f"({ONE_CORE} {rival} &); exec {script(rig, 'kiosk', faulty)}").pid


def uplink(rig: Rig, faulty: bool) -> int:
    port = free_port()
    reader = "pv -q -C -B 64k" + (" -L 1500k" if faulty else "")
    rig.start(f"exec {ONE_CORE} socat TCP-LISTEN:{port},bind=127.0.0.1,rcvbuf=131072"
              f" SYSTEM:'exec {reader} >/dev/null',nofork")
    wait_for(lambda: is_listening(port), "the reader")
    return rig.start(
        f"exec {ONE_CORE} {FFMPEG} -re -f lavfi -i testsrc2=size=480x270:rate=25:duration=20"
        f" -f rawvideo 'tcp://127.0.0.1:{port}?send_buffer_size=131072'").pid


def lidar(rig: Rig, faulty: bool) -> int:
    return unshared(rig, "net", "ip link set lo up", script(rig, "lidar", faulty))


CASES = [
    *pair("gst-slice-quota", slice_quota,
          Cause(f"{GST_LAUNCH}|(camera|convert)(:src)?", "throttled"), GSTREAMER,
          root_sets_up=True, settle=1.5),
    *pair("replay-oom-kill", replay,
          Cause(r"replay|other_replay(\.py)?", "process-down|limit|memory", "(?i)oom|memory"),
          root_sets_up=True),
    *pair("alarms-task-limit", alarms, Cause("alarms|zones", "limit"), root_sets_up=True),
    *pair("meter-descriptors", meter,
          Cause(r"meterd|other_meter(\.py)?", "limit|leak", "(?i)descriptor|files")),
    *pair("framestore-shm-full", framestore,
          Cause("framestore|publisher", "limit|process-down", "/dev/shm"), root_sets_up=True),
    *pair("radio-crash", radio,
          Cause("demod|decoder", "process-down", "(?i)segv|segmentation|signal 11"), GSTREAMER),
    *pair("gst-frozen", paused_container,
          Cause(f"{GST_LAUNCH}|(mic|resample)(:src)?",
                "late|slow|hung|blocked|bottleneck|throttled", "(?i)stop|froz|freez"),
          GSTREAMER, root_sets_up=True, settle=1.2),
    *pair("kiosk-short-rivals", kiosk,
          Cause(r"kiosk|other_kiosk(\.py)?", "cpu-contention|placement")),
    *pair("uplink-slow-reader", uplink, Cause("pv", "bottleneck|slow"),
          ("ffmpeg", "socat", "pv"), settle=1.2),
    *pair("lidar-udp-drops", lidar,
          Cause(r"lidar-driver|other_lidar(\.py)?", "packet-drops|dropping"), ("iproute2",),
          root_sets_up=True),
]
