"""The main model's two tools. It gets results and the reader's answers, never a page."""

import asyncio
from collections import Counter

import msgspec

from webtui.answer.checks.checker import Checker
from webtui.answer.checks.references import links
from webtui.answer.inquiry import Inquiry
from webtui.answer.written.page_model import ask_reader
from webtui.answer.written.prompts import MAX_FETCHES, MAX_SEARCHES, fenced
from webtui.core.errors import Failure, ModelFailed, UsageError, WebtuiError, error_from
from webtui.core.text import shorten
from webtui.core.url import absolute_url, parse_url
from webtui.models.request import Block
from webtui.models.service import Models
from webtui.policy.patterns import DomainFilter
from webtui.web.gate import FetchOptions

_LIMITS = {"web_search": MAX_SEARCHES, "web_fetch": MAX_FETCHES}


class SearchInput(msgspec.Struct):
    query: str
    allowed_domains: list[str] | None = None
    blocked_domains: list[str] | None = None


class FetchInput(msgspec.Struct):
    url: str
    prompt: str


class Tools:
    def __init__(self, inquiry: Inquiry, models: Models, checker: Checker) -> None:
        self._inquiry, self._models, self._checker = inquiry, models, checker
        self.calls: Counter[str] = Counter()
        """The well-formed calls so far."""
        self.search_failure: Failure | None = None
        # "Summarise http://localhost:8000/" names a private address as surely as typing it into Fetch.
        typed = (absolute_url(target) for _, target in links(inquiry.journal.question))
        self._typed = {url.address for url in typed if url}

    async def run_all(self, calls: list[Block]) -> list[Block]:
        """Side by side. When one reader fails, the other pages still arrive, for the local answer."""
        results = []
        for result in await asyncio.gather(*map(self._run, calls), return_exceptions=True):
            if isinstance(result, BaseException):
                raise result
            results.append(result)
        return results

    async def _run(self, call: Block) -> Block:
        """Whatever the model can act on comes back to it as a result. Only a model's failure is raised."""
        result = {"type": "tool_result", "tool_use_id": call["id"]}
        try:
            return result | {"content": await self._dispatch(call["name"], call.get("input"))}
        except ModelFailed:
            raise
        except WebtuiError as error:
            return result | {"content": _for_model(error.failure), "is_error": True}

    async def _dispatch(self, name: str, given: object) -> str:
        if name not in _LIMITS:
            raise UsageError(f"There is no tool {name}.", "Use web_search or web_fetch.")
        try:
            if name == "web_search":
                return await self._search(msgspec.convert(given, SearchInput))
            return await self._fetch(msgspec.convert(given, FetchInput))
        except msgspec.ValidationError as error:
            raise UsageError(f"The input of {name} is malformed: {error}.", "Call it again.") from error

    def _count(self, name: str) -> None:
        if self.calls[name] >= _LIMITS[name]:
            raise UsageError(
                f"The limit of {_LIMITS[name]} calls to {name} is reached.", "Answer now with what you have."
            )
        self.calls[name] += 1

    async def _search(self, given: SearchInput) -> str:
        domains = self._inquiry.domains.narrowed(
            DomainFilter(given.allowed_domains or (), given.blocked_domains or ())
        )
        self._count("web_search")
        try:
            found = await self._inquiry.search(given.query, domains)
        except WebtuiError as error:
            if not isinstance(error, UsageError):
                self.search_failure = error.failure
                self._inquiry.journal.note(f"{error} {error.failure.hint}")
            raise
        entries = (
            "\n".join(filter(None, (hit.title, hit.url, hit.date, shorten(hit.snippet, 400))))
            for hit in found.hits
        )
        listing = fenced("\n\n".join(entries)) if found.hits else "No results."
        return f"Search {self.calls['web_search']} of {MAX_SEARCHES}.\n{listing}"

    async def _fetch(self, given: FetchInput) -> str:
        url = parse_url(given.url)
        self._count("web_fetch")
        source = await self._inquiry.read(
            url, "selective", given.prompt, FetchOptions(typed=url.address in self._typed, audience="model")
        )
        if source.failure or not source.reading:
            assert source.failure
            raise error_from(source.failure)
        answer = await ask_reader(self._inquiry, self._models, source, given.prompt)
        self._inquiry.gate.check_fetch(parse_url(source.url))  # it may have been denied meanwhile
        await self._checker.catch_up()
        reading = source.reading
        how = f"{reading.mode}, {reading.chars_read:,} of {reading.chars_total:,} characters"
        said = fenced(f"{source.title}\n{source.url}\n\n{self._checker.checked_text(answer)}")
        return f"Source [{source.n}] was read ({how}). The reader says:\n{said}"


def _for_model(failure: Failure) -> str:
    """Hints speak to the person, of flags and config keys. The model needs others."""
    if failure.code == "usage":
        return f"{failure.message} {failure.hint}"
    advice = "To read it, call web_fetch on that URL." if failure.location else "Go on without it."
    return f"Error ({failure.code}).\n{fenced(failure.message)}\n{advice}"
