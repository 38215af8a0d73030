"""The gate. A fetch is one loop: normalise, authorise, take a hop, and go round again on a redirect."""

import asyncio
import time
from collections.abc import Callable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from webtui.background.deadline import Deadline
from webtui.config.settings import CurrentSettings
from webtui.core.choices import Since
from webtui.core.errors import (
    Failure,
    NetworkError,
    Offline,
    PrivateAddress,
    ProxyError,
    StorageError,
    TimedOut,
    TooManyRedirects,
    Unreadable,
)
from webtui.core.events import Approval
from webtui.core.journal import Journal
from webtui.core.page import Document
from webtui.core.remedies import Remedy
from webtui.core.secrets import without_credentials
from webtui.core.text import duration
from webtui.core.url import Url
from webtui.policy.addresses import is_plainly_private
from webtui.policy.patterns import DomainFilter
from webtui.policy.rules import Decision, Policy
from webtui.store.library import Library
from webtui.web import github
from webtui.web.consent import Consent
from webtui.web.fetch_state import CacheUse, FetchState
from webtui.web.hops import Hops
from webtui.web.refusals import denied, private_address, redirected
from webtui.web.search.backends import Backends
from webtui.web.search.query import Found, Query, checked_query
from webtui.web.spellings import spellings

MAX_REDIRECTS = 10


class FetchOptions(Struct, frozen=True):
    typed: bool = False
    """The person chose this origin, so it may be a private one."""
    follow: bool = False
    allow_http: bool = False
    cache_use: CacheUse = "normal"
    from_library: bool = False
    """The library found this page, so its copy is the one to read."""
    found_by: str = ""
    """The search back end that returned this URL, if one did."""
    audience: Literal["person", "model", "crawler"] = "person"
    """Who the page is for. `model` is also an MCP client."""
    render: bool = False
    """Use the browser, whatever `fetch.render` says."""
    check: Callable[[Url], None] | None = None
    """A further limit on every hop, which raises to refuse."""


class FetchedPage(Struct, frozen=True):
    url: Url
    """After redirects, with the fragment."""
    document: Document
    cached: bool
    fetched_at: float
    private: bool
    storable: bool


