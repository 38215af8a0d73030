"""The library: a search engine over stored pages, and the sites that were added to it."""

import sqlite3
import time
from collections.abc import Callable, Iterable
from typing import Literal

from msgspec import Struct

from webtui.core.answer import Hit
from webtui.core.errors import StorageError
from webtui.core.page import Document
from webtui.core.text import one_line
from webtui.store import fulltext
from webtui.store.database import Store
from webtui.store.documents import load_document, stated_date
from webtui.store.page_index import keep_page, release_pages
from webtui.store.page_search import best_pages

LinkState = Literal["waiting", "read", "skipped"]


class StoredPage(Struct, frozen=True):
    url: str
    document: Document
    fetched_at: float
    private: bool
    """From a private address or marked no-store, so it stays only as long as its site does."""


class Site(Struct, frozen=True):
    url: str
    """The folder."""
    start: str
    pages: int
    updated_at: float
    waiting: int
    """Links that are still to be read, when `library add` was stopped or reached its limit."""


class Library:
    """Its methods block, and raise StorageError."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def search(self, words: Iterable[str], limit: int, wanted: Callable[[str], bool]) -> list[Hit]:
        """The best pages among those whose URL is `wanted`, each shown by its best section."""
        if not (terms := fulltext.terms(words)):
            return []
        with self._store.reading() as db:
            return [
                Hit(
                    page.title,
                    page.url,
                    _snippet(db, " OR ".join(terms), page.best_section),
                    stated_date(db, page.document_id),
                )
                for page in best_pages(db, terms, limit, wanted)
            ]

    def page(self, url: str) -> StoredPage | None:
        with self._store.reading() as db:
            row = db.execute(
                "SELECT document_id, fetched_at, private FROM pages WHERE url = ?", (url,)
            ).fetchone()
            return StoredPage(url, load_document(db, row[0]), row[1], bool(row[2])) if row else None

    def size(self) -> int:
        with self._store.reading() as db:
            return int(db.execute("SELECT count(*) FROM pages").fetchone()[0])

    def sites(self) -> list[Site]:
        with self._store.reading() as db:
            rows = db.execute(
                """SELECT url, start, (SELECT count(*) FROM site_pages WHERE site_id = id), updated_at,
                (SELECT count(*) FROM site_links WHERE site_id = id AND state = 'waiting')
                FROM sites ORDER BY url"""
            )
            return [Site(*row) for row in rows]

    def remove_site(self, site: str) -> None:
        def remove(db: sqlite3.Connection) -> None:
            query = "SELECT site_pages.url FROM site_pages JOIN sites ON id = site_id WHERE sites.url = ?"
            urls = [url for (url,) in db.execute(query, (site,))]
            db.execute("DELETE FROM sites WHERE url = ?", (site,))
            release_pages(db, urls)

        self._store.delete(remove)

    def begin_crawl(self, site: str, start: str, max_pages: int) -> dict[str, LinkState]:
        """Each known link's state. An unfinished crawl goes on, and a finished one starts over."""
        with self._store.writing() as db:
            (site_id,) = db.execute(
                """INSERT INTO sites VALUES (NULL, :url, :start, :now)
                ON CONFLICT (url) DO UPDATE SET start = :start, updated_at = :now RETURNING id""",
                {"url": site, "start": start, "now": time.time()},
            ).fetchone()
            counts = dict(
                db.execute("SELECT state, count(*) FROM site_links WHERE site_id = ? GROUP BY 1", (site_id,))
            )
            if "waiting" not in counts or counts.get("read", 0) >= max_pages:
                db.execute("UPDATE site_links SET state = 'waiting' WHERE site_id = ?", (site_id,))
            return dict(
                db.execute("SELECT url, state FROM site_links WHERE site_id = ? ORDER BY rowid", (site_id,))
            )

    def record_visit(
        self, site: str, link: str, page: StoredPage | None, found: Iterable[str], gone: bool
    ) -> None:
        """Save a page with the links found on it in one transaction, so that a crawl can stop anywhere."""
        with self._store.writing() as db:
            if not (row := db.execute("SELECT id FROM sites WHERE url = ?", (site,)).fetchone()):
                raise StorageError(f"{site} was removed from the library meanwhile.", "Add it again.")
            (site_id,) = row
            db.execute(
                "INSERT INTO site_links VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET state = excluded.state",
                (site_id, link, "read" if page else "skipped"),
            )
            waiting = [(site_id, url) for url in found]
            db.executemany("INSERT OR IGNORE INTO site_links VALUES (?, ?, 'waiting')", waiting)
            if page:
                db.execute("INSERT OR IGNORE INTO site_pages VALUES (?, ?)", (site_id, page.url))
                keep_page(db, page.url, page.document, page.fetched_at, page.private)
            if gone or (page and page.url != link):
                db.execute("DELETE FROM site_pages WHERE site_id = ? AND url = ?", (site_id, link))
                release_pages(db, [link])


def _snippet(db: sqlite3.Connection, query: str, section: int) -> str:
    heading, text = db.execute(
        """SELECT heading, snippet(page_index, 2, '', '', '…', 40) FROM page_index
        WHERE page_index MATCH ? AND rowid = ?""",
        (query, section),
    ).fetchone()
    return one_line(fulltext.shown(f"{heading}: {text}" if heading and text else heading or text))
