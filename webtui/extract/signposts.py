"""Where a page points, in place of saying it itself: a meta refresh, or a copy in markdown."""

import re

from msgspec import Struct

from webtui.core.errors import Challenge, Unreadable
from webtui.core.page import Document
from webtui.extract.convert import to_document
from webtui.extract.media_types import declared_type, format_of, real_type

_REDIRECT_SECONDS = 5
_THIN_CHARS = 500
_MARKDOWN = re.compile(rb"text/(?:x-)?markdown", re.IGNORECASE)


class Converted(Struct, frozen=True):
    page: Document | Unreadable
    is_html: bool = False
    is_lacking: bool = False
    """HTML that is unreadable or thin, so that a copy in markdown would be better."""
    refresh: str = ""
    """Where a browser would go within a few seconds."""
    alternate: str = ""
    """The copy in markdown, as a lacking page names it."""

    def document(self) -> Document:
        if isinstance(self.page, Unreadable):
            raise self.page
        return self.page


def convert_page(body: bytes, content_type: str, url: str) -> Converted:
    """Raises `UnsupportedType`. An unreadable page is returned, since it may still point somewhere."""
    page: Document | Unreadable
    try:
        page = to_document(body, content_type, url)
    except Unreadable as error:
        page = error
    # Following a challenge's refresh is one way of passing it.
    if isinstance(page, Challenge) or format_of(real_type(body, content_type)) != "html":
        return Converted(page)
    is_lacking = isinstance(page, Unreadable) or len(page.markdown) < _THIN_CHARS
    return Converted(page, True, is_lacking, _refresh(body, url), _alternate(body, url) if is_lacking else "")


def _refresh(body: bytes, url: str) -> str:
    if b"refresh" not in body.lower():
        return ""
    from w3lib.html import get_meta_refresh

    seconds, target = get_meta_refresh(body, url)
    return target if target and seconds is not None and seconds <= _REDIRECT_SECONDS else ""


def _alternate(body: bytes, url: str) -> str:
    if not _MARKDOWN.search(body):
        return ""
    from urllib.parse import urljoin

    from selectolax.lexbor import LexborHTMLParser
    from w3lib.html import get_base_url

    for link in LexborHTMLParser(body).css('link[rel~="alternate" i][type][href]'):
        href = (link.attributes["href"] or "").strip()
        if href and format_of(declared_type(link.attributes["type"] or "")) == "markdown":
            try:
                return urljoin(get_base_url(body, url), href)
            except ValueError:
                continue
    return ""