class Gate:
    """The only source of web content, under the rules of one agent."""

    def __init__(
        self,
        agent: str,
        settings: CurrentSettings,
        hops: Hops,
        library: Library,
        backends: Backends,
        consent: Consent,
    ) -> None:
        self.agent = agent
        self._settings = settings
        self._library = library
        self._backends = backends
        self._hops = hops
        self._consent = consent
        self._under_way: dict[Deadline, tuple[Url, ...]] = {}

    @property
    def policy(self) -> Policy:
        return self._settings().policy(self.agent)

    def spellings(self, url: Url, allow_http: bool = False) -> tuple[Url, Url]:
        return spellings(url, self._settings().local_hosts, allow_http)

    def decide(self, url: Url) -> Decision:
        return self.policy.for_fetch(*self.spellings(url))

    def check_fetch(self, *urls: Url) -> None:
        """Raises Denied. It never asks."""
        for url in urls:
            if (decision := self.policy.for_fetch(url)).effect == "deny":
                raise denied(f"read {url.address}", decision)

    def refusal(self, url: Url) -> Failure | None:
        """Why a page may not be shown now, though it was read before."""
        decision = self.decide(url)
        return denied(f"read {url.address}", decision).failure if decision.effect == "deny" else None

    def is_asking(self) -> bool:
        return self._consent.is_asking()

    def check_search(self) -> Decision:
        if (decision := self.policy.for_search()).effect == "deny":
            raise denied("search", decision)
        return decision

    def stop_denied(self) -> None:
        """Apply changed rules to the requests under way."""
        policy = self._settings().policies.get(self.agent)
        for deadline, urls in self._under_way.items():
            if not policy or policy.for_fetch(*urls).effect == "deny":
                deadline.expire()

    async def search(
        self,
        journal: Journal,
        text: str,
        domains: DomainFilter,
        limit: int,
        offline: bool,
        since: Since | None = None,
    ) -> Found:
        from webtui.web.search.chain import SearchChain

        query = Query(without_credentials(checked_query(text)), limit, domains, since)
        if query.text != checked_query(text):
            journal.note("credentials removed from the URL")
        if (decision := self.check_search()).effect == "ask":
            approval = Approval(f'search for "{query.text}"', "", decision.reason, decision.rule is None)
            await self._consent.obtain(journal, approval)
        chain = SearchChain(journal, self._settings().config, self._backends, self.decide, self.check_search)
        return await chain.run(query, offline)

    async def fetch(self, journal: Journal, url: Url, options: FetchOptions) -> FetchedPage:
        if url.had_credentials:
            journal.note("credentials removed from the URL")
        deadline = Deadline(self._settings().config.fetch.timeout_seconds)
        state = FetchState(journal, str(url), deadline, options.cache_use)
        typed = options.typed
        for _ in range(MAX_REDIRECTS + 1):
            url = await self._authorise(state, url, options)
            public_only = not typed and not self._is_listed_local(url)
            try:
                arrived = await self._step(state, url, public_only, options)
            except (PrivateAddress, Offline, NetworkError, ProxyError, TimedOut) as error:
                # Someone who typed a URL wants to hear that its site is down.
                if (typed and not isinstance(error, Offline)) or not (copy := await self._stored(state, url)):
                    raise
                age = duration(time.time() - copy.fetched_at)
                journal.note(f"{url.address} is the library's copy, from {age} ago")
                return copy
            if isinstance(arrived, FetchedPage):
                return arrived
            self._check_redirect(url, arrived, options)
            typed = typed and arrived.host == url.host and _is_same_site(url, arrived)
            url = arrived
        raise TooManyRedirects(
            f"{state.about} redirects more than {MAX_REDIRECTS} times.",
            "The site may need cookies. Open it in a browser.",
        )

    async def _authorise(self, state: FetchState, given: Url, options: FetchOptions) -> Url:
        upgraded, url = urls = self.spellings(given, options.allow_http)
        if upgraded != given:
            state.trace("url", upgraded, change="upgraded to https")
        if url != upgraded:
            state.trace("url", url, change="GitHub's raw form")
        if options.check:
            options.check(upgraded)
        decision = self.policy.for_fetch(*urls)
        state.trace("rule", url, effect=decision.effect, reason=decision.reason)
        self.check_fetch(*urls)
        for each in urls:
            if (decision := self.policy.for_fetch(each)).effect == "ask":
                approval = Approval(f"read {each.address}", each.host, decision.reason, decision.rule is None)
                await self._consent.obtain(state.journal, approval)
        self.check_fetch(*urls)  # the rules may have changed during the wait
        state.spellings = urls
        return url

    async def _step(
        self, state: FetchState, url: Url, public_only: bool, options: FetchOptions
    ) -> FetchedPage | Url:
        if options.from_library and (copy := await self._stored(state, url)):
            return copy
        if public_only and is_plainly_private(url.host):
            raise private_address(url.host)
        self._under_way[state.deadline] = state.spellings
        try:
            hop, cached = await self._hops.take(state, url, public_only)
        except TimeoutError:
            self.check_fetch(*state.spellings)  # a new deny stops a request by ending its time
            raise TimedOut(
                f"{url.address} was not read within {state.deadline.seconds:g} s.",
                "Try again, or raise fetch.timeout_seconds.",
            ) from None
        finally:
            del self._under_way[state.deadline]
        self.check_fetch(*state.spellings)
        if hop.document:
            return FetchedPage(url, hop.document, cached, hop.fetched_at, hop.private, hop.storable)
        destination = url.join(hop.location)
        return replace(destination, fragment=destination.fragment or url.fragment)

    async def _stored(self, state: FetchState, url: Url) -> FetchedPage | None:
        try:
            stored = await asyncio.to_thread(self._library.page, url.address)
        except StorageError as error:
            state.journal.note(str(error))
            return None
        if not stored:
            return None
        self.check_fetch(*state.spellings)
        age = round(time.time() - stored.fetched_at)
        state.trace("hop", url, cache="library", age_seconds=age)
        return FetchedPage(url, stored.document, True, stored.fetched_at, stored.private, storable=True)

    def _check_redirect(self, url: Url, destination: Url, options: FetchOptions) -> None:
        if github.is_login_page(destination):
            raise Unreadable(f"GitHub wants a login for {url.address}", github.LOGIN_HINT)
        if _is_same_site(url, destination):
            return
        if self.spellings(destination, options.allow_http)[0].address == url.address:
            raise redirected(url, destination, Remedy.ONLY_HTTP)
        if not options.follow:
            raise redirected(url, destination)

    def _is_listed_local(self, url: Url) -> bool:
        return self._settings().local_hosts.permitting(url) is not None


def _is_same_site(url: Url, destination: Url) -> bool:
    """The same origin, its `www.` twin, or either of them over https."""
    return (
        url.host.removeprefix("www.") == destination.host.removeprefix("www.")
        and url.explicit_port == destination.explicit_port
        and destination.scheme in (url.scheme, "https")
    )
