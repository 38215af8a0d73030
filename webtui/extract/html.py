"""HTML to markdown: read the whole page into blocks, choose the main ones, and write them out."""

from webtui.core.page import Document
from webtui.extract.barriers import check_readable
from webtui.extract.content.choice import main_content
from webtui.extract.dom.walker import flatten
from webtui.extract.flat import FlatPage, TextBlock
from webtui.extract.syntax import plain_text
from webtui.extract.writer import write

_SMALL_SHARE = 1 / 3
_WORTH_MENTIONING = 1000


def main_markdown(html: str, url: str) -> str:
    page = flatten(html, url)
    markdown, _ = write(page, main_content(page) or _everything(page))
    return markdown


def html_document(html: str, url: str, media_type: str) -> Document:
    """The main content, with the whole page beside it. Raises `Unreadable` for a barrier."""
    page = flatten(html, url)
    chosen, everything = main_content(page), _everything(page)
    main = [page.blocks[index] for index in chosen]
    check_readable(page, main)

    markdown, anchors = write(page, everything)
    title = page.title or _first_heading(main)
    whole = Document(url, title, markdown, media_type, anchors=anchors)
    if not chosen or chosen == everything:
        return whole
    markdown, anchors = write(page, chosen)
    return Document(url, title, markdown, media_type, anchors=anchors, whole=whole, notes=_notes(page, main))


def _everything(page: FlatPage) -> list[int]:
    return list(range(len(page.blocks)))


def _first_heading(blocks: list[TextBlock]) -> str:
    return next((plain_text(block.text) for block in blocks if block.kind == "heading"), "")


def _notes(page: FlatPage, main: list[TextBlock]) -> tuple[str, ...]:
    kept = sum(block.size for block in main)
    # Links left out do not count, or every page with a large menu would get the note.
    left_out = _unlinked_size(page.blocks) - _unlinked_size(main)
    share = kept / (kept + left_out or 1)
    if share >= _SMALL_SHARE or left_out < _WORTH_MENTIONING:
        return ()
    return (f"the main content is only {max(share, 0.01):.0%} of the page's text",)


def _unlinked_size(blocks: list[TextBlock]) -> int:
    return sum(block.size - block.linked for block in blocks)
