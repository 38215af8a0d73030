"""The reader model: one page and one prompt in, plain text out."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable

from msgspec.structs import replace

from webtui.answer.inquiry import Inquiry
from webtui.answer.written.prompts import READER_SYSTEM, reader_message
from webtui.core.answer import Source
from webtui.core.page import Reading
from webtui.models.request import Request
from webtui.models.service import Models

MAX_PARTS = 8


async def ask_reader(
    inquiry: Inquiry,
    models: Models,
    source: Source,
    prompt: str,
    on_text: Callable[[str], object] = lambda piece: None,
) -> str:
    """A page over the budget is read in parts, side by side, and one more call joins their answers."""
    assert source.reading
    config, journal = inquiry.config, inquiry.journal

    async def call(content: str, task: str, on_text: Callable[[str], object] = lambda piece: None) -> str:
        message = reader_message(
            f"{source.title}\n{source.url}\n\n{content}", task, config.answer.max_quote_chars
        )
        request = Request(
            "reader", config.model.reader, READER_SYSTEM, [{"role": "user", "content": message}]
        )
        return (await models.reply(config.model, journal, source.url, request, on_text)).text

    journal.progress(f"{config.model.reader} is reading {source.url}")
    parts = _parts(source.reading.text, config.model.reader_chars)
    if len(parts) <= 1:
        return await call(source.reading.text, prompt, on_text)

    note = f"{source.url} is over the reader's budget, so it was read in {len(parts)} parts and summarised"
    if (sent := sum(map(len, parts))) < len(source.reading.text):
        note += (
            f"; that is the cap, and the last {len(source.reading.text) - sent:,} characters were not read"
        )
        journal.sources[source.n] = replace(source, reading=_beginning(source.reading, sent))
    journal.note(note)
    tasks = [
        f"This is part {number} of {len(parts)} of the page.\n\n{prompt}"
        for number in range(1, len(parts) + 1)
    ]
    answers = await _side_by_side(map(call, parts, tasks))
    joined = "\n\n".join(f"From part {number}:\n{answer}" for number, answer in enumerate(answers, 1))
    return await call(
        joined, f"These are answers from each part of one page. Give one answer.\n\n{prompt}", on_text
    )


def _parts(text: str, size: int) -> list[str]:
    parts: list[str] = []
    start = 0
    while start < len(text) and len(parts) < MAX_PARTS:
        end = start + size
        if end < len(text):
            end = text.rfind("\n", end - size // 10, end) + 1 or end
        parts.append(text[start:end])
        start = end
    return parts


def _beginning(reading: Reading, length: int) -> Reading:
    """Only the full mode passes the cap, and it has one span."""
    start = reading.spans[0][0]
    return replace(reading, text=reading.text[:length], spans=((start, start + length),))


async def _side_by_side(work: Iterable[Awaitable[str]]) -> list[str]:
    """Like `asyncio.gather`, but the first failure stops the rest."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
