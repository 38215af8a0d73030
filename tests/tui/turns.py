"""Finished turns for the screen to show."""

from pathlib import Path

from webtui.core.answer import LOCAL, Answer, Hit, Quote, Source
from webtui.core.errors import Failure
from webtui.core.outcome import Outcome, Step
from webtui.core.page import Document, Reading

SNAPSHOTS = Path(__file__).parent / "snapshots"


def finished_turn():
    """Written out, so that a change to ranking or to timings cannot move a snapshot."""
    url, page = "https://docs.test/wal", (SNAPSHOTS / "page.md").read_text(encoding="utf-8")
    quote = "The longest time between checkpoints is five minutes."
    offset = page.index(quote)
    document = Document(url, "Write-ahead log", page, "text/markdown")
    reading = Reading(document, "selective", "checkpoints", page[offset:], ((offset, len(page)),))
    refused = Failure("http_status", "The site answered 403 Forbidden", "Open it in a browser.")
    return Outcome(
        "How often are checkpoints made?",
        hits=(Hit(document.title, url, "Settings of the log."), Hit("Tuning", "https://blog.test/", "Tips.")),
        answer=Answer(f"**Checkpoints** [1]\n\n> {page[offset:]}", LOCAL, (Quote(quote, 1, True, offset),)),
        sources=(
            Source(1, url, document.title, reading),
            Source(2, "https://blog.test/", "Tuning", snippet="Tips.", failure=refused),
        ),
        notes=("[2] was not read. The site answered 403 Forbidden",),
        trace=(
            Step("search", "checkpoints", {"backend": "searxng", "results": 2, "ms": 90}),
            Step("hop", url, {"status": 200, "server_markdown": True, "bytes": 460, "cache": "miss"}),
            Step("read", url, {"mode": "selective", "chars_read": 91, "chars_total": 459}),
        ),
    )
