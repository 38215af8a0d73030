"""Results and jobs as entries of a list."""

import re
import time

from webtui.core.answer import Hit
from webtui.core.events import Progress
from webtui.core.text import one_line
from webtui.render.flow import Span
from webtui.tui.job_state import JobState
from webtui.tui.widgets.painted import span
from webtui.tui.widgets.rows import Entry

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_BAR_WIDTH = 10
SPINNER_SECONDS = 0.125
# Only the status line spins: each turn of a spinner repaints its pane, and keys would wait for that.
_BUSY = span("◌ ", "accent")
_MARKS = {"read": span("✓ ", "success"), "snippet": span("~ ", "warning"), "failed": span("✗ ", "error")}


def spinner() -> Span:
    return span(f"{_SPINNER[int(time.monotonic() / SPINNER_SECONDS) % len(_SPINNER)]} ", "accent")


def progress_text(progress: Progress) -> str:
    return f"{progress.done}/{progress.total} {progress.text}" if progress.total else progress.text


def progress_bar(progress: Progress) -> list[Span]:
    if progress.total <= 0:
        return []
    share = min(progress.done / progress.total, 1)
    filled = round(share * _BAR_WIDTH)
    return [
        span(" " + "━" * filled, "primary"),
        span("─" * (_BAR_WIDTH - filled), "rule"),
        span(f" {share:4.0%}"),
    ]


def short_url(url: str) -> str:
    return url.partition("://")[2].removeprefix("www.").removesuffix("/") or url


def site_of(url: str) -> str:
    return re.split("[/?#]", short_url(url))[0]


def result_entry(job: JobState, hit: Hit) -> Entry[Hit]:
    source = job.source_for(hit.url)
    is_being_read = job.is_running and hit.url in job.pages
    mark = _MARKS[source.status] if source else _BUSY if is_being_read else span("· ", "muted")
    about = source.failure.message if source and source.failure else one_line(hit.snippet[:400])
    site = site_of(hit.url)
    place = [
        span(f"  {site}", "primary"),
        span(f" · {hit.date}" if hit.date else short_url(hit.url).removeprefix(site), "muted"),
    ]
    return Entry(
        hit,
        [mark, span(hit.title or hit.url, "strong")],
        [span(f"[{source.n}]", "citation")] if source else [],
        [place, [span(f"  {about}", "muted")]],
    )


def results_caption(job: JobState, denied_since: int) -> str:
    hidden = denied_since + sum(search.hidden for search in job.searches)
    parts = [f"{hidden} hidden by a rule"] if hidden else []
    if job.searches:
        last = job.searches[-1]
        parts.append(last.backend if last.query == job.question else f"{last.backend}: {last.query}")
    return " · ".join(parts)


def job_entry(job: JobState) -> Entry[JobState]:
    title = [_BUSY, span(job.question or short_url(job.url) or job.title)]
    return Entry(job, title, details=[[span(f"  {progress_text(job.progress)}", "muted")]])
