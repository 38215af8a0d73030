"""A page that the person opened: from which job, at which place, and in which view."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from webtui.core.answer import Quote, Source
from webtui.core.errors import Failure
from webtui.core.page import Document, Reading
from webtui.engine.requests import Fetch
from webtui.tui.job_state import JobState

View = Literal["main content", "whole page", "what the answerer saw"]


class Visit(Struct, eq=False):
    """It exists from the moment the page is asked for."""

    job: JobState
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

    def is_of(self, url: str) -> bool:
        """Whether `url` is this page's, before or after its redirects."""
        return url.partition("#")[0] in (self.url.partition("#")[0], self.job.url.partition("#")[0] or None)

    @property
    def request(self) -> Fetch:
        """Reads the page again, with the rights that it was first read with."""
        # As a link to itself, a page that the person typed may be private. A result may use Tavily's copy.
        is_own_text = self.reading and self.reading.document.via != "tavily"
        request = self.job.request or Fetch(
            self.url, given_by="page" if is_own_text else "other", referrer=self.url
        )
        return replace(request, prompt="", mode=None, refresh=False)

    @property
    def reading(self) -> Reading | None:
        return self.source.reading if self.source and not self.refusal else None

    @property
    def failure(self) -> Failure | None:
        own = self.source.failure if self.source else None
        return self.refusal or own or (None if self.n else self.job.failure)

    @property
    def notes(self) -> list[str]:
        """A turn's own notes are under its answer."""
        own = self.reading.document.notes if self.reading else ()
        return list(own) if self.job.question else self.job.notes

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
