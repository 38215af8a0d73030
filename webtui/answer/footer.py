"""The Sources footer. Code builds it from what was fetched; a model never writes it."""

import time
from collections.abc import Sequence

from webtui.core.answer import Source
from webtui.core.markdown import escape, link
from webtui.core.text import duration


def sources_footer(sources: Sequence[Source], now: float | None = None) -> str:
    # Not a markdown list, which viewers renumber: a follow-up's numbers go on from its thread's.
    lines = (f"[{each.n}] {link(each.title, each.url)} — {escape(how_read(each, now))}" for each in sources)
    return "Sources:\n\n" + "  \n".join(lines) if sources else "Sources: none"


def how_read(source: Source, now: float | None = None) -> str:
    if reading := source.reading:
        age = (now or time.time()) - (source.fetched_at or 0)
        copy = f", cached {duration(age)} ago" if source.cached else ""
        return f"read: {reading.mode}, {reading.chars_read:,} of {reading.chars_total:,} characters{copy}"
    reason = f" ({source.failure.message.rstrip('.')})" if source.failure else ""
    if source.failure and not source.snippet:
        return f"failed, not read{reason}"
    return f"snippet-only, not read{reason}"
