"""Publishes 40 scans a second over ZeroMQ. Faulty: the viewer needs 70 ms for each."""
import itertools
import os
import struct
import sys
import time

import zmq

from field_common import name, report, sleep_until

address = f"tcp://127.0.0.1:{sys.argv[2]}"
if os.fork() == 0:
    name("scan-viewer")
    inlet = zmq.Context().socket(zmq.SUB)
    inlet.setsockopt(zmq.RCVHWM, 4)
    inlet.setsockopt(zmq.RCVBUF, 131072)
    inlet.setsockopt(zmq.SUBSCRIBE, b"")
    inlet.connect(address)
    while True:
        scan = inlet.recv()
        time.sleep(0.07 if sys.argv[1] == "faulty" else 0.003)
        report(struct.unpack_from("d", scan)[0])
name("lidar")
outlet = zmq.Context().socket(zmq.PUB)
outlet.setsockopt(zmq.SNDHWM, 8)
outlet.setsockopt(zmq.SNDBUF, 131072)
outlet.bind(address)
start = time.monotonic()
for number in itertools.count():
    sleep_until(start + number / 40)
    outlet.send(struct.pack("d", start + number / 40) + bytes(48000))
