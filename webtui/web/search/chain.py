"""Trying back ends in order, and holding their results to the domain filter and the rules."""

import asyncio
import time
from collections.abc import Callable
from datetime import date

from msgspec.structs import replace

from webtui.core.answer import Hit
from webtui.core.errors import FetchError, ModelFailed, SearchFailed, StorageError, WebtuiError
from webtui.core.events import Results
from webtui.core.journal import Journal, milliseconds_since
from webtui.core.text import counted, one_line, shorten
from webtui.core.url import Url, absolute_url, parse_url
from webtui.policy.rules import Decision
from webtui.web.resources import Resources
from webtui.web.search.choice import backend_names
from webtui.web.search.claude import ClaudeSearch
from webtui.web.search.ddgs import Ddgs
from webtui.web.search.query import DEFAULT_LIMIT, Found, Query, ResultPage, SearchBackend, with_year
from webtui.web.search.services import Brave, Searxng, Tavily, Wikipedia

MAX_PAGES = 5
_SERVICES: dict[str, Callable[[Resources], SearchBackend]] = {
    "tavily": Tavily,
    "searxng": Searxng,
    "brave": Brave,
    "wikipedia": Wikipedia,
    "ddgs": lambda resources: Ddgs(),
}


class SearchChain:
    """One search."""

    def __init__(
        self,
        journal: Journal,
        resources: Resources,
        decide: Callable[[Url], Decision],
        check: Callable[[], object],
    ) -> None:
        """`decide` gives the rules' view of a result. `check` raises once searching is denied."""
        self._journal, self._resources, self._decide, self._check = journal, resources, decide, check
        self._hidden: set[str] = set()
        self._filtered = 0

    async def run(self, query: Query, offline: bool) -> Found:
        names = backend_names(self._resources.settings.config, offline)
        failures: dict[str, WebtuiError] = {}
        for name in names:
            self._check()
            sent = (
                query if name == "library" else replace(query, text=with_year(query.text, date.today().year))
            )
            if sent.text != query.text:
                self._journal.note(f'the query was sent as "{sent.text}"')
            self._journal.progress(f'searching {name} for "{sent.text}"')
            started = time.monotonic()
            try:
                found = await (
                    self._from_library(sent) if name == "library" else self._from_service(name, sent)
                )
            except (SearchFailed, FetchError, ModelFailed, StorageError) as error:
                failures[name] = error
                self._journal.trace(
                    "search", sent.text, backend=name, error=str(error), ms=milliseconds_since(started)
                )
                if name != names[-1]:
                    self._journal.note(f"{name} failed, so the next back end was tried: {error}")
                continue
            self._check()
            facts = {
                "results": len(found.hits),
                "hidden": len(self._hidden) or None,
                "sites": str(query.domains),
            }
            self._journal.trace("search", sent.text, backend=name, **facts, ms=milliseconds_since(started))
            # The library holds little, and after a failure an empty list would pass for "no results".
            if found.hits or not (failures or (name == "library" and name != names[-1])):
                return self._announce(sent, found)
        raise _failure(names, failures)

    def _announce(self, query: Query, found: Found) -> Found:
        if self._hidden:
            self._journal.note(f"{counted(len(self._hidden), 'result')} hidden by a deny rule")
        if self._filtered and not found.hits:
            self._journal.note(
                f"the site filter ({query.domains}) left out all {counted(self._filtered, 'result')}"
            )
        self._journal.found(Results(query.text, found.backend, found.hits, len(self._hidden)))
        return replace(found, withheld=len(self._hidden) + self._filtered)

    async def _from_service(self, name: str, query: Query) -> Found:
        backend = (
            _SERVICES[name](self._resources)
            if name in _SERVICES
            else ClaudeSearch(self._resources, self._journal)
        )
        hits: list[Hit] = []
        seen: set[str] = set()
        page = first = await _ask(backend, query, 0)
        for number in range(1, MAX_PAGES + 1):
            new = [
                (url, hit) for hit in page.hits if (url := absolute_url(hit.url)) and _first_sight(url, seen)
            ]
            kept = [
                _tidy(hit, url) for url, hit in new if self._passes(url, query, self._decide(url).denies_site)
            ]
            hits += kept
            # A short page that lost nothing to the filters is all that the service has.
            worth_more = page.more and new and (len(kept) < len(new) or len(page.hits) >= DEFAULT_LIMIT)
            if len(hits) >= query.limit or not worth_more or number == MAX_PAGES:
                break
            try:
                page = await _ask(backend, query, number)
            except (SearchFailed, FetchError) as error:
                if not hits:
                    raise
                self._journal.note(f"{name} gave no further results: {error}")
                break
        summary = (
            replace(each, urls=tuple(str(absolute_url(url)) for url in each.urls)) for each in first.summary
        )
        return Found(name, tuple(hits[: query.limit]), tuple(summary))

    async def _from_library(self, query: Query) -> Found:
        from webtui.passages.words import query_words

        def wanted(address: str) -> bool:
            # A snippet from the library is the page's own text, so any deny hides it.
            url = parse_url(address)
            return self._passes(url, query, self._decide(url).effect == "deny")

        library = self._resources.library
        hits = await asyncio.to_thread(
            library.search, query_words(query.text) or query.text.split(), query.limit, wanted
        )
        if not hits and not await asyncio.to_thread(library.size):
            self._journal.note("the library is empty; `webtui library add URL` fills it")
        allowed = [self._decide(parse_url(hit.url)).effect == "allow" for hit in hits]
        shown = (
            _tidy(hit if ok else replace(hit, snippet=""), parse_url(hit.url))
            for hit, ok in zip(hits, allowed, strict=True)
        )
        return Found("library", tuple(shown))

    def _passes(self, url: Url, query: Query, is_denied: bool) -> bool:
        if not query.domains.passes(url):
            self._filtered += 1
            return False
        if is_denied:
            self._hidden.add(url.address)
        return not is_denied


async def _ask(backend: SearchBackend, query: Query, page: int) -> ResultPage:
    try:
        return await backend.search(query, page)
    except TimeoutError:
        raise SearchFailed("it did not answer in time", "Try again later.") from None


def _first_sight(url: Url, seen: set[str]) -> bool:
    page = url.authority.removeprefix("www.") + url.target.removesuffix("/")
    is_new = page not in seen
    seen.add(page)
    return is_new


def _tidy(hit: Hit, url: Url) -> Hit:
    title = shorten(one_line(hit.title), 300) or url.address
    return Hit(
        title, str(url), shorten(one_line(hit.snippet), 1000), shorten(one_line(hit.date or ""), 40) or None
    )


def _failure(names: list[str], failures: dict[str, WebtuiError]) -> WebtuiError:
    first = next(iter(failures.values()))
    # With one back end, a dead proxy or a damaged store keeps its own code: the service is not at fault.
    if len(names) == 1 and first.code in ("proxy", "storage"):
        return first
    reasons = [
        f"{name}: {str(failures[name]).rstrip('.')}" if name in failures else f"{name}: found nothing"
        for name in names
    ]
    return SearchFailed(f"The search failed. {'; '.join(reasons)}.", first.failure.hint)
