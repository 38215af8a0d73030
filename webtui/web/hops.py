"""One hop of a fetch: from the cache, from a request already under way, or from the network."""

import asyncio
import math
import time
from functools import partial
from typing import TYPE_CHECKING, Literal

from msgspec import Struct
from msgspec.structs import replace

from webtui.background.deadline import Deadline
from webtui.core.errors import FetchError, HttpStatusError, Offline, StorageError, UsageError
from webtui.core.journal import Journal, milliseconds_since
from webtui.core.page import Document
from webtui.core.text import duration, one_line, rounded
from webtui.core.url import Url
from webtui.store.cache import Hop
from webtui.web.refusals import bad_status, private_address
from webtui.web.resources import Resources

if TYPE_CHECKING:
    from httpx import Headers

    from webtui.web.http import Reply

ACCEPT = "text/markdown, text/html, */*"
REDIRECT_STATUSES = (301, 302, 303, 307, 308)
_RETRY_PAUSE_SECONDS = 0.25
_BYTES_PER_TAG = 25

CacheUse = Literal["normal", "revalidate", "refresh", "offline"]


class Trip(Struct):
    """What the hops of one fetch share."""

    journal: Journal
    about: str
    deadline: Deadline
    cache_use: CacheUse
    spellings: tuple[Url, ...] = ()
    """The URLs by which the present hop passed the rules."""
    retried: bool = False


class Hops:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._under_way: dict[str, asyncio.Future[Hop | FetchError | None]] = {}

    async def take(self, trip: Trip, url: Url, public_only: bool) -> tuple[Hop, bool]:
        """The hop, and whether it came from the cache. Two fetches of one URL make one request."""
        while other := self._under_way.get(url.address):
            shared = await asyncio.shield(other)
            if isinstance(shared, FetchError) and trip.cache_use != "offline":
                raise shared
            if isinstance(shared, Hop):
                trip.journal.trace(
                    "hop", trip.about, url=url.address, **_facts(shared), cache="shared request"
                )
                return _checked(shared, url, public_only), False

        ending: Hop | FetchError | None = None  # None sends those who wait on their own way
        self._under_way[url.address] = asyncio.get_running_loop().create_future()
        try:
            hop, cached = await self._take_alone(trip, url, public_only)
            ending = None if cached else hop
            return hop, cached
        except FetchError as error:
            ending = None if isinstance(error, Offline) else error
            raise
        finally:
            self._under_way.pop(url.address).set_result(ending)

    async def _take_alone(self, trip: Trip, url: Url, public_only: bool) -> tuple[Hop, bool]:
        known = None if trip.cache_use == "refresh" else await self._from_cache(trip, url)
        if known:
            _checked(known, url, public_only)
            age = time.time() - known.fetched_at
            fresh = 0 <= age < self._resources.settings.config.cache.ttl_seconds
            if trip.cache_use == "offline" or (fresh and trip.cache_use == "normal"):
                if not fresh and known.document:
                    trip.journal.note(f"offline: {url.address} is a copy from {duration(age)} ago")
                state = "hit" if fresh else "stale"
                trip.journal.trace(
                    "hop", trip.about, url=url.address, **_facts(known), cache=state, age_seconds=round(age)
                )
                return known, True
        if trip.cache_use == "offline":
            raise Offline(
                f"{url.address} is not in the cache or the library.", "Fetch it again without --offline."
            )

        reply = await self._request(trip, url, public_only, known)
        storable = "no-store" not in reply.headers.get("cache-control", "").lower()
        if unchanged := known if reply.status == 304 else None:
            hop = replace(unchanged, fetched_at=time.time(), private=reply.private, storable=storable)
        elif reply.status in REDIRECT_STATUSES and reply.headers.get("location"):
            hop = Hop(
                reply.status, time.time(), reply.private, None, _location(url, reply), storable=storable
            )
        elif 200 <= reply.status < 300:
            document = await self._convert(trip, url, reply)
            etag, modified = (reply.headers.get(name, "") for name in ("etag", "last-modified"))
            hop = Hop(reply.status, time.time(), reply.private, document, "", etag, modified, storable)
        else:
            raise bad_status(url, reply.status, reply.proxy)
        await self._to_cache(trip, url, hop)
        return hop, unchanged is not None

    async def _request(self, trip: Trip, url: Url, public_only: bool, known: Hop | None) -> "Reply":
        trip.journal.progress(f"reading {url.address}")
        http = await self._resources.http()
        from webtui.web.http import ConnectionLost
        from webtui.web.proxies import proxy_for

        if proxy := proxy_for(url):
            trip.journal.trace("proxy", trip.about, url=url.address, proxy=str(proxy.url))
        validators = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified} if known else {}
        headers = {"Accept": ACCEPT} | {
            name: value for name, value in validators.items() if value and value.isascii()
        }
        async with self._resources.slot(url.origin), trip.deadline.running():
            while True:
                started = time.monotonic()
                try:
                    reply = await http.request(
                        url,
                        headers,
                        max_bytes=self._resources.settings.config.fetch.max_bytes,
                        public_only=public_only,
                        wants_body=_is_page,
                        on_bytes=lambda count: trip.journal.progress(
                            f"reading {url.address}  {rounded(count)}B"
                        ),
                    )
                except ConnectionLost as error:
                    trip.journal.trace(
                        "hop", trip.about, url=url.address, error=str(error), ms=milliseconds_since(started)
                    )
                    if trip.retried or trip.deadline.left <= _RETRY_PAUSE_SECONDS:
                        raise
                    pause = _RETRY_PAUSE_SECONDS
                else:
                    _trace_reply(trip, url, reply, milliseconds_since(started))
                    pause = _pause_before_retry(reply)
                    if trip.retried or pause >= trip.deadline.left:
                        return reply
                trip.retried = True
                await asyncio.sleep(pause)

    async def _convert(self, trip: Trip, url: Url, reply: "Reply") -> Document:
        from webtui.extract.convert import is_passthrough, is_supported, to_document

        content_type = reply.headers.get("content-type", "")
        # Deep nesting takes the parser quadratic time, so a page of many tags counts as a large one.
        size: float = max(len(reply.body), _BYTES_PER_TAG * reply.body.count(b"<"))
        if b"%PDF-" in reply.body[:1024]:
            size = math.inf  # the PDF library is not thread-safe, and a small file can keep it busy for ever
        elif not is_supported(content_type) or is_passthrough(content_type):
            size = 0
        trip.journal.progress(f"converting {url.address}  {rounded(len(reply.body))}B")
        started = time.monotonic()
        convert = partial(to_document, reply.body, content_type, url.address)
        document = await self._resources.workers.run(convert, size, trip.deadline)
        trip.journal.trace(
            "convert", trip.about, chars=len(document.markdown), ms=milliseconds_since(started)
        )
        return document

    async def _from_cache(self, trip: Trip, url: Url) -> Hop | None:
        try:
            return await asyncio.to_thread(self._resources.cache.get, url.address)
        except StorageError as error:
            trip.journal.note(str(error))
            return None

    async def _to_cache(self, trip: Trip, url: Url, hop: Hop) -> None:
        cache = self._resources.cache
        try:
            await asyncio.to_thread(
                partial(cache.put, hop=hop) if hop.storable else cache.forget, url.address
            )
        except StorageError as error:
            trip.journal.note(str(error))


