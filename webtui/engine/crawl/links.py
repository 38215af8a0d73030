"""The links on a page, and the folder that a crawl keeps to."""

import re
from collections.abc import Iterable

from webtui.core.fences import fences
from webtui.core.page import Document
from webtui.core.text import outside
from webtui.core.url import Url

_LINK_TARGET = re.compile(r"\]\(<?([^\s)>#]+)|^ {0,3}\[[^\]\n]+\]: *<?([^\s>#]+)", re.MULTILINE)
_CODE_SPAN = re.compile(r"(?<!\\)`[^`\n]*+`")
_NOT_A_PAGE = re.compile(
    r"\.(?:png|jpe?g|gif|webp|ico|svg|mp[34]|webm|woff2?"
    r"|zip|tar|t?gz|bz2|xz|7z|whl|deb|rpm|exe|msi|dmg|iso|epub)$",
    re.IGNORECASE,
)


def link_targets(document: Document) -> list[str]:
    """Without fragments or repeats. The whole page counts, since navigation is how a site is linked."""
    page = document.whole or document
    prose = "" if page.verbatim else _without_code(page.markdown)
    return list(dict.fromkeys(inline or defined for inline, defined in _LINK_TARGET.findall(prose)))


def _without_code(markdown: str) -> str:
    """`calls[0](x)` is no link."""
    prose = "".join(outside(markdown, ((fence.start, fence.end) for fence in fences(markdown))))
    return _CODE_SPAN.sub("code", prose)


def is_download(url: Url) -> bool:
    return bool(_NOT_A_PAGE.search(url.path))


def folder_of(start: Url, links: Iterable[Url]) -> str:
    """`/docs` is a folder if its page links to anything under `/docs/`, and else a page in `/`."""
    below = f"{start.origin}{start.path.rstrip('/')}/"
    if any(link.address.startswith(below) for link in links):
        return below
    return f"{start.origin}{start.path.rpartition('/')[0]}/"
