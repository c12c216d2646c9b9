"""Takes frames from a socket. Faulty: at 4 s it waits for a rotation that never ends."""
import socket
import sys
import threading
import time

from field_common import name, report

name("archiver")
connection, _ = socket.create_server(("127.0.0.1", int(sys.argv[2]))).accept()
connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
stream = connection.makefile("rb")
stream.read(19200)
start = time.monotonic()
number = 0
while stream.read(19200):
    number += 1
    report(start + number / 25)
    if sys.argv[1] == "faulty" and number == 100:
        threading.Event().wait()
