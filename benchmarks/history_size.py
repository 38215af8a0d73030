"""`webtui history list` and the app's first frame, with 10,000 saved turns against an empty store.

python benchmarks/history_size.py
"""

import asyncio
import sys
from contextlib import closing
from statistics import median

from engine_setup import Home, compare, report_ratio, scratch_home
from msgspec.structs import replace
from terminal import Terminal

from tests.support.servers import Site, article
from webtui.config.settings import Settings
from webtui.core.outcome import Outcome, Thread
from webtui.engine.engine import Engine
from webtui.engine.requests import Fetch
from webtui.store.database import Store
from webtui.store.history import History

TURNS, TURNS_PER_THREAD = 10_000, 2
FRAME_RUNS = 15


async def one_real_turn(settings: Settings) -> Outcome:
    paragraphs = [f"A widget of size {n} holds {n * 5} seats, and wants oil every week." for n in range(100)]
    with closing(Site()) as site:
        engine = Engine(settings)
        url = site.serve("/", article("Widgets", *paragraphs))
        outcome = await engine.fetch(Fetch(url, prompt="How many seats does a widget hold?")).outcome()
        await engine.close()
    return outcome


def fill(home: Home) -> None:
    settings = home.settings()
    outcome = asyncio.run(one_real_turn(settings))
    with closing(Store(settings.folders.store_file)) as store:
        history, thread = History(store), Thread()
        for n in range(TURNS):
            thread = thread if n % TURNS_PER_THREAD else Thread()
            turn = replace(outcome, question=f"How many seats does widget {n} hold?")
            history.end_turn(history.begin_turn(thread, turn.question), turn)


def seconds_to_first_frame(home: Home) -> float:
    with Terminal([sys.executable, "-m", "webtui"], {"WEBTUI_HOME": str(home.path)}) as terminal:
        return terminal.seconds_until("Type a question")


if __name__ == "__main__":
    with scratch_home() as full, scratch_home() as empty:
        fill(full)
        compare(
            f"history list, {TURNS:,} turns / none",
            lambda: full.webtui("history", "list"),
            lambda: empty.webtui("history", "list"),
            target=1.5,
        )
        pairs = [(seconds_to_first_frame(full), seconds_to_first_frame(empty)) for _ in range(FRAME_RUNS + 1)]
    report_ratio(
        f"first frame, {TURNS:,} turns / none", *map(median, zip(*pairs[1:], strict=True)), target=1.1
    )
