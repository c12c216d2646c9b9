"""Twice a second, fetches a batch from a loopback server, handles it and sleeps."""
import itertools
import os
import socket
import time

from field_common import name, report, sleep_until

listener = socket.create_server(("127.0.0.1", 0))
if os.fork() == 0:
    name("broker")
    client, _ = listener.accept()
    while client.recv(1):
        time.sleep(0.02)
        client.sendall(bytes(2000))
    os._exit(0)
name("poller")
server = socket.create_connection(listener.getsockname())
start = time.monotonic()
for number in itertools.count():
    sleep_until(start + number / 2)
    server.sendall(b"?")
    for _byte in server.recv(2000, socket.MSG_WAITALL):
        sum(range(200))
    report(start + number / 2)
