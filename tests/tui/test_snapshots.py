"""The look of both sizes. To accept a change, run with WEBTUI_UPDATE_SNAPSHOTS=1 and read the diff."""

import os
from pathlib import Path

import pytest

from webtui.core.answer import LOCAL, Answer, Hit, Quote, Source
from webtui.core.errors import Failure
from webtui.core.outcome import Outcome, Step, Thread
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


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_the_start_an_answer_and_a_page(open_app, size):
    async with open_app(size=size) as user:
        screens = [user.screen]
        user.app.main.session.use_thread(Thread(turns=[finished_turn()]))
        for keys in (["f3"], ["enter", "g"]):
            await user.press(*keys)
            screens.append(user.screen)
    snapshot, text = SNAPSHOTS / f"{size[0]}x{size[1]}.txt", "\n\n".join(screens) + "\n"
    if os.environ.get("WEBTUI_UPDATE_SNAPSHOTS"):
        snapshot.write_text(text, encoding="utf-8")
    assert text == snapshot.read_text(encoding="utf-8")
