"""What the app knows of one job, built up from its events. Every pane is drawn from this."""

from collections.abc import Callable

from msgspec import Struct

from webtui.core import events
from webtui.core.answer import Hit, Source
from webtui.core.errors import Failure
from webtui.core.outcome import Outcome, Step
from webtui.engine.requests import Fetch


class Job(Struct, eq=False):
    question: str = ""
    """Empty when a page is only being opened."""
    url: str = ""
    """Empty when the job starts with a search."""
    request: Fetch | None = None
    redirects: int = 0
    """How many reported redirects the person followed to get here."""
    progress: events.Progress = events.Progress("starting")
    hits: dict[str, Hit] = {}
    searches: list[events.Results] = []
    pages: dict[str, Source | None] = {}
    """By the URL asked for. None while it is being read."""
    sources: dict[int, Source] = {}
    text: str = ""
    notes: list[str] = []
    steps: list[Step] = []
    outcome: Outcome | None = None
    cancel: Callable[[], object] = lambda: None

    @classmethod
    def saved(cls, outcome: Outcome) -> "Job":
        job = cls(outcome.question)
        job.apply(events.Done(outcome))
        return job

    @property
    def is_running(self) -> bool:
        return self.outcome is None

    @property
    def failure(self) -> Failure | None:
        return self.outcome.failure if self.outcome else None

    def source_for(self, url: str) -> Source | None:
        return self.pages.get(url) or next((each for each in self.sources.values() if each.url == url), None)

    def was_upgraded(self, url: str) -> bool:
        """Whether an http URL was tried as https."""
        asked = {url, self.url}
        return any(
            step.about in asked and step.facts.get("change") == "upgraded to https" for step in self.steps
        )

    def apply(self, event: events.Event) -> None:
        match event:
            case events.Progress():
                self.progress = event
            case events.Note(text):
                self.notes.append(text)
            case events.Traced(step):
                self.steps.append(step)
            case events.Results():
                self.searches.append(event)
                self.hits |= {hit.url: hit for hit in event.hits if hit.url not in self.hits}
            case events.PageStarted(url):
                self.pages[url] = None
            case events.PageEnded(url, source):
                self.pages[url] = self.sources[source.n] = source
            case events.AnswerText(text):
                self.text = text
            case events.Done(outcome):
                self.outcome = outcome
                self.hits = {hit.url: hit for hit in outcome.hits or ()}
                self.sources = {source.n: source for source in outcome.sources}
                self.text = outcome.answer.text if outcome.answer else self.text
                self.notes, self.steps = list(outcome.notes), list(outcome.trace)
