"""Results, sources and jobs as entries of a list."""

import time

from webtui.core.answer import Hit, Source
from webtui.core.text import duration, one_line, rounded, shorten
from webtui.render.flow import Span
from webtui.tui.job import Job
from webtui.tui.widgets.painted import span
from webtui.tui.widgets.rows import Entry

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
SPINNER_SECONDS = 0.125
# Only the status line spins: each turn of a spinner repaints its pane, and keys would wait for that.
_BUSY = span("◌ ", "accent")
_MARKS = {"read": span("✓ ", "success"), "snippet": span("~ ", "warning"), "failed": span("✗ ", "error")}


def spinner() -> Span:
    return span(f"{_SPINNER[int(time.monotonic() / SPINNER_SECONDS) % len(_SPINNER)]} ", "accent")


def short_url(url: str) -> str:
    return url.partition("://")[2].removeprefix("www.").removesuffix("/") or url


def result_entry(job: Job, hit: Hit) -> Entry[Hit]:
    source = job.source_for(hit.url)
    is_being_read = job.is_running and hit.url in job.pages
    mark = _MARKS[source.status] if source else _BUSY if is_being_read else span("· ", "muted")
    about = source.failure.message if source and source.failure else one_line(hit.snippet[:400])
    place = [span(f"  {hit.date} " if hit.date else "  ", "muted"), span(short_url(hit.url), "primary")]
    return Entry(
        hit,
        [mark, span(hit.title or hit.url, "strong")],
        [span(f"[{source.n}]", "citation")] if source else [],
        [place, [span(f"  {about}", "muted")]],
    )


def results_caption(job: Job, denied_since: int) -> str:
    hidden = denied_since + sum(search.hidden for search in job.searches)
    parts = [f"{hidden} hidden by a rule"] if hidden else []
    if job.searches:
        last = job.searches[-1]
        parts.append(last.backend if last.query == job.question else f"{last.backend}: {last.query}")
    return " · ".join(parts)


def source_entries(sources: list[Source]) -> list[Entry[Source]]:
    hosts = [shorten(short_url(source.url).partition("/")[0], 24) for source in sources]
    states = [_how_read(source) for source in sources]
    host_width = max(map(len, hosts), default=0)
    state_width = max((len(state.text) for state in states), default=0)
    return [
        Entry(
            source,
            [span(f"[{source.n}] ", "citation"), span(source.title or short_url(source.url))],
            [span(f"{host:<{host_width}}  ", "primary"), state._replace(text=state.text.ljust(state_width))],
        )
        for source, host, state in zip(sources, hosts, states, strict=True)
    ]


def _how_read(source: Source) -> Span:
    if not (reading := source.reading):
        cause = f" · {source.failure.code.replace('_', ' ')}" if source.failure else ""
        return span(f"snippet only{cause}", "warning") if source.snippet else span(f"failed{cause}", "error")
    kind = reading.document.content_type.partition(";")[0].rpartition("/")[2].partition("+")[0]
    age = time.time() - (source.fetched_at or time.time())
    freshness = f"cached {duration(age)}" if source.cached else "live" if age < 60 else f"{duration(age)} ago"
    return span(
        f"{kind} · {rounded(reading.chars_read)} of {rounded(reading.chars_total)} · {freshness}", "muted"
    )


def job_entry(job: Job) -> Entry[Job]:
    title = [_BUSY, span(job.question or short_url(job.url))]
    return Entry(job, title, details=[[span(f"  {job.progress.text}", "muted")]])
