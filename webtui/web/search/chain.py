"""Trying the back ends in order until one answers."""

import asyncio
import time
from collections.abc import Callable
from datetime import date

from msgspec.structs import replace

from webtui.core.errors import FetchError, ModelFailed, SearchFailed, StorageError, WebtuiError
from webtui.core.events import Results
from webtui.core.journal import Journal, milliseconds_since
from webtui.core.text import counted
from webtui.core.url import Url, parse_url
from webtui.passages.words import query_words
from webtui.policy.rules import Decision
from webtui.web.resources import Resources
from webtui.web.search.choice import backend_names
from webtui.web.search.claude import ClaudeSearch
from webtui.web.search.ddgs import Ddgs
from webtui.web.search.query import DEFAULT_LIMIT, Found, Query, SearchBackend, Statement, with_year
from webtui.web.search.services import Brave, Searxng, Tavily, Wikipedia
from webtui.web.search.sieve import Sieve

MAX_PAGES = 5
_SERVICES: dict[str, Callable[[Resources, Journal], SearchBackend]] = {
    "tavily": lambda resources, _: Tavily(resources),
    "searxng": lambda resources, _: Searxng(resources),
    "brave": lambda resources, _: Brave(resources),
    "wikipedia": lambda resources, _: Wikipedia(resources),
    "ddgs": lambda resources, _: Ddgs(),
    "anthropic": ClaudeSearch,
}


class SearchChain:
    def __init__(
        self,
        journal: Journal,
        resources: Resources,
        decide: Callable[[Url], Decision],
        check: Callable[[], object],
    ) -> None:
        """`decide` gives the rules' view of a result. `check` raises once searching is denied."""
        self._journal, self._resources, self._decide, self._check = journal, resources, decide, check

    async def run(self, query: Query, offline: bool) -> Found:
        names = backend_names(self._resources.settings.config, offline)
        failures: dict[str, WebtuiError] = {}
        for name in names:
            sent = query if name == "library" else self._dated(query)
            sieve = Sieve(query.domains, self._decide, stored=name == "library")
            try:
                found = await self._try(name, sent, sieve)
            except (SearchFailed, FetchError, ModelFailed, StorageError) as error:
                failures[name] = error
                if name != names[-1]:
                    self._journal.note(f"{name} failed, so the next back end was tried: {error}")
                continue
            # The library holds little, and after a failure an empty list would pass for "no results".
            inconclusive = failures or (name == "library" and name != names[-1])
            if found.hits or not inconclusive:
                self._announce(sent, found, sieve)
                return found
        raise _failure(names, failures)

    def _dated(self, query: Query) -> Query:
        if (text := with_year(query.text, date.today().year)) != query.text:
            self._journal.note(f'the query was sent as "{text}"')
        return replace(query, text=text)

    async def _try(self, name: str, query: Query, sieve: Sieve) -> Found:
        self._check()
        self._journal.progress(f'searching {name} for "{query.text}"')
        started = time.monotonic()
        facts: dict[str, object] = {"backend": name, "sites": str(query.domains)}
        summary: tuple[Statement, ...] = ()
        try:
            if name == "library":
                await self._from_library(query, sieve)
            else:
                summary = await self._from_service(name, query, sieve)
            self._check()
            hits = tuple(sieve.kept[: query.limit])
            facts |= {"results": len(hits), "hidden": sieve.hidden or None}
        except WebtuiError as error:
            facts["error"] = str(error)
            raise
        finally:
            self._journal.trace("search", query.text, **facts, ms=milliseconds_since(started))
        return Found(name, hits, summary, sieve.withheld)

    async def _from_service(self, name: str, query: Query, sieve: Sieve) -> tuple[Statement, ...]:
        backend = _SERVICES[name](self._resources, self._journal)
        summary: tuple[Statement, ...] = ()
        for number in range(MAX_PAGES):
            try:
                page = await backend.search(query, number)
            except (SearchFailed, FetchError) as error:
                if not sieve.kept:
                    raise
                self._journal.note(f"{name} gave no further results: {error}")
                break
            summary += page.summary
            has_new = sieve.add(page.hits)
            # A short page that lost nothing to the sieve is all that the service has.
            may_have_more = page.more and has_new and (sieve.withheld or len(page.hits) >= DEFAULT_LIMIT)
            if len(sieve.kept) >= query.limit or not may_have_more:
                break
        return summary

    async def _from_library(self, query: Query, sieve: Sieve) -> None:
        library = self._resources.library
        words = query_words(query.text) or query.text.split()
        sieve.add(
            await asyncio.to_thread(
                library.search, words, query.limit, lambda url: sieve.admits(parse_url(url))
            )
        )
        if not sieve.kept and not await asyncio.to_thread(library.size):
            self._journal.note("the library is empty; `webtui library add URL` fills it")

    def _announce(self, query: Query, found: Found, sieve: Sieve) -> None:
        if sieve.hidden:
            self._journal.note(f"{counted(sieve.hidden, 'result')} hidden by a deny rule")
        if sieve.filtered and not found.hits:
            self._journal.note(
                f"the site filter ({query.domains}) left out {counted(sieve.filtered, 'result')}"
            )
        self._journal.found(Results(query.text, found.backend, found.hits, sieve.hidden))


def _failure(names: list[str], failures: dict[str, WebtuiError]) -> WebtuiError:
    first = next(iter(failures.values()))
    # A dead proxy or a damaged store keeps its own code: no service is at fault.
    if {error.failure.code for error in failures.values()} in ({"proxy"}, {"storage"}):
        return first
    reasons = (f"{name}: {str(failures.get(name, 'found nothing')).rstrip('.')}" for name in names)
    return SearchFailed(f"The search failed. {'; '.join(reasons)}.", first.failure.hint)
