"""Answers from pages in memory, ranked by words, with no network and no event loop."""

from webtui.answer.extractive.compose import Wishes, compose
from webtui.answer.findings import usable
from webtui.answer.rankers.by_words import rank_by_words
from webtui.answer.rankers.standing import with_standing
from webtui.core.answer import Source
from webtui.core.page import Document
from webtui.passages.gathering import gather
from webtui.passages.reading import read, unchosen


def source(
    markdown, question, n=1, mode="selective", limit=8000, verbatim=False, title="Title", url="", **facts
):
    document = Document(url or f"https://docs.test/{n}", title, markdown, "text/html", verbatim, **facts)
    is_open = (mode, limit) == ("selective", 8000)
    reading = unchosen(document, question) if is_open else read(document, mode, question, limit=limit)
    return Source(n, document.url, document.title, reading)


def local_answer(question, sources, **wishes):
    sources, readings = usable(sources)
    return compose(with_standing(rank_by_words(gather(question, readings))), sources, Wishes(**wishes)).answer


def ask(question, *pages, **options):
    return local_answer(question, [source(page, question, n, **options) for n, page in enumerate(pages, 1)])
