"""The library's pages and their full-text index, inside a transaction that the caller holds."""

import re
import sqlite3
from collections.abc import Iterable, Iterator

from webtui.core.blocks import headings
from webtui.core.markdown import without_markup
from webtui.core.page import Document
from webtui.store.documents import release_documents, save_document
from webtui.store.fulltext import indexed

SECTIONS_PER_PAGE = 65536
_SECTION_CHARS = 2500
_ONLY_LINKS = re.compile(r"[ \t]*+(?:[-*+]|\d+\.)?(?:[ ,·|]*+\[(?:\\.|[^\]\\])*+\]\([^()\s]*+\))++\s*")
_LINKS_IN_AN_INDEX = 5


def keep_page(db: sqlite3.Connection, url: str, document: Document, fetched_at: float, private: bool) -> None:
    """Add a page, or replace an older copy of it."""
    known = db.execute("SELECT id, document_id, fetched_at FROM pages WHERE url = ?", (url,)).fetchone()
    if known and known[2] > fetched_at:
        return
    document_id = save_document(db, document)
    if known and known[1] == document_id:
        db.execute("UPDATE pages SET fetched_at = ? WHERE id = ?", (fetched_at, known[0]))
        return
    if known:
        _delete(db, known[0])
    page_id = db.execute(
        "INSERT INTO pages (url, title, fetched_at, private, document_id) VALUES (?, ?, ?, ?, ?)",
        (url, document.title, fetched_at, private, document_id),
    ).lastrowid
    first, title = (page_id or 0) * SECTIONS_PER_PAGE, indexed(document.title)
    db.executemany(
        "INSERT INTO page_index (rowid, title, heading, text) VALUES (?, ?, ?, ?)",
        (
            (rowid, title, _searchable(heading), "" if _is_index(text) else _searchable(text))
            for rowid, (heading, text) in zip(
                range(first, first + SECTIONS_PER_PAGE), _sections(document), strict=False
            )
        ),
    )
    release_documents(db, [known[1]] if known else [])


def release_pages(db: sqlite3.Connection, urls: Iterable[str]) -> None:
    """Delete those of the pages that no added site has, and that no saved turn read from a public address."""
    for url in urls:
        unused = db.execute(
            """SELECT id, document_id FROM pages WHERE url = :url
            AND NOT EXISTS (SELECT 1 FROM site_pages WHERE url = :url)
            AND (private OR NOT EXISTS (SELECT 1 FROM turn_sources WHERE url = :url))""",
            {"url": url},
        ).fetchone()
        if unused:
            _delete(db, unused[0])
            release_documents(db, [unused[1]])


def _delete(db: sqlite3.Connection, page_id: int) -> None:
    first = page_id * SECTIONS_PER_PAGE
    db.execute("DELETE FROM page_index WHERE rowid >= ? AND rowid < ?", (first, first + SECTIONS_PER_PAGE))
    db.execute("DELETE FROM pages WHERE id = ?", (page_id,))


def _sections(document: Document) -> Iterator[tuple[str, str]]:
    """Sections are indexed one by one, or a long reference page would lose to any short one."""
    text = document.markdown
    found = [] if document.verbatim else list(headings(text))
    starts = [(0, ""), *((each.end + 1, each.title) for each in found)]
    for (start, heading), end in zip(starts, [*(each.start for each in found), len(text)], strict=True):
        if heading and not text[start:end].strip():
            yield heading, ""
        while text[start : min(end, start + _SECTION_CHARS)].strip() or end - start > _SECTION_CHARS:
            cut = end
            if end - start > _SECTION_CHARS:
                limit = start + _SECTION_CHARS
                cut = max(text.rfind(gap, limit - 1000, limit) for gap in "\n ") + 1 or limit
            yield heading, text[start:cut]
            start = cut


def _is_index(markdown: str) -> bool:
    """A list of links names what other pages are about, and would outrank them."""
    lines = [line for line in markdown.split("\n") if line]
    links = sum(1 for line in lines if _ONLY_LINKS.fullmatch(line))
    return links >= _LINKS_IN_AN_INDEX and links > len(lines) / 2


def _searchable(markdown: str) -> str:
    """Without its markup, since snippets are cut from it."""
    return indexed(without_markup(markdown, marks="*[`|"))
