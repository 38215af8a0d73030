"""Reading a page from its own URL, and turning to its twin or the browser when that gives too little."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from webtui.core.errors import (
    Challenge,
    FetchError,
    Redirected,
    Refused,
    UsageError,
)
from webtui.core.page import Document
from webtui.core.url import Url, parse_url
from webtui.store.cache import Hop
from webtui.web.client import GatedClient
from webtui.web.fetching import FetchedPage
from webtui.web.readers.conversion import Converter
from webtui.web.readers.sites import reader_for
from webtui.web.refusals import bad_status, challenge, is_marked_challenge
from webtui.web.request import Request

if TYPE_CHECKING:
    from webtui.extract.signposts import Converted

ACCEPT = "text/markdown, text/html, */*"


class Redirect(Struct, frozen=True):
    to: Url
    is_temporary: bool


def route_of(url: Url) -> str:
    """A fragment such as `#/guide`, by which an application chooses the page to show."""
    return url.fragment if url.fragment.startswith(("/", "!")) and url.fragment != "/" else ""


class PlainReader:
    def __init__(self, converter: Converter) -> None:
        self._converter = converter

    async def read(self, client: GatedClient, url: Url) -> FetchedPage | Redirect:
        hop = await client.request(
            Request(
                url,
                {"Accept": ACCEPT},
                route_of(url) and f"#{route_of(url)}",
                is_page=True,
                as_typed=True,
                digest=partial(self._digest, client, url),
                is_usable=partial(_is_usable, client),
            )
        )
        if hop.location:
            return Redirect(url.join(hop.location), hop.is_detour)
        if not hop.document:
            raise await self._refusal(client, url, hop)
        return FetchedPage(
            url, hop.document, hop.cached, hop.fetched_at, hop.private, hop.storable, "", hop.must_revalidate
        )

    async def _digest(self, client: GatedClient, url: Url, response: Hop) -> Hop:
        """What the cache keeps of a response: its text, or where it leads."""
        if is_marked_challenge(response.headers):
            raise challenge(url, response.status)
        converted = await self._convert(client, url, response)
        hop = await self._best_text(client, url, response, converted)
        # The page's own validators say nothing about text that came from elsewhere.
        hop = replace(hop, etag="", last_modified="") if hop.document and hop.document.via else hop
        return replace(
            hop, body=b"", headers={}, proxy=None, sets_cookies=hop.sets_cookies and not hop.document
        )

    async def _best_text(self, client: GatedClient, url: Url, response: Hop, converted: "Converted") -> Hop:
        if (target := _target(url, converted.refresh)) and target.address != url.address:
            return replace(response, location=str(target))
        if converted.is_lacking and (twin := await self._twin(client, url, response, converted)):
            return twin
        return replace(response, document=converted.document())

    async def _twin(self, client: GatedClient, url: Url, response: Hop, converted: "Converted") -> Hop | None:
        from webtui.web.readers.link_header import linked
        from webtui.web.readers.markdown_twin import is_twin, read_twin

        in_header = linked(response.headers.get("link", ""), "alternate", "text/markdown")
        named = (
            client.upgraded(each) for name in (converted.alternate, in_header) if (each := _target(url, name))
        )
        if not (twin := next((each for each in named if is_twin(url, each)), None)):
            return None
        try:
            hop = await read_twin(client, self._converter, url, response, twin)
        except (FetchError, Refused, Redirected) as error:
            client.check_not_denied()
            client.state.journal.note(f"{url.address}: its copy in markdown was not read. {error}")
            return None
        own = len(converted.page.markdown) if isinstance(converted.page, Document) else 0
        return hop if hop.document and len(hop.document.markdown) > own else None

    async def _refusal(self, client: GatedClient, url: Url, response: Hop) -> FetchError:
        is_challenge = is_marked_challenge(response.headers)
        if response.body:
            with suppress(FetchError):
                is_challenge = isinstance((await self._convert(client, url, response)).page, Challenge)
        if is_challenge:
            return challenge(url, response.status)
        return bad_status(url, response.status, response.proxy, reader_for(url).hint(response.status, client))

    async def _convert(self, client: GatedClient, url: Url, response: Hop) -> "Converted":
        content_type = response.headers.get("content-type", "")
        return await self._converter.convert(client, url, response.body, content_type, client.state.deadline)


def _is_usable(client: GatedClient, hop: Hop) -> bool:
    """Every URL that gave a stored page its text must still pass the rules."""
    return all(client.allows(parse_url(address)) for address in hop.stand_ins)


def _target(url: Url, reference: str) -> Url | None:
    try:
        return url.join(reference) if reference else None
    except UsageError:
        return None