def _checked(hop: Hop, url: Url, public_only: bool) -> Hop:
    if hop.private and public_only:
        raise private_address(url.host)
    return hop


def _location(url: Url, reply: "Reply") -> str:
    """Normalised at once, so that a password in it is never stored."""
    location = reply.headers.get_list("location")[0]
    try:
        return str(url.join(location))
    except UsageError as error:
        message = f"{url.address} redirects to something that cannot be read. {error}"
        raise HttpStatusError(message, "Open the page in a browser.", reply.status) from error


def _is_page(status: int, headers: "Headers") -> bool:
    """Neither an error page nor a video is worth downloading."""
    from webtui.extract.convert import is_supported

    return 200 <= status < 300 and is_supported(headers.get("content-type", ""))


def _pause_before_retry(reply: "Reply") -> float:
    asked = reply.retry_after
    if reply.status in (502, 503, 504):
        return _RETRY_PAUSE_SECONDS if asked is None else asked
    return asked if reply.status == 429 and asked is not None else math.inf


def _facts(hop: Hop) -> dict[str, object]:
    if not hop.document:
        return {"status": hop.status, "location": hop.location}
    content_type = hop.document.content_type
    return {"status": hop.status, "content_type": content_type, "server_markdown": "markdown" in content_type}


def _trace_reply(trip: Trip, url: Url, reply: "Reply", milliseconds: int) -> None:
    content_type = one_line(reply.headers.get("content-type", "").partition(";")[0])
    trip.journal.trace(
        "hop",
        trip.about,
        url=url.address,
        status=reply.status,
        content_type=content_type or None,
        server_markdown="markdown" in content_type if reply.body else None,
        bytes=len(reply.body) or None,
        cache="revalidated" if reply.status == 304 else "skipped" if trip.cache_use == "refresh" else "miss",
        ms=milliseconds,
    )
