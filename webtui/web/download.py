"""One hop from the network: the request, its retry, and the conversion of the page."""

import asyncio
import math
import re
import time
from functools import partial

from httpx import Headers
from msgspec.structs import replace

from webtui.background.workers import LARGE, Workers
from webtui.config.schema import FetchConfig
from webtui.core.errors import HttpStatusError, TooLarge, UsageError
from webtui.core.journal import milliseconds_since
from webtui.core.page import Document
from webtui.core.text import one_line, rounded
from webtui.core.url import Url
from webtui.extract.convert import is_passthrough, is_supported, to_document
from webtui.store.cache import Hop
from webtui.web.fetch_state import FetchState
from webtui.web.refusals import bad_status
from webtui.web.transport.http import ConnectionLost, Reply
from webtui.web.transport.pool import Transport
from webtui.web.transport.proxies import proxy_for

ACCEPT = "text/markdown, text/html, */*"
_REDIRECTS = (301, 302, 303, 307, 308)
_RETRY_PAUSE_SECONDS = 0.25
_BYTES_PER_TAG = 25
_FORMATTING_TAG = re.compile(
    rb"<(/?)(?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/>]", re.IGNORECASE
)
# What a conversion may use. A page of tiny tags takes a hundred times its size, and a PDF can be a bomb.
_LEAST_MEMORY, _MEMORY_PER_BYTE = 280_000_000, 28


class Download:
    def __init__(
        self,
        config: FetchConfig,
        transport: Transport,
        workers: Workers,
        state: FetchState,
        url: Url,
        public_only: bool,
    ) -> None:
        self._config, self._transport, self._workers = config, transport, workers
        self._state, self._url, self._public_only = state, url, public_only

    async def run(self, known: Hop | None) -> tuple[Hop, bool]:
        """The hop, and whether it is `known`, which the site says is unchanged."""
        if proxy := proxy_for(self._url):
            self._state.trace("proxy", self._url, proxy=str(proxy.url))
        validators = {"If-None-Match": known.etag, "If-Modified-Since": known.last_modified} if known else {}
        conditions = {name: value for name, value in validators.items() if value and value.isascii()}
        reply = await self._request_with_retry({"Accept": ACCEPT, **conditions})

        storable = "no-store" not in reply.headers.get("cache-control", "").lower()
        hop = Hop(reply.status, time.time(), reply.private, storable=storable)
        if known and reply.status == 304:
            return replace(known, fetched_at=hop.fetched_at, private=hop.private, storable=storable), True
        if reply.status in _REDIRECTS and reply.headers.get("location"):
            return replace(hop, location=self._location(reply)), False
        if not 200 <= reply.status < 300:
            raise bad_status(self._url, reply.status, reply.proxy)
        etag, modified = reply.headers.get("etag", ""), reply.headers.get("last-modified", "")
        return replace(hop, document=await self._convert(reply), etag=etag, last_modified=modified), False

    async def _request_with_retry(self, headers: dict[str, str]) -> Reply:
        state, http = self._state, await self._transport.http()
        request = partial(
            http.request,
            self._url,
            headers,
            max_bytes=self._config.max_bytes,
            public_only=self._public_only,
            wants_body=_is_page,
            on_bytes=partial(self._show, "reading"),
        )
        async with self._transport.slot(self._url.origin), state.deadline.running():
            while True:
                started = time.monotonic()
                try:
                    reply = await request()
                except ConnectionLost as error:
                    state.trace("hop", self._url, error=str(error), ms=milliseconds_since(started))
                    pause = _RETRY_PAUSE_SECONDS
                    if state.retried or pause >= state.deadline.left:
                        raise
                else:
                    self._trace(reply, milliseconds_since(started))
                    pause = _pause_before_retry(reply)
                    if state.retried or pause >= state.deadline.left:
                        return reply
                state.retried = True
                await asyncio.sleep(pause)

    async def _convert(self, reply: Reply) -> Document:
        content_type = reply.headers.get("content-type", "")
        self._show("converting", len(reply.body))
        started = time.monotonic()
        convert = partial(to_document, reply.body, content_type, self._url.address)
        max_bytes = self._config.max_bytes
        max_memory = max(_LEAST_MEMORY, _MEMORY_PER_BYTE * max_bytes)
        try:
            document = await self._workers.run(
                convert, _effort(reply.body, content_type), self._state.deadline, max_memory
            )
        except MemoryError as error:
            raise TooLarge(
                f"{self._url.address} needs more than {max_memory // 10**6:,} MB of memory to convert.",
                "Look for a smaller page, or raise fetch.max_bytes, which raises this limit too.",
            ) from error
        self._state.trace("convert", self._url, chars=len(document.markdown), ms=milliseconds_since(started))
        return document

    def _location(self, reply: Reply) -> str:
        """Normalised at once, so that a password in it is never stored."""
        try:
            return str(self._url.join(reply.headers.get_list("location")[0]))
        except UsageError as error:
            message = f"{self._url.address} redirects to something that cannot be read. {error}"
            raise HttpStatusError(message, "Open the page in a browser.", reply.status) from error

    def _show(self, activity: str, size: int) -> None:
        self._state.journal.progress(f"{activity} {self._url.address}  {rounded(size)}B")

    def _trace(self, reply: Reply, milliseconds: int) -> None:
        content_type = one_line(reply.headers.get("content-type", "").partition(";")[0])
        not_cached = "skipped" if self._state.cache_use == "refresh" else "miss"
        self._state.trace(
            "hop",
            self._url,
            status=reply.status,
            content_type=content_type or None,
            server_markdown="markdown" in content_type if reply.body else None,
            bytes=len(reply.body) or None,
            cache="revalidated" if reply.status == 304 else not_cached,
            ms=milliseconds,
        )


def _is_page(status: int, headers: Headers) -> bool:
    """Neither an error page nor a video is worth downloading."""
    return 200 <= status < 300 and is_supported(headers.get("content-type", ""))


def _pause_before_retry(reply: Reply) -> float:
    asked = reply.retry_after
    if reply.status in (502, 503, 504):
        return _RETRY_PAUSE_SECONDS if asked is None else asked
    return asked if reply.status == 429 and asked is not None else math.inf


def _effort(body: bytes, content_type: str) -> float:
    """The size by which the workers decide whether converting needs a process of its own."""
    if b"%PDF-" in body[:1024]:
        return math.inf  # the PDF library is not thread-safe, and a small file can keep it busy for ever
    if is_passthrough(content_type) or not is_supported(content_type):
        return 0
    if len(body) >= LARGE:
        return len(body)  # counting its tags would only hold up the keys
    # Deep nesting takes the parser quadratic time, so a page of many tags counts as a large one.
    # It also copies each formatting tag that was left open into every later paragraph.
    slashes = _FORMATTING_TAG.findall(body)
    left_open = max(slashes.count(b"") - slashes.count(b"/"), 0)
    return max(len(body), (_BYTES_PER_TAG + left_open) * body.count(b"<"))
