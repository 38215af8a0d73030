"""A page in the reader, in one of its three views."""

import re
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from webtui.core.anchors import find_fragment
from webtui.core.answer import Quote, Source
from webtui.core.errors import Failure
from webtui.core.page import Document, Reading
from webtui.core.text import rounded
from webtui.tui.job import Job
from webtui.tui.panes.lists import short_url
from webtui.tui.panes.wording import as_text, failure_markdown, key
from webtui.tui.reader.notice import Notice
from webtui.tui.reader.pager import plain_document
from webtui.tui.reader.widget import Reader
from webtui.tui.widgets.painted import span

View = Literal["main content", "whole page", "what the answerer saw"]
_EMPTY = "Open a result, a source or a citation, or fetch a URL, and the page appears here."
_MOST_SEARCHED = 100_000


class Page(Struct, eq=False):
    """One visit to a page. It exists from the moment the page is asked for."""

    job: Job
    n: int | None = None
    """Which of the job's sources. None for a job that reads one page."""
    fragment: str = ""
    quote: Quote | None = None
    claim: str = ""
    """What a citation without a quote was given for."""
    view: View = "main content"
    refusal: Failure | None = None
    """Set while the rules deny a page that was read earlier."""

    @property
    def source(self) -> Source | None:
        return self.job.sources.get(self.n) if self.n else next(reversed(self.job.sources.values()), None)

    @property
    def url(self) -> str:
        return self.source.url if self.source else self.job.url

    @property
    def reading(self) -> Reading | None:
        return self.source.reading if self.source and not self.refusal else None

    @property
    def failure(self) -> Failure | None:
        own = self.source.failure if self.source else None
        return self.refusal or own or (None if self.n else self.job.failure)

    @property
    def views(self) -> dict[View, Document]:
        if not (reading := self.reading):
            return {}
        views: dict[View, Document] = {"main content": reading.document}
        if reading.document.whole:
            views["whole page"] = reading.document.whole
        if self.job.question or reading.mode != "full":
            views["what the answerer saw"] = replace(reading.document, markdown=reading.text, anchors={})
        return views


class PagePane(Reader):
    def __init__(self) -> None:
        super().__init__(Notice([span(_EMPTY, "muted")]), id="page")
        self.page: Page | None = None

    def show_page(self, page: Page) -> None:
        """Open a page where it should open. Nothing moves if it is already showing."""
        document = self._document(page)
        if page is self.page and document == self.document.source:
            return
        self.page = page
        self.caption = short_url(page.url)
        self.show(document)
        if page.reading:
            self._go_to_start(page, page.reading, document)
            self.redraw()

    def _document(self, page: Page) -> Document:
        keymap = self.shell.keymap
        if views := page.views:
            return views.get(page.view) or views["main content"]
        paragraphs = [f"## {as_text(short_url(page.url))}"]
        if page.failure:
            paragraphs.append(failure_markdown(page.failure, keymap, page.job.was_upgraded(page.url)))
        elif page.job.is_running:
            paragraphs.append(f"*Reading…* {key(keymap, 'cancel')} cancels.")
        else:
            paragraphs.append(f"This page was not read. Press {key(keymap, 'reload')} to fetch it.")
        if page.source and page.source.snippet and not page.refusal:
            paragraphs += ["The search service gave this snippet:", f"> {as_text(page.source.snippet)}"]
        return plain_document("\n\n".join(paragraphs))

    def _go_to_start(self, page: Page, reading: Reading, document: Document) -> None:
        if document is not reading.document:
            self.caption = f"{page.view} · {rounded(len(document.markdown))} characters"
        elif page.quote and page.quote.offset is not None:
            self.show_passage(page.quote.offset, page.quote.text)
            return
        elif page.claim and (offset := _closest_passage(reading, page.claim)) is not None:
            self.caption = f"closest passage · {self.caption}"
            self.show_passage(offset, "")
            return
        if page.fragment and (offset := find_fragment(document, page.fragment)) is not None:
            self.show_passage(offset)

    def do_cycle_view(self) -> None:
        if not self.page or len(views := list(self.page.views)) < 2:
            self.shell.tell("This page has no other view: you are seeing all of it.")
            return
        position = views.index(self.page.view) if self.page.view in views else 0
        self.page.view = views[(position + 1) % len(views)]
        self.show_page(self.page)


def _closest_passage(reading: Reading, claim: str) -> int | None:
    """Of the paragraphs that the answerer saw, the one that shares most with the claim."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"[a-z0-9_]{3,}|\d+|[^\W\x00-\x7f]{2}", text.lower()))

    wanted, paragraph = words(claim), re.compile(r"(?:.+\n?)+")
    scored = [
        (len(wanted & words(match[0])), -match.start())
        for start, end in reading.spans
        for match in paragraph.finditer(reading.document.markdown, start, min(end, start + _MOST_SEARCHED))
    ]
    shared, offset = max(scored, default=(0, 0))
    return -offset if shared else None
