"""One HTTP exchange, with a bounded body and errors in our own words. It never follows a redirect.

It drives httpx's connection pools directly: its client has no hook for checking an address at connect
time, keeps cookies, and inflates a body without limit.
"""

import asyncio
import os
import socket
import ssl
import threading
import zlib
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from functools import cache
from ipaddress import ip_address
from time import time

import httpcore
import httpx
from msgspec import Struct

from webtui import __version__
from webtui.background.threads import in_thread
from webtui.core.errors import FetchError, NetworkError, ProxyError, TlsError, TooLarge
from webtui.core.remedies import Remedy
from webtui.core.url import Url
from webtui.policy.addresses import is_plainly_private, is_public
from webtui.web.transport.dialer import Dialer
from webtui.web.transport.proxies import PROXY_HINT, proxy_for

USER_AGENT = f"webtui/{__version__} (terminal research assistant; reads pages on a person's request)"
_FAILURES = (
    httpcore.NetworkError,
    httpcore.ProtocolError,
    httpcore.TimeoutException,
    httpcore.ProxyError,
    OSError,
)
_building_context = threading.Lock()


class ConnectionLost(NetworkError):
    """No connection, or a broken one: worth one retry."""


class Reply(Struct, frozen=True):
    status: int
    headers: httpx.Headers
    body: bytes
    private: bool
    proxy: str | None

    @property
    def retry_after(self) -> float | None:
        value = self.headers.get("retry-after", "").strip()
        try:
            return (
                float(value)
                if value.isdecimal()
                else max(parsedate_to_datetime(value).timestamp() - time(), 0)
            )
        except (ValueError, OverflowError):
            return None


class Http:
    def __init__(self) -> None:
        """Build it on a thread: it makes httpcore load its networking now, and not on the event loop."""
        asyncio.run(httpcore.AnyIOBackend().sleep(0))
        self._pools: dict[tuple[object, ...], httpcore.AsyncConnectionPool] = {}

    async def request(
        self,
        url: Url,
        headers: Mapping[str, str],
        *,
        max_bytes: int,
        public_only: bool,
        post: bytes | None = None,
        wants_body: Callable[[int, httpx.Headers], bool] = lambda status, headers: True,
        on_bytes: Callable[[int], object] = lambda count: None,
    ) -> Reply:
        proxy = proxy_for(url)
        proxy_name = str(proxy.url) if proxy else None
        target = httpcore.URL(scheme=url.scheme, host=url.host, port=url.explicit_port, target=url.target)
        sent = {"Host": url.authority, "User-Agent": USER_AGENT, "Accept-Encoding": "gzip", **headers}
        try:
            exchange = (await self._pool(url, proxy, public_only)).stream(
                "GET" if post is None else "POST", target, headers=list(sent.items()), content=post
            )
            async with exchange as response:
                peer = None if proxy else response.extensions["network_stream"].get_extra_info("server_addr")
                private = (
                    not is_public(ip_address(peer[0])) if peer else not proxy or is_plainly_private(url.host)
                )
                if proxy and response.status == 407:
                    raise httpcore.ProxyError("407 Proxy Authentication Required")
                received = httpx.Headers(response.headers)
                wanted = wants_body(response.status, received)
                body = await _body(url, response, received, max_bytes, on_bytes) if wanted else b""
        except _FAILURES as error:
            raise _explain(error, url, proxy_name) from error
        return Reply(response.status, received, body, private, proxy_name)

    async def close(self) -> None:
        while self._pools:
            await self._pools.popitem()[1].aclose()

    async def _pool(
        self, url: Url, proxy: httpx.Proxy | None, public_only: bool
    ) -> httpcore.AsyncConnectionPool:
        # Checked and unchecked connections never share a pool. A proxy resolves names itself.
        key = (url.scheme, (str(proxy.url), proxy.auth) if proxy else public_only)
        if key in self._pools:
            return self._pools[key]
        site_tls = await in_thread(tls_context) if url.scheme == "https" else None
        proxy_tls = await in_thread(tls_context) if proxy and proxy.url.scheme == "https" else None
        pool = httpcore.AsyncConnectionPool(
            ssl_context=site_tls,
            proxy=httpcore.Proxy(str(proxy.url), proxy.raw_auth, ssl_context=proxy_tls) if proxy else None,
            network_backend=Dialer(public_only and not proxy),
            max_connections=None,
            max_keepalive_connections=8,
            keepalive_expiry=5,
        )
        return self._pools.setdefault(key, pool)


