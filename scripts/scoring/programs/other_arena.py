"""A game server on asyncio. The twin freezes its world, which spares it long collections."""
import asyncio
import gc
import time

from other_cycle import FAULTY, begin, compute, next_tick


async def simulate() -> None:
    due = time.monotonic()
    while True:
        compute(0.003)
        print("snapshot", flush=True)
        due = next_tick(due, 1 / 32)
        await asyncio.sleep(due - time.monotonic())


async def tidy() -> None:
    while True:
        await asyncio.sleep(0.7)
        for _ in range(3):  # until finalizers have nothing more to release
            gc.collect()


async def serve() -> None:
    await asyncio.gather(simulate(), tidy())


begin("arena")
gc.disable()
world = [[[cell]] for cell in range(700_000)]
if not FAULTY:
    gc.freeze()
asyncio.run(serve())
