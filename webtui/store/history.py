"""Saved threads, turn by turn, each with the pages that it read."""

import sqlite3
import threading
import time
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from webtui.core.answer import Answer
from webtui.core.errors import StorageError, UsageError
from webtui.core.outcome import Outcome, Thread, ThreadSummary
from webtui.store import fulltext
from webtui.store.database import Store
from webtui.store.documents import load_document, release_documents, save_document
from webtui.store.mapping import answer_record, turn_from, turn_record
from webtui.store.page_index import keep_page, release_pages
from webtui.store.records import TurnRecord, pack, unpack
from webtui.store.trimming import NO_PAGE, trim

_SUMMARIES = """SELECT id, title, updated_at, (SELECT count(*) FROM turns WHERE thread_id = threads.id)
    FROM threads {where} ORDER BY updated_at DESC LIMIT :limit"""
_REWRITE_INDEX = "INSERT INTO turn_index (turn_index) VALUES ('optimize')"


class History:
    """Its methods block, and raise StorageError."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._beginning = threading.Lock()

    def begin_turn(self, thread: Thread, question: str, asked_at: float | None = None) -> int:
        """Save the question as an interrupted turn, which is what it stays if the process dies."""
        now = time.time()
        begun = turn_record(Outcome(question, asked_at or now, interrupted=True))
        # Two questions asked at once in a new thread must not each start one.
        with self._beginning:
            with self._store.writing() as db:
                thread_id = thread.id
                touched = db.execute("UPDATE threads SET updated_at = ? WHERE id = ?", (now, thread_id))
                if not touched.rowcount:
                    row = (question, now)
                    thread_id = db.execute("INSERT INTO threads VALUES (NULL, ?, ?)", row).lastrowid
                turn_id = db.execute("INSERT INTO turns VALUES (NULL, ?, '')", (thread_id,)).lastrowid or 0
                db.execute("INSERT INTO turn_index (rowid, text) VALUES (?, '')", (turn_id,))
                _save_turn(db, turn_id, begun)
            thread.id = thread_id
        return turn_id

    def end_turn(self, turn_id: int, outcome: Outcome) -> None:
        read = [(source, source.reading) for source in outcome.sources if source.reading]
        with self._store.writing() as db:
            if not _save_turn(db, turn_id, turn_record(outcome)):
                return  # its thread was deleted meanwhile
            for source, reading in read:
                document = reading.document
                url = NO_PAGE if reading.original_chars else document.url
                row = (turn_id, source.n, url, save_document(db, document))
                db.execute("INSERT INTO turn_sources VALUES (?, ?, ?, ?)", row)
                if source.indexable:
                    keep_page(db, url, document, source.fetched_at or 0, private=False)

    def replace_answer(self, thread_id: int, started_at: float, answer: Answer) -> None:
        """Save that the turn which started then now shows more of its excerpts."""
        with self._store.writing() as db:
            query = "SELECT id, outcome FROM turns WHERE thread_id = ?"
            for turn_id, data in db.execute(query, (thread_id,)).fetchall():
                if (turn := unpack(data, TurnRecord)).started_at == started_at and turn.answer:
                    # The saved quotes stay, since their offsets move when a page's copy is dropped.
                    saved = turn.answer
                    added = max(len(answer.quotes) - len(saved.quotes), 0)
                    quotes = (*saved.quotes, *(each.quote for each in saved.more[:added]))
                    longer = replace(answer_record(answer), quotes=quotes, more=saved.more[added:])
                    _save_turn(db, turn_id, replace(turn, answer=longer))

    def recent(self, limit: int) -> list[ThreadSummary]:
        with self._store.reading() as db:
            return [ThreadSummary(*row) for row in db.execute(_SUMMARIES.format(where=""), {"limit": limit})]

    def search(self, text: str, limit: int) -> list[ThreadSummary]:
        """The threads, newest first, with a turn that holds every word. The last may be half typed."""
        if not (terms := fulltext.terms(text.split())):
            return []
        where = """WHERE id IN (SELECT thread_id FROM turns
            WHERE id IN (SELECT rowid FROM turn_index WHERE turn_index MATCH :query))"""
        query = " AND ".join(terms).removesuffix("*") + "*"
        with self._store.reading() as db:
            rows = db.execute(_SUMMARIES.format(where=where), {"limit": limit, "query": query})
            return [ThreadSummary(*row) for row in rows]

    def load(self, thread_id: int) -> Thread:
        with self._store.reading() as db:
            turns = []
            for turn_id in _turn_ids(db, thread_id):
                (data,) = db.execute("SELECT outcome FROM turns WHERE id = ?", (turn_id,)).fetchone()
                sources = db.execute("SELECT n, document_id FROM turn_sources WHERE turn_id = ?", (turn_id,))
                documents = {n: load_document(db, document_id) for n, document_id in sources.fetchall()}
                turns.append(turn_from(unpack(data, TurnRecord), documents))
        # A prompt about a page is saved only once the page is read, which a later question can overtake.
        return Thread(thread_id, sorted(turns, key=lambda turn: turn.started_at))

    def delete(self, thread_id: int) -> None:
        """Remove a thread, and the pages that only it kept."""
        self._store.delete(partial(_delete_thread, thread_id))
        # The index keeps the words until it is rewritten. If there is no room, the next delete does it.
        with suppress(StorageError):
            self._store.delete(lambda db: db.execute(_REWRITE_INDEX))

    def thread_count(self) -> int:
        with self._store.reading() as db:
            return int(db.execute("SELECT count(*) FROM threads").fetchone()[0])

    def megabytes(self) -> float:
        """The whole store's size on disk. This does not block."""
        return self._store.bytes_on_disk() / 1e6

    def trim(self, max_megabytes: float) -> bool:
        """Drop the oldest page copies until the store fits. False if it does not fit even without them."""
        return trim(self._store, max_megabytes * 1e6)


def _delete_thread(thread_id: int, db: sqlite3.Connection) -> None:
    turn_ids = _turn_ids(db, thread_id)
    query = "SELECT url, document_id FROM turn_sources JOIN turns ON id = turn_id WHERE thread_id = ?"
    sources = db.execute(query, (thread_id,)).fetchall()
    # The indexes grow before they shrink, so they come after what frees room for them.
    db.execute("DELETE FROM threads WHERE id = ?", (thread_id,))
    release_documents(db, {document_id for _, document_id in sources})
    release_pages(db, {url for url, _ in sources})
    db.executemany("DELETE FROM turn_index WHERE rowid = ?", [(turn_id,) for turn_id in turn_ids])


def _turn_ids(db: sqlite3.Connection, thread_id: int) -> list[int]:
    query = "SELECT id FROM turns WHERE thread_id = ? ORDER BY id"
    if 0 < thread_id < 2**63 and (rows := db.execute(query, (thread_id,)).fetchall()):
        return [turn_id for (turn_id,) in rows]
    raise UsageError(f"There is no thread {thread_id}.", "`webtui history list` shows the IDs.")


def _save_turn(db: sqlite3.Connection, turn_id: int, turn: TurnRecord) -> bool:
    """Whether the turn is still there to be saved."""
    words = [turn.question, turn.answer.text if turn.answer else "", *(each.title for each in turn.sources)]
    db.execute(
        "UPDATE turn_index SET text = ? WHERE rowid = ?", (fulltext.indexed("\n".join(words)), turn_id)
    )
    return bool(db.execute("UPDATE turns SET outcome = ? WHERE id = ?", (pack(turn), turn_id)).rowcount)
