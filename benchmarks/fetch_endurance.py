"""A thousand fetches in one process: memory, open files and child processes should level off.

The engine is set up as the app's is, so pages are converted in child processes.

python benchmarks/fetch_endurance.py
"""

import asyncio
import os
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from engine_setup import PYTHON_DOCS, report, scratch_home

from tests.support.servers import Exchange, Site
from webtui.config.settings import Settings
from webtui.engine.engine import Engine
from webtui.engine.requests import Fetch

FETCHES, AT_ONCE = 1000, 10
CACHE_MEGABYTES = 5
PAGES = sorted(PYTHON_DOCS.glob("library/*.html"))[::3][:100]
"""Each hundred fetches read these same pages, under new URLs."""


class Sample(NamedTuple):
    megabytes: float
    """With the children's."""
    open_files: int
    children: int
    cache_megabytes: float


def answer(exchange: Exchange) -> None:
    number = int(exchange.seen.path.strip("/"))
    if number % 50 == 7:
        exchange.reset()
    elif number % 50 == 8:
        exchange.reply("gone", 404)
    else:
        exchange.reply(PAGES[number % len(PAGES)].read_bytes())


def sample(cache_folder: Path) -> Sample:
    children = [pid for file in Path("/proc/self/task").glob("*/children") for pid in _words(file)]
    resident_pages = sum(int(_words(Path("/proc", pid, "statm"))[1]) for pid in ["self", *children])
    return Sample(
        resident_pages * os.sysconf("SC_PAGE_SIZE") / 1e6,
        len(os.listdir("/proc/self/fd")),
        len(children),
        sum(file.stat().st_size for file in cache_folder.iterdir()) / 1e6,
    )


def _words(file: Path) -> list[str]:
    try:
        return file.read_text().split()
    except FileNotFoundError:  # a thread that has just ended
        return []


async def fetch_all(settings: Settings, site: Site) -> list[Sample]:
    """One sample for each hundred fetches."""
    engine = Engine(settings, interactive=True)
    samples, failures = [], 0
    for first in range(0, FETCHES, AT_ONCE):
        jobs = [engine.fetch(Fetch(site.url(f"/{first + n}"), terms="default value")) for n in range(AT_ONCE)]
        failures += sum([(await job.outcome()).failure is not None for job in jobs])
        site.seen.clear()
        if (first + AT_ONCE) % 100 == 0:
            samples.append(sample(settings.folders.cache_file.parent))
    await engine.close()
    assert failures == 2 * FETCHES // 50, f"{failures} fetches failed, and not only the planned ones"
    return samples


def report_level(measure: str, values: list[float], slack: float) -> None:
    half = len(values) // 2
    growth = max(values[half:]) / max(values[:half])
    series = " ".join(f"{value:.0f}" for value in values)
    report(measure, f"{series}; second half / first = {growth:.2f}", f"at most {slack}", growth <= slack)


if __name__ == "__main__":
    with closing(Site()) as site, scratch_home(cache={"max_megabytes": CACHE_MEGABYTES}) as home:
        site.otherwise = answer
        samples = asyncio.run(fetch_all(home.settings(), site))
    report_level("MB after each hundred", [each.megabytes for each in samples], slack=1.1)
    report_level("open files", [each.open_files for each in samples], slack=1.2)
    report_level("child processes", [each.children for each in samples], slack=1)
    largest = max(each.cache_megabytes for each in samples)
    report("cache on disk", f"{largest:.2f} MB", f"at most {CACHE_MEGABYTES} MB", largest <= CACHE_MEGABYTES)
