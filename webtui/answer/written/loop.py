"""The answerer with models: the main model's research loop, and the reader on one page."""

from datetime import date

from webtui.answer.checks.checker import Checker
from webtui.answer.checks.references import citations, links
from webtui.answer.inquiry import Inquiry
from webtui.answer.prose import masked
from webtui.answer.question import Question
from webtui.answer.written.page_model import ask_reader
from webtui.answer.written.prompts import TOOLS, fenced, main_system
from webtui.answer.written.streaming import AnswerStream
from webtui.answer.written.tools import Tools
from webtui.core.answer import LOCAL, Answer, Source
from webtui.core.errors import Failure, ModelFailed, error_from
from webtui.core.events import AnswerText
from webtui.core.text import shorten
from webtui.core.url import absolute_url, parse_url
from webtui.models.request import Block, Request
from webtui.models.service import Models

MAX_WASTED_ROUNDS = 3
CONTEXT_CHARS = 24_000


class ModelAnswerer:
    def __init__(self, inquiry: Inquiry, models: Models, instructions: str) -> None:
        self._models, self._instructions = models, instructions
        self._inquiry, self._journal = inquiry, inquiry.journal
        self._model = inquiry.config.model
        self._checker = Checker(inquiry)

    async def about_page(self, question: Question, source: Source) -> Answer:
        await self._checker.catch_up()
        with AnswerStream(self._journal, self._checker) as stream:
            text = await ask_reader(self._inquiry, self._models, source, question.text, stream)
        if failure := self._inquiry.tried()[0].failure:  # denied while the reader was at work
            raise error_from(failure)
        return self._checker.answer(text, self._model.reader)

    async def research(self, asked: Question) -> Answer:
        question = asked.text
        # The system prompt and the tools never change within a question, or thinking blocks are refused.
        system = main_system(date.today(), self._inquiry.config.answer.max_quote_chars, self._instructions)
        limit = f"\n\n(Sites allowed: {self._inquiry.domains}.)" if self._inquiry.domains else ""
        messages = [*self._earlier_messages(), {"role": "user", "content": question + limit}]
        tools = Tools(self._inquiry, self._models, self._checker)
        wasted = 0
        await self._checker.catch_up()
        while wasted < MAX_WASTED_ROUNDS:
            self._journal.progress(f"{self._model.main} is thinking")
            request = Request("main", self._model.main, system, messages, TOOLS)
            with AnswerStream(self._journal, self._checker) as stream:
                reply = await self._models.reply(self._model, self._journal, question, request, stream)
            if not reply.tool_calls:
                return await self._finish(reply.text, tools.search_failure)
            self._journal.emit(AnswerText(""))  # what it said before calling tools was not the answer
            calls_before = tools.calls.total()
            results = await tools.run_all(reply.tool_calls)
            wasted += tools.calls.total() == calls_before
            messages = [
                *messages,
                {"role": "assistant", "content": reply.blocks},
                {"role": "user", "content": results},
            ]
        raise ModelFailed(
            f"{self._model.main} kept calling tools, past their limits or with bad input, to no end.",
            "Ask a narrower question, or use another model.",
        )

    async def _finish(self, text: str, search_failure: Failure | None) -> Answer:
        inquiry, journal = self._inquiry, self._journal
        inquiry.tried()
        await self._checker.catch_up()
        mask = masked(text)
        inquiry.skip_numbers(n for _, numbers in citations(mask) for n in numbers)
        results = {url.address: url for url in map(parse_url, journal.hits or ())}
        linked = [url.address for _, target in links(mask) if (url := absolute_url(target))]
        relied_on = [results[address] for address in linked if address in results]
        if not relied_on and not inquiry.sources:  # it answered from the results alone
            relied_on = list(results.values())
        journal.list_sources(inquiry.sources.get(each.n, each) for each in map(inquiry.unread, relied_on))

        journal.answer = self._checker.answer(text, self._model.main)
        if not journal.sources and inquiry.earlier_turns:
            journal.list_sources(inquiry.earlier_turns[-1].sources)
        if not journal.sources:
            journal.note("no page was read: this answer comes from the model's own knowledge")
            if search_failure and journal.hits is None:
                raise error_from(search_failure)
        return journal.answer

    def _earlier_messages(self) -> list[Block]:
        """The latest questions and answers that fit, so that a long thread never overflows."""
        messages: list[Block] = []
        room = CONTEXT_CHARS
        for turn in reversed(self._inquiry.earlier_turns):
            assert turn.answer
            listing = "\n".join(f"[{each.n}] {shorten(each.title, 100)} {each.url}" for each in turn.sources)
            said = shorten(turn.answer.text, CONTEXT_CHARS // 3)
            # A local answer is the page's own text, which the main model never sees.
            said = "(Answered with excerpts from these pages.)" if turn.answer.by == LOCAL else said
            said += f"\n\nSources of this answer:\n{fenced(shorten(listing, 4000))}"
            if (room := room - len(turn.question) - len(said)) < 0:
                break
            messages[:0] = [
                {"role": "user", "content": turn.question},
                {"role": "assistant", "content": said},
            ]
        return messages
