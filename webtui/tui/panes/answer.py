"""The answer to one turn, with its quotes highlighted."""

from collections.abc import Iterator

from webtui.core.answer import LOCAL, Quote, Usage
from webtui.core.text import rounded, shorten
from webtui.tui.job import Job
from webtui.tui.keymap import Keymap
from webtui.tui.panes.wording import as_text, failure_markdown, key, notes_markdown
from webtui.tui.reader.document import Place, Stretch
from webtui.tui.reader.links import PlacedLink, links_from
from webtui.tui.reader.notice import Notice
from webtui.tui.reader.pager import plain_document
from webtui.tui.reader.widget import Reader

_CLAIM_CHARS = 300


class AnswerPane(Reader):
    def __init__(self) -> None:
        super().__init__(id="answer")
        self._job: Job | None = None
        self._was_running = False
        self._quote_at: dict[Stretch, Quote] = {}

    def show_welcome(self, notice: Notice) -> None:
        if notice.source != self.document.source:
            self._job, self.caption = None, ""
            self.load(notice)

    def show_job(self, job: Job) -> None:
        document = plain_document("\n\n".join(_paragraphs(job, self.shell.keymap)))
        if job is self._job and document == self.document.source and self._was_running == job.is_running:
            return
        if job is self._job:
            self.update(document, citations=True)
        else:
            self.show(document, citations=True)
        self._job, self._was_running = job, job.is_running
        self._quote_at = dict(self._place_quotes(job))
        self.quotes = [stretch for stretch, quote in self._quote_at.items() if quote.on_page]
        self.caption = _caption(job)
        self.redraw()

    def quote_for(self, citation: PlacedLink) -> Quote | None:
        """A citation's quote. An excerpt follows its citation, and a model's quote comes before it."""
        quotes = [
            (at.start, quote) for at, quote in self._quote_at.items() if quote.source == citation.target
        ]
        here = citation.stretch.start
        if self._job and _is_local(self._job):
            return next((quote for start, quote in quotes if start > here), None)
        paragraph = Place(here.chunk, self.document.flow(here.chunk).text.rfind("\n", 0, here.at))
        return next((quote for start, quote in reversed(quotes) if paragraph < start < here), None)

    def claim_before(self, citation: PlacedLink) -> str:
        chunk, at = citation.stretch.start
        return self.document.flow(chunk).text[max(at - _CLAIM_CHARS, 0) : at].rpartition("\n")[2]

    def _place_quotes(self, job: Job) -> Iterator[tuple[Stretch, Quote]]:
        if not (job.outcome and job.outcome.answer):
            return
        start = Place(0, self.document.flow(0).blocks[0].end)
        for quote in job.outcome.answer.quotes:
            if _is_local(job):  # the section's title, above the excerpt, may hold the same words
                label = next(
                    (each for each in links_from(self.document, start, 1) if each.target == quote.source),
                    None,
                )
                start = label.stretch.end if label else start
            if stretch := self.document.find_quote(quote.text, start):
                yield stretch, quote
                start = stretch.end


def _is_local(job: Job) -> bool:
    return bool(job.outcome and job.outcome.answer and job.outcome.answer.by == LOCAL)


def _paragraphs(job: Job, keymap: Keymap) -> Iterator[str]:
    yield f"## {as_text(shorten(job.question, 300))}"
    if job.failure:
        yield failure_markdown(job.failure, keymap, job.was_upgraded(job.url))
    if job.outcome and job.outcome.interrupted:
        yield f"**Interrupted.** Press {key(keymap, 'focus_search')} to ask again or go on."
    if job.text:
        yield job.text
    elif job.is_running:
        yield "*Reading…*" if job.hits or job.url else "*Searching…*"
    if not job.is_running:
        yield from notes_markdown(job.notes)


def _caption(job: Job) -> str:
    if not (job.outcome and job.outcome.answer):
        return ""
    if _is_local(job) and not job.outcome.usage:
        return "excerpts, chosen locally"
    return f"{job.outcome.answer.by} · {usage_summary(list(job.outcome.usage.values()))}"


def usage_summary(usages: list[Usage]) -> str:
    tokens = f"{rounded(sum(usage.input_tokens + usage.output_tokens for usage in usages))} tokens"
    costs = [usage.cost_usd for usage in usages if usage.cost_usd is not None]
    prices = [f"${sum(costs):.4f}"] * bool(costs) + ["price unknown"] * (len(costs) < len(usages))
    return " · ".join([tokens, " + ".join(prices)] if prices else [tokens])
