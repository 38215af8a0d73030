"""HTML to markdown: read the whole page into blocks, choose the main ones, and write them out."""

from html import escape
from typing import NamedTuple

from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser

from webtui.core.markdown import link
from webtui.core.page import Document
from webtui.extract.content.choice import main_content
from webtui.extract.content.genres import genre_of
from webtui.extract.dates.stated import stated_dates
from webtui.extract.dom.tree import metadata_only, parse
from webtui.extract.dom.walker import flatten
from webtui.extract.flat import FlatPage, TextBlock
from webtui.extract.stubs import phrases
from webtui.extract.stubs.barriers import check_readable, is_placeholder, needs_javascript
from webtui.extract.stubs.continuations import next_page, unread_frames
from webtui.extract.stubs.payloads import Payload, unshown_payload
from webtui.extract.syntax import plain_text
from webtui.extract.writer import write

_SMALL_SHARE = 1 / 3
_WORTH_MENTIONING = 1000
_LONG = 20_000  # blocks
_THIN = 600
_MIN_PAYLOAD = 200


class _Conversion(NamedTuple):
    page: FlatPage
    chosen: list[int]
    notes: tuple[str, ...] = ()
    lacks_its_text: bool = False

    @property
    def main(self) -> list[TextBlock]:
        return [self.page.blocks[index] for index in self.chosen]

    @property
    def prose(self) -> int:
        return sum(block.prose for block in self.main)

    @property
    def is_thin(self) -> bool:
        return self.prose < _THIN and sum(block.size for block in self.main) < 2 * _THIN


def main_markdown(html: str, url: str) -> str:
    conversion = _convert(*_read(html, url))
    markdown, _ = write(conversion.page, conversion.chosen or _everything(conversion.page))
    return markdown


def html_document(html: str, url: str, media_type: str) -> Document:
    """The main content, with the whole page beside it. Raises `Unreadable` for a barrier."""
    tree, page = _read(html, url)
    conversion = _convert(tree, page)
    page, chosen, main = conversion.page, conversion.chosen, conversion.main
    check_readable(tree, html, page, main)
    if conversion.lacks_its_text:
        raise needs_javascript()
    is_thin = conversion.is_thin
    frames = unread_frames(page, chosen, is_thin)
    notes = [*conversion.notes, *(f"a frame in the page was not read: {frame.url}" for frame in frames)]
    if following := next_page(tree, page):
        notes.append(f"there is more on the next page, which was not read: {following}")
    published, updated = stated_dates(tree, page, chosen)

    # Where the frame is the point of the page, its address is a link to follow.
    links = "".join(f"\n{link(frame.title or 'Frame', frame.url)}\n" for frame in frames if is_thin)
    markdown, anchors = write(page, _everything(page))
    title = page.title or _first_heading(main)
    whole = Document(url, title, markdown + links, media_type, anchors=anchors, notes=tuple(notes))
    whole = replace(whole, published=published, updated=updated)
    if not chosen or chosen == _everything(page):
        return whole
    markdown, anchors = write(page, chosen)
    notes += _small_share(page, main)
    return replace(whole, markdown=markdown + links, anchors=anchors, whole=whole, notes=tuple(notes))


def _read(html: str, url: str) -> tuple[LexborHTMLParser, FlatPage]:
    tree = parse(html)
    page = flatten(tree, url)
    page.genre = genre_of(tree, page)
    # A long page is no stub, and its tree takes more memory than all that follows.
    return metadata_only(tree) if len(page.blocks) > _LONG else tree, page


def _convert(tree: LexborHTMLParser, page: FlatPage) -> _Conversion:
    conversion = _Conversion(page, main_content(page))
    if not conversion.is_thin:
        return conversion
    return _with_payload(conversion, unshown_payload(tree, conversion.page))


def _with_payload(shown: _Conversion, payload: Payload) -> _Conversion:
    """A thin page may carry its text as data for a script."""
    if payload.is_paywalled:
        return shown._replace(notes=("the page says that its full text is for subscribers",))
    placeholders = [block.text for block in shown.main if not block.level and is_placeholder(block)]
    is_waiting = bool(placeholders)
    if not payload.size and is_waiting:
        note = "part of the page is only a placeholder, which its scripts would fill"
        return shown._replace(notes=(note,), lacks_its_text=any(map(phrases.OWN_TEXT.search, placeholders)))
    if not is_waiting and payload.size < max(_MIN_PAYLOAD, 2 * shown.prose):
        return shown
    if payload.body:
        heading = "" if "<h1" in payload.body else _first_heading(shown.main) or shown.page.title
        page = flatten(parse(f"<h1>{escape(heading)}</h1>{payload.body}"), shown.page.url)
        page.title = shown.page.title
        # The page's own sentences stay, since the data may be only one part of it.
        known = {block.text for block in page.blocks}
        known.update(placeholders)
        own = [block for block in shown.main if not block.level and block.linked < block.size]
        page.blocks += [block for block in own if block.text not in known]
        return _Conversion(page, _everything(page), ("the text was read from data in the page's scripts",))
    if is_waiting or not shown.prose:
        return shown._replace(lacks_its_text=True)
    return shown._replace(notes=("the page has more text that only its scripts would show",))


def _everything(page: FlatPage) -> list[int]:
    return list(range(len(page.blocks)))


def _first_heading(blocks: list[TextBlock]) -> str:
    return next((plain_text(block.text) for block in blocks if block.kind == "heading"), "")


def _small_share(page: FlatPage, main: list[TextBlock]) -> list[str]:
    kept = sum(block.size for block in main)
    # Links left out do not count, or every page with a large menu would get the note.
    left_out = _unlinked_size(page.blocks) - _unlinked_size(main)
    share = kept / (kept + left_out or 1)
    if share >= _SMALL_SHARE or left_out < _WORTH_MENTIONING:
        return []
    return [f"the main content is only {max(share, 0.01):.0%} of the page's text"]


def _unlinked_size(blocks: list[TextBlock]) -> int:
    return sum(block.size - block.linked for block in blocks)
