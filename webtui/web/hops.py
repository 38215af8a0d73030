"""Where one hop of a fetch comes from: a request already under way, the cache, or the network."""

import asyncio
import time
from typing import Any

from webtui.background.workers import Workers
from webtui.config.settings import CurrentSettings
from webtui.core.errors import FetchError, Offline, StorageError
from webtui.core.remedies import Remedy
from webtui.core.text import duration
from webtui.core.url import Url
from webtui.store.cache import Cache, Hop
from webtui.web.fetch_state import FetchState
from webtui.web.refusals import private_address
from webtui.web.transport.pool import Transport


class Hops:
    def __init__(
        self, settings: CurrentSettings, transport: Transport, cache: Cache, workers: Workers
    ) -> None:
        self._settings, self._transport, self._cache, self._workers = settings, transport, cache, workers
        self._under_way: dict[str, asyncio.Future[Hop | FetchError | None]] = {}

    async def take(self, state: FetchState, url: Url, public_only: bool) -> tuple[Hop, bool]:
        """The hop, and whether it came from the cache. Two fetches of one URL make one request."""
        while other := self._under_way.get(url.address):
            shared = await asyncio.shield(other)
            if isinstance(shared, FetchError) and state.cache_use != "offline":
                raise shared
            if isinstance(shared, Hop):
                _check_address(shared, url, public_only)
                state.trace("hop", url, **_facts(shared), cache="shared request")
                return shared, False

        ending: Hop | FetchError | None = None  # None sends those who wait on their own way
        self._under_way[url.address] = asyncio.get_running_loop().create_future()
        try:
            hop, cached = await self._take_alone(state, url, public_only)
            ending = None if cached else hop
            return hop, cached
        except FetchError as error:
            ending = None if isinstance(error, Offline) else error
            raise
        finally:
            self._under_way.pop(url.address).set_result(ending)

    async def _take_alone(self, state: FetchState, url: Url, public_only: bool) -> tuple[Hop, bool]:
        known = None if state.cache_use == "refresh" else await self._from_cache(state, url)
        if known:
            _check_address(known, url, public_only)
            age = time.time() - known.fetched_at
            fresh = 0 <= age < self._settings().config.cache.ttl_seconds
            if state.cache_use == "offline" or (fresh and state.cache_use == "normal"):
                if not fresh and known.document:
                    state.journal.note(f"offline: {url.address} is a copy from {duration(age)} ago")
                state.trace(
                    "hop", url, **_facts(known), cache="hit" if fresh else "stale", age_seconds=round(age)
                )
                return known, True
        if state.cache_use == "offline":
            raise Offline(f"{url.address} is not in the cache or the library.", "", remedy=Remedy.GO_ONLINE)

        state.journal.progress(f"reading {url.address}")
        await self._transport.http()  # loads the HTTP stack off the event loop
        from webtui.web.download import Download

        download = Download(
            self._settings().config.fetch, self._transport, self._workers, state, url, public_only
        )
        hop, unchanged = await download.run(known)
        await self._to_cache(state, url, hop)
        return hop, unchanged

    async def _from_cache(self, state: FetchState, url: Url) -> Hop | None:
        try:
            return await asyncio.to_thread(self._cache.get, url.address)
        except StorageError as error:
            state.journal.note(str(error))
            return None

    async def _to_cache(self, state: FetchState, url: Url, hop: Hop) -> None:
        try:
            await asyncio.to_thread(self._cache.put, url.address, hop)
        except StorageError as error:
            state.journal.note(str(error))


def _check_address(hop: Hop, url: Url, public_only: bool) -> None:
    if hop.private and public_only:
        raise private_address(url.host)


def _facts(hop: Hop) -> dict[str, Any]:
    if not hop.document:
        return {"status": hop.status, "location": hop.location}
    content_type = hop.document.content_type
    return {"status": hop.status, "content_type": content_type, "server_markdown": "markdown" in content_type}
