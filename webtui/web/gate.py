"""The gate. A fetch is one loop: normalise, authorise, take a hop, and go round again on a redirect."""

import asyncio
import time
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from webtui.background.deadline import Deadline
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
from webtui.core.secrets import without_credentials
from webtui.core.text import duration
from webtui.core.url import Url
from webtui.policy.addresses import is_plainly_private
from webtui.policy.patterns import DomainFilter
from webtui.policy.rules import Decision, Policy
from webtui.web import github
from webtui.web.consent import Consent
from webtui.web.hops import Hops
from webtui.web.refusals import denied, private_address, redirected
from webtui.web.resources import Resources
from webtui.web.search.query import Found, Query, checked_query
from webtui.web.spellings import spellings
from webtui.web.trip import CacheUse, Trip

MAX_REDIRECTS = 10


class FetchOptions(Struct, frozen=True):
    typed: bool = False
    """The person chose this origin, so it may be a private one."""
    follow: bool = False
    allow_http: bool = False
    cache_use: CacheUse = "normal"
    from_library: bool = False
    """The library found this page, so its copy is the one to read."""
    check: Callable[[Url], None] | None = None
    """A further limit on every hop, which raises to refuse."""


class Page(Struct, frozen=True):
    url: Url
    """After redirects, with the fragment."""
    document: Document
    cached: bool
    fetched_at: float
    private: bool
    storable: bool


class Web:
    """The only source of web content, under the rules of one agent."""

    def __init__(self, agent: str, resources: Resources, hops: Hops, consent: Consent) -> None:
        self.agent = agent
        self.resources = resources
        self._hops = hops
        self._consent = consent
        self._under_way: dict[Deadline, tuple[Url, ...]] = {}

    @property
    def policy(self) -> Policy:
        return self.resources.settings.policy(self.agent)

    def spellings(self, url: Url, allow_http: bool = False) -> tuple[Url, Url]:
        return spellings(url, self.resources.settings.local_hosts, allow_http)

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
        policy = self.resources.settings.policies.get(self.agent)
        for deadline, urls in self._under_way.items():
            if not policy or policy.for_fetch(*urls).effect == "deny":
                deadline.expire()

    async def search(
        self, journal: Journal, text: str, domains: DomainFilter, limit: int, offline: bool
    ) -> Found:
        from webtui.web.search.chain import SearchChain

        query = Query(without_credentials(checked_query(text)), limit, domains)
        if query.text != checked_query(text):
            journal.note("credentials removed from the URL")
        if (decision := self.check_search()).effect == "ask":
            approval = Approval(f'search for "{query.text}"', "", decision.reason, decision.rule is None)
            await self._consent.obtain(journal, approval)
        return await SearchChain(journal, self.resources, self.decide, self.check_search).run(query, offline)

    async def fetch(self, journal: Journal, url: Url, options: FetchOptions) -> Page:
        if url.had_credentials:
            journal.note("credentials removed from the URL")
        deadline = Deadline(self.resources.settings.config.fetch.timeout_seconds)
        trip = Trip(journal, str(url), deadline, options.cache_use)
        typed = options.typed
        for _ in range(MAX_REDIRECTS + 1):
            url = await self._authorise(trip, url, options)
            public_only = not typed and not self._is_listed_local(url)
            try:
                arrived = await self._step(trip, url, public_only, options)
            except (PrivateAddress, Offline, NetworkError, ProxyError, TimedOut) as error:
                # Someone who typed a URL wants to hear that its site is down.
                if (typed and not isinstance(error, Offline)) or not (copy := await self._stored(trip, url)):
                    raise
                age = duration(time.time() - copy.fetched_at)
                journal.note(f"{url.address} is the library's copy, from {age} ago")
                return copy
            if isinstance(arrived, Page):
                return arrived
            self._check_redirect(url, arrived, options)
            typed = typed and arrived.host == url.host and _is_same_site(url, arrived)
            url = arrived
        raise TooManyRedirects(
            f"{trip.about} redirects more than {MAX_REDIRECTS} times.",
            "The site may need cookies. Open it in a browser.",
        )

    async def _authorise(self, trip: Trip, given: Url, options: FetchOptions) -> Url:
        upgraded, url = urls = self.spellings(given, options.allow_http)
        if upgraded != given:
            trip.trace("url", upgraded, change="upgraded to https")
        if url != upgraded:
            trip.trace("url", url, change="GitHub's raw form")
        if options.check:
            options.check(upgraded)
        decision = self.policy.for_fetch(*urls)
        trip.trace("rule", url, effect=decision.effect, reason=decision.reason)
        self.check_fetch(*urls)
        for each in urls:
            if (decision := self.policy.for_fetch(each)).effect == "ask":
                approval = Approval(f"read {each.address}", each.host, decision.reason, decision.rule is None)
                await self._consent.obtain(trip.journal, approval)
        self.check_fetch(*urls)  # the rules may have changed during the wait
        trip.spellings = urls
        return url

    async def _step(self, trip: Trip, url: Url, public_only: bool, options: FetchOptions) -> Page | Url:
        if options.from_library and (copy := await self._stored(trip, url)):
            return copy
        if public_only and is_plainly_private(url.host):
            raise private_address(url.host)
        self._under_way[trip.deadline] = trip.spellings
        try:
            hop, cached = await self._hops.take(trip, url, public_only)
        except TimeoutError:
            self.check_fetch(*trip.spellings)  # a new deny stops a request by ending its time
            raise TimedOut(
                f"{url.address} was not read within {trip.deadline.seconds:g} s.",
                "Try again, or raise fetch.timeout_seconds.",
            ) from None
        finally:
            del self._under_way[trip.deadline]
        self.check_fetch(*trip.spellings)
        if hop.document:
            return Page(url, hop.document, cached, hop.fetched_at, hop.private, hop.storable)
        destination = url.join(hop.location)
        return replace(destination, fragment=destination.fragment or url.fragment)

    async def _stored(self, trip: Trip, url: Url) -> Page | None:
        try:
            stored = await asyncio.to_thread(self.resources.library.page, url.address)
        except StorageError as error:
            trip.journal.note(str(error))
            return None
        if not stored:
            return None
        self.check_fetch(*trip.spellings)
        age = round(time.time() - stored.fetched_at)
        trip.trace("hop", url, cache="library", age_seconds=age)
        return Page(url, stored.document, True, stored.fetched_at, stored.private, storable=True)

    def _check_redirect(self, url: Url, destination: Url, options: FetchOptions) -> None:
        if github.is_login_page(destination):
            raise Unreadable(f"GitHub wants a login for {url.address}", github.LOGIN_HINT)
        if _is_same_site(url, destination):
            return
        if self.spellings(destination, options.allow_http)[0].address == url.address:
            hint = "The site has it only over http. Fetch that URL with --allow-http."
            raise redirected(url, destination, hint)
        if not options.follow:
            raise redirected(url, destination)

    def _is_listed_local(self, url: Url) -> bool:
        return self.resources.settings.local_hosts.permitting(url) is not None


def _is_same_site(url: Url, destination: Url) -> bool:
    """The same origin, its `www.` twin, or either of them over https."""
    return (
        url.host.removeprefix("www.") == destination.host.removeprefix("www.")
        and url.explicit_port == destination.explicit_port
        and destination.scheme in (url.scheme, "https")
    )
