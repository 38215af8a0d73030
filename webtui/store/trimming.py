"""Keeping the store within a size, by dropping the page copies of the oldest turns."""

import sqlite3
import time

from msgspec.structs import replace

from webtui.store.database import Store
from webtui.store.documents import bytes_of_documents, load_document, release_documents, save_document
from webtui.store.page_index import release_pages
from webtui.store.quoted_passages import quoted_passages
from webtui.store.records import QuoteRecord, SourceRecord, StepRecord, TurnRecord, pack, unpack

NO_PAGE = "(dropped)"
"""In place of the URL of a turn's source, so that it no longer keeps that page in the library."""

# Merging the index takes as long for one dropped page as for many, so each trim leaves some room.
_ROOM_LEFT = 0.07
_WORTH_A_MERGE = 0.02
_SECONDS_PER_TRANSACTION, _PAGES_PER_MERGE = 0.3, 500
_LONGEST_TRACED_TEXT = 2000
_OLDEST_WITH_COPIES = (
    "SELECT turn_id FROM turn_sources WHERE turn_id > ? AND url != ? ORDER BY turn_id LIMIT 1"
)


def trim(store: Store, max_bytes: float) -> bool:
    """False if it cannot fit. Transactions are short, so that other processes can go on saving."""
    with store.sole_trimmer() as is_alone:
        if is_alone:  # two would each drop what both found to be too much
            _drop_until_it_fits(store, max_bytes)
            store.give_space_back()
        return not is_alone or _bytes_in_use(store) <= max_bytes or _has_copies(store)


def _has_copies(store: Store) -> bool:
    with store.reading() as db:
        return bool(db.execute(_OLDEST_WITH_COPIES, (0, NO_PAGE)).fetchone())


def _drop_until_it_fits(store: Store, max_bytes: float) -> None:
    while (size := _bytes_in_use(store)) > max_bytes:
        # What a page takes in the index shows only after a merge. So judge by its compressed
        # text, go half of the way, and look again.
        share = max((size - max_bytes) / 2, _ROOM_LEFT * max_bytes) / size
        compressed = _compressed_bytes(store)
        dropped = _drop_oldest(store, share * compressed)
        if dropped > _WORTH_A_MERGE * compressed:
            _merge_index(store)
        if dropped < share * compressed:
            return


def _bytes_in_use(store: Store) -> int:
    query = """SELECT (page_count - freelist_count) * page_size
        FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    with store.reading() as db:
        return int(db.execute(query).fetchone()[0])


def _compressed_bytes(store: Store) -> int:
    query = "SELECT (SELECT total(length(body)) FROM documents) + total(length(outcome)) FROM turns"
    with store.reading() as db:
        return int(db.execute(query).fetchone()[0]) or 1


def _drop_oldest(store: Store, wanted: float) -> int:
    """The compressed bytes dropped, which are fewer than `wanted` only when no copy is left."""
    turn_id = dropped = 0
    while dropped < wanted:
        with store.writing() as db:
            pause_at = time.monotonic() + _SECONDS_PER_TRANSACTION
            while dropped < wanted and time.monotonic() < pause_at:
                if not (row := db.execute(_OLDEST_WITH_COPIES, (turn_id, NO_PAGE)).fetchone()):
                    return dropped
                dropped += _drop_pages(db, turn_id := row[0])
    return dropped


def _merge_index(store: Store) -> None:
    pages = -_PAGES_PER_MERGE  # negative starts a merge of everything, and positive goes on with it
    while True:
        with store.writing() as db:
            before = db.total_changes
            db.execute("INSERT INTO page_index (page_index, rank) VALUES ('merge', ?)", (pages,))
            if db.total_changes - before < 2:
                return
        pages = _PAGES_PER_MERGE


def _drop_pages(db: sqlite3.Connection, turn_id: int) -> int:
    """The compressed bytes dropped."""
    (data,) = db.execute("SELECT outcome FROM turns WHERE id = ?", (turn_id,)).fetchone()
    turn = unpack(data, TurnRecord)
    query = "SELECT n, url, document_id FROM turn_sources WHERE turn_id = ? AND url != ?"
    copies = db.execute(query, (turn_id, NO_PAGE)).fetchall()
    answer, sources = turn.answer, {source.n: source for source in turn.sources}
    quotes = [*answer.quotes, *(each.quote for each in answer.more)] if answer else []
    offsets: dict[int | None, dict[int, int]] = {}
    for n, _, document_id in copies:
        page = load_document(db, document_id)
        remains, offsets[n] = quoted_passages(page, [quote for quote in quotes if quote.source == n])
        sources[n] = _reading_only(sources[n], remains.markdown, len(page.markdown))
        db.execute(
            "UPDATE turn_sources SET url = ?, document_id = ? WHERE turn_id = ? AND n = ?",
            (NO_PAGE, save_document(db, remains), turn_id, n),
        )

    def moved(quote: QuoteRecord) -> QuoteRecord:
        if quote.source not in offsets or quote.offset is None:
            return quote
        return replace(quote, offset=offsets[quote.source].get(quote.offset))

    if answer:
        more = tuple(replace(each, quote=moved(each.quote)) for each in answer.more)
        answer = replace(answer, quotes=tuple(map(moved, answer.quotes)), more=more)
    trace = tuple(map(_without_page_text, turn.trace))
    smaller = pack(replace(turn, answer=answer, sources=tuple(sources.values()), trace=trace))
    db.execute("UPDATE turns SET outcome = ? WHERE id = ?", (smaller, turn_id))
    document_ids = {document_id for _, _, document_id in copies}
    before = bytes_of_documents(db, document_ids)
    release_pages(db, {url for _, url, _ in copies})
    release_documents(db, document_ids)
    return max(len(data) - len(smaller), 0) + before - bytes_of_documents(db, document_ids)


def _reading_only(source: SourceRecord, remains: str, chars_total: int) -> SourceRecord:
    assert source.reading
    chars_read = sum(end - start for start, end in source.reading.spans)
    reading = replace(
        source.reading, text=remains, spans=((0, len(remains)),), original_chars=(chars_read, chars_total)
    )
    return replace(source, reading=reading, indexable=False)


def _without_page_text(step: StepRecord) -> StepRecord:
    """What a model was given is one more copy of the pages."""
    if len(given := step.facts.get("given", "")) <= _LONGEST_TRACED_TEXT:
        return step
    return replace(step, facts=step.facts | {"given": f"[{len(given):,} characters, dropped with the pages]"})
