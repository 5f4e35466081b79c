"""A class on one server on loopback: python -m benchmarks.classroom [VISITORS [SECONDS]]

Each visitor goes from page to page, and moves a slider every 4 to 12 seconds. One in five uploads a
table of their own. The driver shares the machine's cores with the server.
"""

import asyncio
import random
import re
import sys
import time

import numpy as np
import psutil

from benchmarks.visitor import Visitor
from matsim_core.examples.simulated import magnets
from tests.browsing import MATSIM, served

# The slider that is moved on each page.
PAGES = {
    "Similarity": "Tolerance",
    "Descriptors": "Cut",
    "Equations": "Generation",
    "XRD": "Cut into",
    "What_if": "Fe",
}


def table(rows, seed):
    return magnets(rows, seed)[0].to_csv(index=False).encode()


async def move(visitor, share):
    label = PAGES[visitor.page]
    for slider, fragment in visitor.find("slider"):
        if slider.label.startswith(label):
            return await visitor.move(slider, fragment, share)
    return None


async def student(url, number, seconds, times):
    rng, end = random.Random(number), time.monotonic() + seconds
    await asyncio.sleep(rng.uniform(0, 20))
    async with Visitor(url) as visitor:
        await visitor.open("Data")
        if number % 5 == 0:
            await visitor.upload(f"visitor{number}.csv", table(100 + number, number))
        while time.monotonic() < end:
            for page in rng.sample(list(PAGES), len(PAGES)):
                await visitor.open(page)
                for _ in range(5):
                    if time.monotonic() < end:
                        await asyncio.sleep(rng.uniform(4, 12))
                        times.append((page, await move(visitor, rng.random())))
        named = {int(own) for body in visitor.heard for own in re.findall(r"visitor(\d+)", body)}
        return visitor.errors, named != ({number} if number % 5 == 0 else set())


async def light_control(url):
    """The 95th percentile of the Equations page's slider."""
    async with Visitor(url) as visitor:
        await visitor.open("Equations")
        await visitor.settle()
        times = []
        for step in range(40):
            times.append(await move(visitor, step % 8 / 10))
            await asyncio.sleep(0.1)
    return np.quantile(times, 0.95)


async def beside_a_search(url, server):
    alone = await light_control(url)
    async with Visitor(url) as busy:
        await busy.open("Data")
        await busy.upload("large.csv", table(6_000, 99))
        for page in ("Similarity", "What_if", "Descriptors"):
            await busy.open(page)
        beside = await light_control(url)
        working = server.cpu_percent(1)
    left = time.monotonic()
    while server.cpu_percent(1) > 10:
        pass
    print(
        f"Light control, 95th percentile: {alone:.2f} s alone, {beside:.2f} s beside three long "
        f"jobs ({working:.0f}% CPU at the end): {beside / alone:.1f}×. The server was idle "
        f"{time.monotonic() - left:.0f} s after their visitor left.",
        flush=True,
    )


async def classroom(url, server, visitors, seconds):
    times, memory = [], []
    everyone = asyncio.gather(*(student(url, k, seconds, times) for k in range(visitors)))
    while not everyone.done():
        memory.append(server.memory_info().rss / 1e9)
        await asyncio.sleep(1)
    errors, crossed = zip(*everyone.result(), strict=True)
    print(f"Errors: {sum(map(len, errors))}; visitors with crossed or lost data: {sum(crossed)}")
    print(*{error for own in errors for error in own}, sep="\n")
    for page in PAGES:
        own = [seconds for name, seconds in times if name == page and seconds]
        median, high = np.quantile(own or [np.nan], [0.5, 0.95])
        print(f"{page}: {len(own)} moves, median {median:.2f} s, 95th percentile {high:.2f} s")
    print("GB, each minute:", *(f"{own:.2f}" for own in memory[::60]), f"peak {max(memory):.2f}")
    for _ in range(2):
        await asyncio.sleep(20)
        print(f"Afterwards: {server.memory_info().rss / 1e9:.2f} GB", flush=True)


async def main(url, visitors=30, seconds=300):
    server = psutil.Process(served.pid)
    await beside_a_search(url, server)
    await classroom(url, server, visitors, seconds)


if __name__ == "__main__":
    with served([*MATSIM, "--no-keep-work"]) as address:
        asyncio.run(main(address, *map(int, sys.argv[1:])))
