"""The search services that speak JSON over HTTP."""

import html
import re
from typing import Any
from urllib.parse import quote

from msgspec import Struct, field

from webtui.config.schema import Config
from webtui.core.answer import Hit
from webtui.core.errors import SearchFailed
from webtui.core.secrets import secret
from webtui.web.search.endpoint import Endpoint
from webtui.web.search.query import Query, ResultPage
from webtui.web.transport.pool import Transport

_MOST_RESULTS = 20


class Result(Struct):
    """One result, under each of the names that the services give its parts."""

    url: str | None = None
    title: str | None = None
    content: str | None = None
    description: str | None = None
    snippet: str | None = None
    published_date: str | None = None
    searxng_date: str | None = field(default=None, name="publishedDate")
    page_age: str | None = None
    age: str | None = None


class Results(Struct):
    results: list[Result]
    unresponsive_engines: list[Any] = []


def tavily_headers() -> dict[str, str]:
    key = secret("TAVILY_API_KEY")
    return {"Authorization": f"Bearer {key}"} if key else {"X-Tavily-Access-Mode": "keyless"}


class Tavily:
    def __init__(self, config: Config, transport: Transport) -> None:
        self._key = secret("TAVILY_API_KEY")
        limit = (
            "Check your plan's limits at tavily.com."
            if self._key
            else "A free TAVILY_API_KEY lifts the keyless cap."
        )
        hints = {401: "Check TAVILY_API_KEY.", 0: f"Try again later. {limit}"}
        self._endpoint = Endpoint(config, transport, config.search.tavily_url, "/search", hints)

    async def search(self, query: Query, page: int) -> ResultPage:
        # Tavily has no pages, so the second request asks for a longer list.
        count = _MOST_RESULTS if page else min(query.limit, _MOST_RESULTS)
        domains = {"include_domains": query.allowed_hosts, "exclude_domains": query.blocked_hosts}
        reply = await self._endpoint.call(
            Results,
            headers=tavily_headers(),
            post={"query": query.text, "max_results": count}
            | {name: hosts for name, hosts in domains.items() if hosts},
        )
        hits = [
            Hit(each.title or "", each.url or "", each.content or "", each.published_date)
            for each in reply.results
        ]
        return ResultPage(hits, more=count <= len(hits) and count < _MOST_RESULTS)


class Searxng:
    def __init__(self, config: Config, transport: Transport) -> None:
        hints = {
            403: "Enable the json format: add json to search.formats in the instance's settings.yml.",
            429: "The instance's limiter allows few JSON requests. Try later, or exempt this address.",
            302: "A !! shortcut sends a query to another site. Remove it, or check search.searxng_url.",
        }
        self._endpoint = Endpoint(config, transport, config.search.searxng_url or "", "/search", hints)

    async def search(self, query: Query, page: int) -> ResultPage:
        reply = await self._endpoint.call(Results, {"q": query.text, "format": "json", "pageno": page + 1})
        if reply.unresponsive_engines and not reply.results:
            engines = [
                ": ".join(map(str, each)) if isinstance(each, list) else str(each)
                for each in reply.unresponsive_engines
            ]
            message = f"its engines did not answer ({', '.join(engines[:5])})"
            raise SearchFailed(message, "Try again later, or check the instance's engines.")
        hits = [
            Hit(each.title or "", each.url or "", each.content or "", each.searxng_date)
            for each in reply.results
        ]
        return ResultPage(hits, more=bool(hits))


class BraveReply(Struct):
    query: dict[str, Any] = {}
    web: Results | None = None


class Brave:
    def __init__(self, config: Config, transport: Transport) -> None:
        hints = dict.fromkeys((401, 403, 422), "Check BRAVE_API_KEY.")
        self._endpoint = Endpoint(config, transport, config.search.brave_url, "/res/v1/web/search", hints)

    async def search(self, query: Query, page: int) -> ResultPage:
        if not (key := secret("BRAVE_API_KEY")):
            raise SearchFailed("BRAVE_API_KEY is not set", "Set it, or remove brave from search.backends.")
        if len(query.text) > 400 or len(query.text.split()) > 50:
            raise SearchFailed("it takes at most 400 characters and 50 words", "Shorten the query.")
        # A full page costs the same as a short one, and leaves more after filtering.
        parameters = {"q": query.text, "count": _MOST_RESULTS, "offset": page, "text_decorations": "false"}
        reply = await self._endpoint.call(BraveReply, parameters, {"X-Subscription-Token": key})
        hits = [
            Hit(
                html.unescape(each.title or ""),
                each.url or "",
                html.unescape(each.description or ""),
                each.page_age or each.age,
            )
            for each in (reply.web.results if reply.web else ())
        ]
        return ResultPage(hits, more=bool(reply.query.get("more_results_available")))


class WikipediaMatches(Struct):
    search: list[Result]


class WikipediaReply(Struct):
    query: WikipediaMatches
    more: dict[str, Any] | None = field(default=None, name="continue")


class Wikipedia:
    def __init__(self, config: Config, transport: Transport) -> None:
        self._endpoint = Endpoint(config, transport, config.search.wikipedia_url, "/w/api.php", {})

    async def search(self, query: Query, page: int) -> ResultPage:
        count = min(query.limit, 50)
        parameters = {"action": "query", "list": "search", "format": "json", "srsearch": query.text}
        reply = await self._endpoint.call(
            WikipediaReply, parameters | {"srlimit": count, "sroffset": page * count}
        )
        hits = [
            # Its timestamp is that of the last edit, which is no date of publication.
            Hit(
                each.title,
                self._article(each.title),
                html.unescape(re.sub(r"<[^<>]*>", "", each.snippet or "")),
            )
            for each in reply.query.search
            if each.title
        ]
        return ResultPage(hits, more=reply.more is not None)

    def _article(self, title: str) -> str:
        return f"{self._endpoint.url.origin}/wiki/{quote(title.replace(' ', '_'), safe='/:(),')}"
