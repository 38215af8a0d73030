"""The answerer that needs no model: search, read the best few pages, and quote them."""

import asyncio
import re
from collections.abc import Sequence
from functools import partial

from webtui.answer.extractive.compose import local_answer
from webtui.answer.inquiry import Inquiry
from webtui.answer.question import Question
from webtui.core.answer import LOCAL, Answer, Source
from webtui.core.errors import Failure, TimedOut, error_from
from webtui.core.events import AnswerText
from webtui.core.text import counted
from webtui.core.url import Url, parse_url
from webtui.passages.words import query_words
from webtui.web.gate import FetchOptions
from webtui.web.search.query import Found

PAGES_AT_ONCE = 5
# Once a page is in, the others get this long before a first answer is shown, and then before they are cut.
_SECONDS_TO_PREVIEW = 2.0
_SECONDS_TO_DROP = 8.0
_REFERS_BACK = re.compile(
    r"^(?:and|but|also|what about|how about|what if)\b"
    r"|\b(?:its?|they|them|their|those|these)\b|\b(?:that|this)\W*$",
    re.IGNORECASE,
)
_OTHER_CASE = re.compile(r"(?:and |but )?(?:what about|how about|in|on|for|with)\b", re.IGNORECASE)
_NAME = re.compile(r"(?<= )[A-Z][\w+#-]+")


class ExtractiveAnswerer:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry, self._journal = inquiry, inquiry.journal

    async def about_page(self, question: Question, source: Source) -> Answer:
        return await self.from_sources(question, [source])

    async def research(self, asked: Question) -> Answer:
        question, earlier = self._in_context(asked.query)
        found = await self._search(question)
        candidates = map(parse_url, [*earlier, *(hit.url for hit in found.hits)])
        urls = list({url.address: url for url in candidates}.values())
        if not urls:
            advice = "that your rules and site filter let through" if found.withheld else "for these words"
            return Answer(f"The search found no results {advice}.", LOCAL)
        urls.sort(key=lambda url: self._inquiry.gate.decide(url).effect == "deny")
        for batch in (urls[:PAGES_AT_ONCE], urls[PAGES_AT_ONCE : 2 * PAGES_AT_ONCE]):
            if batch and not self._has_read():
                await self._read(batch, question)

        sources = self._inquiry.tried()
        unread: dict[Failure, str] = {}
        for source in sources:
            if source.failure:
                unread[source.failure] = f"{unread.get(source.failure, '')}[{source.n}]"
        if not any(source.reading or source.snippet for source in sources):
            raise error_from(next(iter(unread)))
        for failure, numbers in unread.items():
            self._journal.note(f"{numbers} was not read. {failure.message.rstrip('.')}. {failure.hint}")
        return await self.from_sources(Question(question, question), sources)

    async def from_sources(self, question: Question, sources: Sequence[Source]) -> Answer:
        self._journal.progress("choosing the best passages")
        size = sum(source.reading.chars_total for source in sources if source.reading)
        return await self._inquiry.compute(partial(local_answer, question.query, sources), size)

    def _in_context(self, question: str) -> tuple[str, list[str]]:
        """A follow-up that leans on the last question gets its words, and the pages that it quoted."""
        turns = self._inquiry.earlier_turns
        if not turns or not _leans_back(question):
            return question, []
        topic = next(
            (turn.question for turn in reversed(turns) if not _leans_back(turn.question)), turns[0].question
        )
        # In "and in PostgreSQL?" the new name takes the place of the old one.
        replaced = _NAME.findall(topic) if _OTHER_CASE.match(question) and _NAME.search(question) else []
        words = [
            word
            for word in query_words(topic)
            if word.lower() not in question.lower() and word not in replaced
        ]
        question = " ".join([question, *words])
        self._journal.note(f'read as a follow-up: "{question}"')
        if replaced:
            return question, []
        quoted = {quote.source for quote in turns[-1].answer.quotes} if turns[-1].answer else set()
        return question, [each.url for each in turns[-1].sources if each.n in quoted]

    async def _search(self, question: str) -> Found:
        found = await self._inquiry.search(question)
        keywords = " ".join(query_words(question))
        # Some engines want every word on the page, "what" and "does" too.
        wants_keywords = found.backend in ("searxng", "wikipedia") and not (found.hits or found.withheld)
        if wants_keywords and len(keywords) > 1 and keywords != question:
            self._journal.note(f'the question found nothing, so its keywords were tried: "{keywords}"')
            return await self._inquiry.search(keywords)
        return found

    async def _read(self, urls: list[Url], question: str) -> None:
        """Read pages side by side. One slow site does not hold up the answer for long."""
        read = partial(
            self._inquiry.read, mode="selective", terms=question, options=FetchOptions(follow=True)
        )
        reads = {asyncio.create_task(read(url)): url for url in urls}
        try:
            await self._wait(set(reads), question)
        finally:
            for task in reads:
                task.cancel()
            await asyncio.wait(reads)
        for task, url in reads.items():
            if task.cancelled():
                message = f"{url.address} was still loading long after the other pages."
                self._inquiry.give_up(url, TimedOut(message, "Fetch it alone.").failure)
            else:
                task.result()

    async def _wait(self, pending: set[asyncio.Task[Source]], question: str) -> None:
        while pending and not self._has_read():
            _, pending = await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
        if pending:
            _, pending = await asyncio.wait(pending, timeout=_SECONDS_TO_PREVIEW)
        if pending:
            preview = await self.from_sources(Question(question, question), self._inquiry.tried())
            self._journal.emit(AnswerText(preview.text))
            self._journal.progress(f"waiting for {counted(len(pending), 'more page')}")
        while pending:
            was_asking = self._inquiry.gate.is_asking()  # the person may take their time over a prompt
            _, pending = await asyncio.wait(pending, timeout=_SECONDS_TO_DROP)
            if not (was_asking or self._inquiry.gate.is_asking()):
                return

    def _has_read(self) -> bool:
        return any(source.reading for source in self._inquiry.tried())


def _leans_back(question: str) -> bool:
    words = len(query_words(question))
    return words == 0 or (words <= 4 and bool(_REFERS_BACK.search(question)))
