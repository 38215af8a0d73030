"""HTML to markdown: read the whole page into blocks, choose the main ones, and write them out."""

from webtui.core.page import Document
from webtui.core.text import shorten
from webtui.extract.barriers import check_readable
from webtui.extract.blocks import Page
from webtui.extract.content import main_content
from webtui.extract.reader import read_page
from webtui.extract.writer import write

_MAX_TITLE = 300
_SMALL_SHARE = 1 / 3
_WORTH_MENTIONING = 1000


def main_markdown(html: str, url: str) -> str:
    page = read_page(html, url)
    return write(page, main_content(page))[0]


def html_document(html: str, url: str, media_type: str, fallback_title: str) -> Document:
    """The main content, with the whole page beside it. Raises `Unreadable` for a page that is only a barrier."""
    page = read_page(html, url)
    chosen = main_content(page)
    check_readable(page, chosen)
    title = shorten(page.title or fallback_title, _MAX_TITLE)

    everything = list(range(len(page.blocks)))
    whole = None
    if everything != chosen:
        markdown, anchors = write(page, everything)
        whole = Document(url, title, markdown, media_type, anchors=anchors)
    markdown, anchors = write(page, chosen)
    notes = _notes(page, chosen, everything)
    return Document(url, title, markdown, media_type, anchors=anchors, whole=whole, notes=notes)


def _notes(page: Page, chosen: list[int], everything: list[int]) -> tuple[str, ...]:
    # Links do not count, or every page with a large menu would get the note.
    kept, total = (
        sum(page.blocks[index].size - page.blocks[index].linked for index in indexes)
        for indexes in (chosen, everything)
    )
    if kept >= total * _SMALL_SHARE or total - kept < _WORTH_MENTIONING:
        return ()
    return (f"the main content is only {max(kept / total, 0.01):.0%} of the page's text",)