def tls_context() -> ssl.SSLContext:
    with _building_context:  # requests that start together build one between them
        return _context_trusting(os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR"))


@cache
def _context_trusting(authorities: str | None) -> ssl.SSLContext:
    """Building one takes 40 ms. httpx finds `authorities` in the environment itself."""
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        message = f"The certificates in {authorities} cannot be loaded: {error.strerror}."
        raise TlsError(message, "Point SSL_CERT_FILE at a PEM file, or unset it.") from error


async def _body(
    url: Url,
    response: httpcore.Response,
    headers: httpx.Headers,
    limit: int,
    on_bytes: Callable[[int], object],
) -> bytes:
    too_large = TooLarge(
        f"{url.address} is larger than the limit of {limit:,} bytes.",
        "Look for a smaller page, or raise fetch.max_bytes.",
    )
    damaged = NetworkError(f"{url.host} sent damaged or cut-off compressed data.", "Try again later.")
    coding = headers.get("content-encoding", "").strip().lower()
    if "," in coding or coding in ("br", "zstd", "compress"):
        message = f'{url.host} compressed its reply as "{coding}", though only gzip was offered.'
        raise NetworkError(message, "Open the page in a browser.")
    if float(headers.get("content-length", "0").partition(",")[0]) > limit:
        raise too_large
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32) if coding in ("gzip", "x-gzip", "deflate") else None
    body, received = bytearray(), 0
    async for chunk in response.aiter_stream():
        received += len(chunk)
        while inflater and chunk and len(body) <= limit:
            if inflater.eof and not chunk.startswith(b"\x1f"):  # padding after the stream
                return bytes(body)
            if inflater.eof:  # gzip members may follow one another
                inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
            try:
                body += inflater.decompress(chunk, limit + 1 - len(body))
            except zlib.error as error:
                raise damaged from error
            chunk = inflater.unused_data
        body += chunk
        if max(len(body), received) > limit:
            raise too_large
        on_bytes(len(body))
    if inflater and received and not inflater.eof:
        raise damaged
    return bytes(body)


def _explain(error: Exception, url: Url, proxy: str | None) -> FetchError:
    cause = error.args[0] if error.args and isinstance(error.args[0], Exception) else error
    if isinstance(error, httpcore.ProxyError):
        return ProxyError(f"The proxy {proxy} refused to connect to {url.authority}: {error}.", PROXY_HINT)
    if isinstance(cause, ssl.SSLCertVerificationError):
        message = f"The certificate of {url.authority} was not accepted: {cause.verify_message.rstrip('.')}."
        return TlsError(
            message, "If your network has its own authority, point SSL_CERT_FILE at its certificate."
        )
    if isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLEOFError):
        reason = (cause.reason or "failed").lower().replace("_", " ")
        message = f"No secure connection to {url.authority}: {reason}."
        return TlsError(message, "", remedy=Remedy.TRY_HTTP)
    if isinstance(error, httpcore.ConnectError | httpcore.ConnectTimeout):
        reason = (
            "the name was not found" if isinstance(cause, socket.gaierror) else "no connection could be made"
        )
        if proxy:
            return ProxyError(
                f"Cannot reach {url.authority} through the proxy {proxy}: {reason}.", PROXY_HINT
            )
        return ConnectionLost(f"Cannot reach {url.authority}: {reason}.", "Check the URL and your network.")
    if isinstance(error, httpcore.LocalProtocolError):
        return NetworkError(
            "The request could not be sent: a header is not valid.", "Check the API key's value."
        )
    if isinstance(error, httpcore.ProtocolError) and not any(
        word in str(error) for word in ("closed", "disconnected")
    ):
        return NetworkError(
            f"{url.authority} did not answer in valid HTTP.", "Check the URL's scheme and port."
        )
    return ConnectionLost(
        f"{url.authority} closed the connection before its reply was complete.", "Try again."
    )
