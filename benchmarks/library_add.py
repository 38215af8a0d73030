"""`webtui library add` on 500 pages of Python's documentation, against converting those pages alone.

python benchmarks/library_add.py
"""

from contextlib import closing
from pathlib import Path
from statistics import median

from engine_setup import PYTHON_DOCS, Run, report_memory, report_ratio, scratch_home

from tests.support.servers import Exchange, Site

PAGES, RUNS = 500, 3
CONVERT_ALONE = """
import pathlib, sys
from webtui.extract.convert import to_document

for file in map(pathlib.Path, sys.argv[1:]):
    to_document(file.read_bytes(), "text/html", f"http://127.0.0.1{file}")
"""


def add_and_convert() -> tuple[Run, Run]:
    served: list[Path] = []

    def answer(exchange: Exchange) -> None:
        file = PYTHON_DOCS / exchange.seen.path.lstrip("/")
        if file.suffix == ".html" and file.is_file():
            served.append(file)
            exchange.reply(file.read_bytes())
        else:
            exchange.reply("no such page", 404)

    with closing(Site()) as site, scratch_home() as home:
        site.otherwise = answer
        added = home.webtui("library", "add", site.url("/index.html"), "--max-pages", str(PAGES))
        assert len(served) == PAGES, added.output
        return added, home.python("-c", CONVERT_ALONE, *map(str, served))


if __name__ == "__main__":
    added, converted = zip(*(add_and_convert() for _ in range(RUNS)), strict=True)
    times = (median(run.seconds for run in runs) for runs in (added, converted))
    report_ratio(f"library add of {PAGES} pages / converting them", *times, target=3)
    report_memory("library add", max(run.peak_megabytes for run in added))
