"""A lidar's driver, and the sensor as its child. The fault's socket cannot hold one sweep."""
import os
import socket

from other_cycle import FAULTY, begin, compute, tally, ticks

PACKETS = 64  # in a sweep


def sense(address: tuple[str, int]) -> None:
    begin("sensor")
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    with socket.socket(type=socket.SOCK_DGRAM) as link:
        for sweep in ticks(20):
            for packet in range(PACKETS):
                link.sendto((sweep * PACKETS + packet).to_bytes(1206, "little"), address)


def drive(link: socket.socket) -> None:
    begin("lidar-driver")
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    expected = 0
    while True:
        number = int.from_bytes(link.recv(2048), "little")
        tally.update(cycles=1, missed=number - expected)
        expected = number + 1
        compute(0.00005)


with socket.socket(type=socket.SOCK_DGRAM) as port:
    port.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16_384 if FAULTY else 212_992)
    port.bind(("127.0.0.1", 2368))
    if os.fork():
        drive(port)
    where = port.getsockname()
sense(where)
