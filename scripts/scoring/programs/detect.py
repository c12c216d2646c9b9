#!/usr/bin/python3
"""Hands frames from a FIFO to two threads, with at most four frames in hand."""
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

room = threading.Semaphore(4)


def work(frame: bytes) -> None:
    time.sleep(float(sys.argv[1]))
    print(len(frame), flush=True)
    room.release()


with open("frames", "rb") as frames, ThreadPoolExecutor(2) as pool:
    while picture := frames.read(320 * 240):
        room.acquire()
        pool.submit(work, picture)
