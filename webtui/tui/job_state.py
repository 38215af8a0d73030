"""What the app knows of one job, built up from its events. Every pane is drawn from this."""

import re
from collections.abc import Callable, Collection

from msgspec import Struct
from msgspec.structs import replace

from webtui.core import events
from webtui.core.answer import LOCAL, Answer, Hit, Source
from webtui.core.errors import Failure
from webtui.core.outcome import Outcome, Step
from webtui.engine.requests import Fetch

_CITATION_OR_CODE = re.compile(r"(?s:```.*?(?:```|\Z))|`[^`\n]*`|\[(\d{1,3})\]")


class JobState(Struct, eq=False):
    question: str = ""
    """Empty when a page is only being opened."""
    url: str = ""
    """Empty when the job starts with a search."""
    title: str = ""
    """For a job that has neither."""
    request: Fetch | None = None
    redirects: int = 0
    """How many reported redirects the person followed to get here."""
    progress: events.Progress = events.Progress("starting")
    hits: dict[str, Hit] = {}
    searches: list[events.Results] = []
    pages: dict[str, Source | None] = {}
    """By the URL asked for. None while it is being read."""
    sources: dict[int, Source] = {}
    plan: tuple[events.SubQuestion, ...] = ()
    text: str = ""
    notes: list[str] = []
    steps: list[Step] = []
    outcome: Outcome | None = None
    cancel: Callable[[], object] = lambda: None

    @classmethod
    def saved(cls, outcome: Outcome) -> "JobState":
        job = cls(outcome.question)
        job.apply(events.Done(outcome))
        return job

    @property
    def is_running(self) -> bool:
        return self.outcome is None

    @property
    def failure(self) -> Failure | None:
        return self.outcome.failure if self.outcome else None

    @property
    def answer(self) -> Answer | None:
        return self.outcome.answer if self.outcome else None

    @property
    def has_excerpts(self) -> bool:
        return bool(self.answer and self.answer.by == LOCAL)

    @property
    def cited(self) -> set[int]:
        """The numbers of the sources that the answer so far rests on."""
        if self.answer and self.has_excerpts:  # an excerpt may hold a [1] of its page's own
            return {quote.source for quote in self.answer.quotes if quote.source}
        return {int(number) for number in _CITATION_OR_CODE.findall(self.text) if number}

    def source_for(self, url: str) -> Source | None:
        return self.pages.get(url) or next((each for each in self.sources.values() if each.url == url), None)

    def add_excerpts(self, count: int, denied: Collection[int]) -> None:
        if self.outcome and self.answer:
            allowed = tuple(each for each in self.answer.more if each.quote.source not in denied)
            answer = replace(self.answer, more=allowed).with_more(count)
            self.apply(events.Done(replace(self.outcome, answer=answer)))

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
            case events.Plan(parts):
                self.plan = parts
            case events.Done(outcome):
                self.outcome = outcome
                self.hits = {hit.url: hit for hit in outcome.hits or ()}
                self.sources = {source.n: source for source in outcome.sources}
                self.text = outcome.answer.text if outcome.answer else self.text
                self.notes, self.steps = list(outcome.notes), list(outcome.trace)
