"""An asyncio client asks a server 25 times a second, with a timeout.

Faulty: 3.5 s in, the server's handler awaits what never comes, while its loop goes on.
"""
import asyncio
import sys
import time
from pathlib import Path

ROLE, MODE, PORT = sys.argv[1], sys.argv[2], int(sys.argv[3])


async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    onset = time.monotonic() + 3.5
    while line := await reader.readline():
        if MODE == "faulty" and time.monotonic() > onset:
            await asyncio.Event().wait()
        await asyncio.sleep(0.002)
        writer.write(line)
        await writer.drain()


async def inventory() -> None:
    async with await asyncio.start_server(answer, "127.0.0.1", PORT):
        while True:
            await asyncio.sleep(0.5)
            Path("alive").touch()


async def checkout() -> None:
    while True:
        try:
            reader, writer = await asyncio.open_connection("127.0.0.1", PORT)
            break
        except ConnectionRefusedError:
            await asyncio.sleep(0.05)
    while True:
        start = time.monotonic()
        writer.write(b"stock of item 7\n")
        try:
            await asyncio.wait_for(reader.readline(), 1)
            print("reply", round((time.monotonic() - start) * 1000), flush=True)
        except asyncio.TimeoutError:
            print("timed out", file=sys.stderr)
        await asyncio.sleep(start + 0.04 - time.monotonic())


Path("/proc/self/comm").write_text(ROLE)
asyncio.run(inventory() if ROLE == "inventory" else checkout())
