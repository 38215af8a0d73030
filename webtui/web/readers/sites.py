"""The site readers. The first that covers a URL reads it."""

from webtui.core.url import Url
from webtui.web.readers import github_files, wikipedia
from webtui.web.readers.site_reader import SiteReader

_READERS = (
    github_files.GitHubFiles(),
    wikipedia.Wikipedia(),
)
_ANY_SITE = SiteReader()


def reader_for(url: Url) -> SiteReader:
    return next((reader for reader in _READERS if reader.covers(url)), _ANY_SITE)
