#!/usr/bin/python3
"""An asyncio collector on a Unix socket that awaits a pause after each line."""
import asyncio
import sys


async def take(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while await reader.readline():
        await asyncio.sleep(float(sys.argv[1]))
    writer.close()


async def main() -> None:
    server = await asyncio.start_unix_server(take, "ingest.sock")
    await server.serve_forever()


asyncio.run(main())
