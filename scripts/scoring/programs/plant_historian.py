"""A historian stores 20 samples a second in SQLite, and a report reads them every few seconds.

Fault: the report keeps its transaction open while it sends its pages to the printer.
"""
import itertools
import os
import sqlite3
import sys
import time
from pathlib import Path


def connect() -> sqlite3.Connection:
    database = sqlite3.connect("history.db", timeout=30, isolation_level=None)
    database.execute("PRAGMA synchronous = OFF")
    database.execute("CREATE TABLE IF NOT EXISTS samples (at REAL, value REAL)")
    return database


def report() -> None:
    Path("/proc/self/comm").write_text("shift-report")
    database = connect()
    time.sleep(2)
    while True:
        time.sleep(1.3)
        database.execute("BEGIN")
        database.execute("SELECT avg(value), max(value) FROM samples").fetchall()
        if sys.argv[1] != "faulty":
            database.commit()
        time.sleep(1.2)  # the printer
        database.commit()


def main() -> None:
    connect().close()
    if os.fork() == 0:
        report()
    Path("/proc/self/comm").write_text("historian")
    database = connect()
    start = time.monotonic()
    for item in itertools.count():
        due = start + item / 20
        time.sleep(max(0, due - time.monotonic()))
        database.execute("INSERT INTO samples VALUES (?, ?)", (due, item % 17))
        print(item, round((time.monotonic() - due) * 1000, 1), flush=True)


main()
