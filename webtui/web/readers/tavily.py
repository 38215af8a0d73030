"""Tavily's own copy of a result that it returned and that the site will not give to webtui."""

from webtui.config.settings import CurrentSettings
from webtui.core.errors import FetchError
from webtui.core.url import Url
from webtui.web.client import GatedClient
from webtui.web.fetching import FetchedPage
from webtui.web.transport.pool import Transport


class TavilyReader:
    def __init__(self, settings: CurrentSettings, transport: Transport) -> None:
        self._settings, self._transport = settings, transport

    async def read(self, client: GatedClient, url: Url, failure: FetchError) -> FetchedPage | None:
        return None
