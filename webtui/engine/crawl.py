"""`library add`: reading a site's folder through the gate, one page at a time."""

import asyncio
import re
from collections import Counter, deque
from contextlib import suppress

from msgspec.structs import replace
from protego import Protego

from webtui.core.errors import (
    Denied,
    FetchError,
    HttpStatusError,
    Redirected,
    Refused,
    Unreadable,
    UnsupportedType,
    UsageError,
    WebtuiError,
)
from webtui.core.events import Note
from webtui.core.journal import Journal
from webtui.core.text import counted
from webtui.core.url import Url, is_loopback, parse_url
from webtui.engine.requests import AddSite
from webtui.store.library import StoredPage
from webtui.web.gate import FetchOptions, Page, Web

ROBOT_NAME = "webtui"
_LINK_TARGET = re.compile(r"\]\(<?([^\s)>#]+)|^ {0,3}\[[^\]\n]+\]: *<?([^\s>#]+)", re.MULTILINE)
_DIRECTIVE = re.compile(r"\s+(?=(?:user-agent|allow|disallow|crawl-delay|sitemap):)", re.IGNORECASE)
_NOT_A_PAGE = re.compile(
    r"\.(?:png|jpe?g|gif|webp|ico|svg|mp[34]|webm|zip|tar|t?gz|bz2|xz|7z|whl|deb|rpm|exe|msi|dmg|iso|epub|woff2?)$",
    re.IGNORECASE,
)
_CODE_BLOCK = r"^[ >*+\d.-]*+(`{3,}+)[^`\n]*+\n.*?(?:^[ >]*+\1|\Z)"
_CODE = re.compile(rf"{_CODE_BLOCK}|(?<!\\)`[^`\n]*+`", re.MULTILINE | re.DOTALL)
_LINKS_KEPT_PER_PAGE_ALLOWED = 50
_TROUBLE = ("network", "timeout", "proxy", "tls")
_TROUBLE_IN_A_ROW = 5


