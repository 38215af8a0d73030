"""Searching the library: how often the right page is found, and the time at 5,000 pages against 500.

The large library is ten copies of the small one, so every word matches ten times as many sections.

python benchmarks/library_search.py
"""

import tomllib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import cycle
from pathlib import Path

from engine_setup import PYTHON_DOCS, Home, compare, scratch_home
from msgspec.structs import replace

from webtui.core.page import Document
from webtui.extract.convert import to_document
from webtui.passages.words import query_words
from webtui.store.database import Store
from webtui.store.library import Library, StoredPage

SITE = "https://docs.test/"
QUESTIONS = tomllib.loads(Path(__file__).with_name("library_questions.toml").read_text())
ALL_QUESTIONS = [question for table in QUESTIONS.values() for question in table]


def documentation(pages: int) -> dict[str, Document]:
    """By path without `.html`. The pages left out to make a round number are from the C API."""
    files = sorted(PYTHON_DOCS.rglob("*.html"), key=lambda file: ("c-api" in file.parts, file))[:pages]
    paths = [str(file.relative_to(PYTHON_DOCS).with_suffix("")) for file in files]
    return {
        path: to_document(file.read_bytes(), "text/html", SITE + path)
        for path, file in zip(paths, files, strict=True)
    }


@contextmanager
def library_of(documents: dict[str, Document], copies: int) -> Iterator[tuple[Home, Library]]:
    with scratch_home() as home, closing(Store(home.settings().folders.store_file)) as store:
        library = Library(store)
        library.begin_crawl(SITE, SITE, copies * len(documents))
        for copy in range(copies):
            for path, document in documents.items():
                url = f"{SITE}{copy}/{path}"
                page = StoredPage(url, replace(document, url=url, whole=None), 0, private=False)
                library.record_visit(SITE, url, page, found=[], gone=False)
        yield home, library


def paths_found(library: Library, question: str) -> list[str]:
    hits = library.search(query_words(question), 10, lambda url: True)
    return [hit.url.removeprefix(SITE).partition("/")[2] for hit in hits]


def report_ranking(library: Library) -> None:
    for name, table in QUESTIONS.items():
        found = [(paths_found(library, question), set(right)) for question, right in table.items()]
        first, in_five = (sum(bool(right & set(paths[:top])) for paths, right in found) for top in (1, 5))
        print(
            f"{len(table)} {name} questions: a right page is first for {first}, in the top five for {in_five}"
        )


if __name__ == "__main__":
    documents = documentation(500)
    with library_of(documents, 1) as (small_home, small), library_of(documents, 10) as (large_home, large):
        report_ranking(small)
        for_large, for_small = cycle(ALL_QUESTIONS), cycle(ALL_QUESTIONS)
        compare(
            "webtui search, 5,000 pages / 500",
            lambda: large_home.webtui("search", next(for_large)),
            lambda: small_home.webtui("search", next(for_small)),
            target=3,
        )
        compare(
            f"{len(ALL_QUESTIONS)} searches in one process, 5,000 pages / 500",
            lambda: [paths_found(large, question) for question in ALL_QUESTIONS],
            lambda: [paths_found(small, question) for question in ALL_QUESTIONS],
            target=3,
            runs=5,
        )
