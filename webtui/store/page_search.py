"""Ranking the library's pages by their sections, inside a transaction that the caller holds."""

import sqlite3
from collections.abc import Callable, Iterator

from msgspec import Struct

from webtui.store.page_index import SECTIONS_PER_PAGE

_SECTIONS_COMPARED = 200
# A page that keeps returning to a subject beats one that mentions it once, but length alone wins nothing.
_WORTH_OF_NEXT_SECTION = 0.5
_SECTIONS_OF_A_COMMON_TERM = 1000

_MATCHING = "SELECT rowid FROM page_index WHERE page_index MATCH"
# The weights are those of the title, the heading and the text. The + keeps SQLite to one pass of the index.
_SCORED = """SELECT rowid, -bm25(page_index, 2, 2, 1) AS score FROM page_index
    WHERE page_index MATCH :any {narrowing} ORDER BY score DESC"""


class RankedPage(Struct):
    url: str
    title: str
    document_id: int
    best_section: int
    score: float = 0
    sections: int = 0


def best_pages(
    db: sqlite3.Connection, terms: list[str], limit: int, wanted: Callable[[str], bool]
) -> list[RankedPage]:
    """The best pages among those whose URL is `wanted`."""
    pages: dict[int, RankedPage] = {}
    unwanted: set[int] = set()
    compared = 0
    for sections in _best_sections_first(db, terms):
        for section, score in sections:
            if (page_id := section // SECTIONS_PER_PAGE) in unwanted:
                continue
            if page_id not in pages:
                query = "SELECT url, title, document_id FROM pages WHERE id = ?"
                url, title, document_id = db.execute(query, (page_id,)).fetchone()
                if not wanted(url):
                    unwanted.add(page_id)
                    continue
                pages[page_id] = RankedPage(url, title, document_id, section)
            page = pages[page_id]
            page.score += score * _WORTH_OF_NEXT_SECTION**page.sections
            page.sections += 1
            compared += 1
            if compared >= _SECTIONS_COMPARED and len(pages) >= limit:
                break
        if len(pages) >= limit:
            break
    return sorted(pages.values(), key=lambda page: -page.score)[:limit]


def _best_sections_first(db: sqlite3.Connection, terms: list[str]) -> Iterator[sqlite3.Cursor]:
    """The promising sections, and then the rest, each with its score.

    Scoring costs ten times as much as finding, and in a large library most matches hold just one common word.
    """
    common = [term for term in terms if _is_common(db, term)]
    queries = {"any": " OR ".join(terms)}
    if not common or len(terms) == 1:
        yield db.execute(_SCORED.format(narrowing=""), queries)
        return
    rare = [term for term in terms if term not in common]
    queries["promising"] = " OR ".join([*rare, " AND ".join(common)] if len(common) > 1 else rare)
    for membership in ("IN", "NOT IN"):
        yield db.execute(
            _SCORED.format(narrowing=f"AND +rowid {membership} ({_MATCHING} :promising)"), queries
        )


def _is_common(db: sqlite3.Connection, term: str) -> bool:
    return bool(db.execute(f"{_MATCHING} ? LIMIT 1 OFFSET ?", (term, _SECTIONS_OF_A_COMMON_TERM)).fetchone())