class Crawl:
    def __init__(self, web: Web, journal: Journal, request: AddSite) -> None:
        self._web, self._journal, self._request = web, journal, request
        self._library = web.resources.library
        self._options = FetchOptions(typed=True, allow_http=request.allow_http, cache_use="revalidate")
        self._robots: dict[str, Protego] = {}
        self._folder = ""
        self._targets_seen: set[str] = set()
        self._skipped: Counter[str] = Counter()

    async def run(self) -> None:
        given = parse_url(self._request.url)
        if given.had_credentials:
            self._journal.note("credentials removed from the URL")
        start = await self._start_page(self._web.spellings(given, self._request.allow_http)[0])
        links = self._links_on(start)
        self._folder = _folder_of(start.url, links)
        limit = self._request.max_pages
        states = await asyncio.to_thread(self._library.begin_crawl, self._folder, given.address, limit)
        read = {url for url, state in states.items() if state == "read"}
        if read:
            self._journal.note(f"resuming after {counted(len(read), 'page')}")
        known = set(states) | {start.url.address}
        waiting = deque(url for url in states if url not in read and url != start.url.address)

        link = start.url.address
        page: Page | None = start
        error: WebtuiError | None = None
        trouble = 0
        for _ in range(3 * limit + 10):  # a site may generate links that all fail
            room = max(_LINKS_KEPT_PER_PAGE_ALLOWED * limit - len(known), 0)
            found = [url.address for url in links if url.address not in known and self._is_wanted(url)]
            found = list(dict.fromkeys(found))[:room]
            known.update(found)
            waiting.extend(found)
            if await self._record(link, page, error, found) and page:
                read.add(page.url.address)
                known.add(page.url.address)
            self._journal.progress(link, len(read), min(limit, len(read) + len(waiting)))
            trouble = trouble + 1 if error and _is_trouble(error) else 0
            if error and trouble == _TROUBLE_IN_A_ROW:
                self._journal.note(
                    f"stopped after {trouble} failures in a row; run the command again to resume"
                )
                raise error
            if not waiting or len(read) >= limit:
                break
            await asyncio.sleep(self._delay(start.url))
            link = waiting.popleft()
            try:
                page, error = await self._fetch(parse_url(link)), None
                links = self._links_on(page)
            except (FetchError, Refused, Redirected) as failure:
                page, error, links = None, failure, []

        for reason, count in self._skipped.items():
            self._journal.note(f"{counted(count, 'link')} skipped: {reason}")
        if waiting:
            self._journal.note(
                f"stopped at the limit with {counted(len(waiting), 'link')} left; raise --max-pages to go on"
            )
        self._journal.trace("site", self._folder, pages=len(read))

    async def _start_page(self, url: Url) -> Page:
        self._web.check_fetch(url)
        self._robots[url.origin] = await self._read_robots(url)
        page = await self._fetch(url)
        if page.url.origin not in self._robots:  # its www. twin
            self._robots[page.url.origin] = await self._read_robots(page.url)
            self._check(page.url)
        return page

    async def _read_robots(self, site: Url) -> Protego:
        """No robots.txt allows everything. One that cannot be had allows nothing."""
        try:
            page = await self._fetch(site.join("/robots.txt"), replace(self._options, follow=True))
        except Denied as error:
            raise Denied(f"robots.txt must be read first. {error}", "Allow that one URL too.") from error
        except (Unreadable, UnsupportedType):
            return Protego.parse("")
        except HttpStatusError as error:
            if _is_trouble(error):
                raise
            return Protego.parse("")
        rules = page.document.markdown
        if not page.document.verbatim:  # served as HTML, so conversion joined its lines and escaped them
            rules = _DIRECTIVE.sub("\n", rules).replace("\\", "")
        robots = Protego.parse(rules)
        if (delay := robots.crawl_delay(ROBOT_NAME) or 0) > 1:
            self._journal.note(f"robots.txt asks for {delay:g} s between pages")
        return robots

    async def _fetch(self, url: Url, options: FetchOptions | None = None) -> Page:
        # Each page has a journal of its own, or a long crawl would pile up its trace.
        journal = Journal(
            listener=lambda event: self._journal.note(event.text) if isinstance(event, Note) else None
        )
        journal.consents = self._journal.consents
        return await self._web.fetch(journal, url, options or replace(self._options, check=self._check))

    def _check(self, url: Url) -> None:
        """Every hop stays in the folder, and out of what robots.txt closes."""
        if not f"{url.address}/".startswith(self._folder):
            raise Denied(f"{url.address} is outside the folder.", "Add that URL itself.")
        if (robots := self._robots.get(url.origin)) and not robots.can_fetch(url.address, ROBOT_NAME):
            raise Denied(
                f"The site's robots.txt closes {url.address} to crawlers.", "Read it with `webtui fetch`."
            )

    def _is_wanted(self, url: Url) -> bool:
        if not url.address.startswith(self._folder):
            return False
        if _NOT_A_PAGE.search(url.path):
            self._skipped["an image, archive or other file"] += 1
            return False
        if not self._robots[url.origin].can_fetch(url.address, ROBOT_NAME):
            self._skipped["closed by robots.txt"] += 1
            return False
        return True

    def _links_on(self, page: Page) -> list[Url]:
        """Links not met before. The whole page counts, since navigation is how a site is linked."""
        document = page.document.whole or page.document
        prose = "" if document.verbatim else _CODE.sub("code", document.markdown)  # `calls[0](x)` is no link
        targets = (inline or defined for inline, defined in _LINK_TARGET.findall(prose))
        links = []
        for target in dict.fromkeys(targets):
            if target not in self._targets_seen:
                with suppress(UsageError):
                    links.append(self._web.spellings(page.url.join(target), self._request.allow_http)[0])
            if "://" in target and len(self._targets_seen) < 100_000:
                self._targets_seen.add(target)
        return links

    async def _record(
        self, link: str, page: Page | None, error: WebtuiError | None, found: list[str]
    ) -> bool:
        stored = None
        if page and page.storable:
            stored = StoredPage(page.url.address, page.document, page.fetched_at, page.private)
        elif isinstance(error, HttpStatusError):
            self._skipped[f"status {error.status}"] += 1
        else:
            self._skipped[error.failure.code.replace("_", " ") if error else "marked no-store"] += 1
        gone = not stored and (
            not error or (isinstance(error, HttpStatusError) and error.status in (404, 410))
        )
        await asyncio.to_thread(self._library.record_visit, self._folder, link, stored, found, gone)
        return stored is not None

    def _delay(self, site: Url) -> float:
        usual = 0 if is_loopback(site.host) else self._web.resources.settings.config.library.delay_seconds
        return max(usual, self._robots[site.origin].crawl_delay(ROBOT_NAME) or 0)


def _is_trouble(error: WebtuiError) -> bool:
    """The site or the network is down, as opposed to one link being bad."""
    if isinstance(error, HttpStatusError):
        return error.status == 429 or error.status >= 500
    return error.failure.code in _TROUBLE


def _folder_of(start: Url, links: list[Url]) -> str:
    """`/docs` is a folder if its page links to anything under `/docs/`, and else a page in `/`."""
    below = f"{start.origin}{start.path.rstrip('/')}/"
    if any(link.address.startswith(below) for link in links):
        return below
    return f"{start.origin}{start.path.rpartition('/')[0]}/"
