"""A deep run with six sub-questions against one with a single sub-question, under scripted delays.

A model call takes 2 s, a search 0.5 s and a page 0.3 s. Each sub-question finds five pages of its own,
on five sites. Converting, ranking and checking them is real work.

python benchmarks/model_deep.py
"""

import asyncio
import time
from contextlib import ExitStack, closing
from itertools import count

from engine_setup import PYTHON_DOCS, compare, scratch_home

from tests.support.model import Researcher, says
from tests.support.servers import Exchange, Site
from webtui.engine.engine import Engine
from webtui.engine.requests import Ask

# Pages of 25 to 100 kB. The first of each row answers the question.
TOPICS = {
    "How does heappush keep the heap invariant?": "heapq bisect queue copy array",
    "How does textwrap shorten a text?": "textwrap fnmatch glob shlex reprlib",
    "How does secrets make a URL-safe token?": "secrets hmac base64 uuid getpass",
    "When is a TemporaryDirectory removed?": "tempfile filecmp fileinput atexit stat",
    "Which compresslevel does gzip use by default?": "gzip bz2 zlib lzma zipapp",
    "How does timeit repeat a measurement?": "timeit sched trace bdb pprint",
}
_runs = count()


class SlowResearcher(Researcher):
    def answer(self, exchange: Exchange) -> None:
        time.sleep(2)
        super().answer(exchange)


def serve_page(exchange: Exchange) -> None:
    time.sleep(0.3)
    exchange.reply((PYTHON_DOCS / "library" / exchange.seen.path.rpartition("/")[2]).read_bytes())


def serve_results(exchange: Exchange, sites: list[Site]) -> None:
    time.sleep(0.5)
    run, names = next(_runs), TOPICS[exchange.seen.query["q"]].split()  # new URLs, so that none is cached
    urls = [site.url(f"/{run}/{name}.html") for site, name in zip(sites, names, strict=True)]
    exchange.reply({"results": [{"url": url} for url in urls]})


async def ask(engine: Engine, model: Researcher, sub_questions: int) -> None:
    model.route("plan", says("\n".join(f"- {each}" for each in list(TOPICS)[:sub_questions])))
    model.seen.clear()
    outcome = await engine.ask(Ask("Compare these modules.", depth="deep")).outcome()
    assert not outcome.failure and len(model.requests("findings")) == sub_questions, outcome.notes


if __name__ == "__main__":
    with ExitStack() as stack:
        search, *sites = (stack.enter_context(closing(Site())) for _ in range(6))
        model = stack.enter_context(closing(SlowResearcher()))
        search.route("/search", lambda exchange: serve_results(exchange, sites))
        for site in sites:
            site.otherwise = serve_page
        config = {
            "model": {"base_url": model.url("")},
            "search": {"searxng_url": search.url("")},
            "fetch": {"local_hosts": ["127.0.0.1"]},
        }
        engine = Engine(stack.enter_context(scratch_home(**config)).settings())
        loop = stack.enter_context(asyncio.Runner())
        compare(
            "deep with six sub-questions / one",
            lambda: loop.run(ask(engine, model, sub_questions=6)),
            lambda: loop.run(ask(engine, model, sub_questions=1)),
            target=1.5,
            runs=3,
        )
        loop.run(engine.close())
