"""Saved threads, turn by turn, each with the pages that it read."""

import sqlite3
import time
from collections.abc import Mapping

from msgspec.structs import replace

from webtui.core.errors import UsageError
from webtui.core.outcome import Outcome, Thread, ThreadSummary
from webtui.core.page import Document
from webtui.store import fulltext
from webtui.store.database import Store, load_document, pack, release_documents, save_document, unpack
from webtui.store.pages import keep_page, release_pages

_SUMMARIES = """SELECT id, title, updated_at, (SELECT count(*) FROM turns WHERE thread_id = threads.id)
    FROM threads {where} ORDER BY updated_at DESC LIMIT :limit"""
_STORED_APART = Document("", "", "", "")


class History:
    """Its methods block, and raise StorageError."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def begin_turn(self, thread: Thread, question: str) -> int:
        """Save the question as an interrupted turn, which is what it stays if the process dies."""
        now = time.time()
        with self._store.writing() as db:
            thread_id = thread.id
            if not db.execute("UPDATE threads SET updated_at = ? WHERE id = ?", (now, thread_id)).rowcount:
                thread_id = db.execute("INSERT INTO threads VALUES (NULL, ?, ?)", (question, now)).lastrowid
            begun = pack(Outcome(question, now, interrupted=True))
            turn_id = db.execute("INSERT INTO turns VALUES (NULL, ?, ?)", (thread_id, begun)).lastrowid or 0
            db.execute(
                "INSERT INTO turn_index (rowid, text) VALUES (?, ?)", (turn_id, fulltext.indexed(question))
            )
        thread.id = thread_id
        return turn_id

    def end_turn(self, turn_id: int, outcome: Outcome) -> None:
        read = [(source, source.reading.document) for source in outcome.sources if source.reading]
        bare = _with_documents(outcome, {source.n: _STORED_APART for source, _ in read})
        words = [outcome.question, outcome.answer.text if outcome.answer else ""]
        text = fulltext.indexed("\n".join(words + [source.title for source in outcome.sources]))
        with self._store.writing() as db:
            if not db.execute("UPDATE turns SET outcome = ? WHERE id = ?", (pack(bare), turn_id)).rowcount:
                return  # its thread was deleted meanwhile
            db.execute("UPDATE turn_index SET text = ? WHERE rowid = ?", (text, turn_id))
            for source, document in read:
                row = (turn_id, source.n, document.url, save_document(db, document))
                db.execute("INSERT INTO turn_sources VALUES (?, ?, ?, ?)", row)
                if source.indexable:
                    keep_page(db, document.url, document, source.fetched_at or 0, private=False)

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
                turns.append(_with_documents(unpack(data, Outcome), documents))
        return Thread(thread_id, turns)

    def delete(self, thread_id: int) -> None:
        """Remove a thread, and the pages that only it kept."""
        with self._store.writing() as db:
            turn_ids = _turn_ids(db, thread_id)
            query = "SELECT url, document_id FROM turn_sources JOIN turns ON id = turn_id WHERE thread_id = ?"
            sources = db.execute(query, (thread_id,)).fetchall()
            db.executemany("DELETE FROM turn_index WHERE rowid = ?", [(turn_id,) for turn_id in turn_ids])
            db.execute("INSERT INTO turn_index (turn_index) VALUES ('optimize')")  # or it keeps the words
            db.execute("DELETE FROM threads WHERE id = ?", (thread_id,))
            release_pages(db, {url for url, _ in sources})
            release_documents(db, {document_id for _, document_id in sources})


def _turn_ids(db: sqlite3.Connection, thread_id: int) -> list[int]:
    query = "SELECT id FROM turns WHERE thread_id = ? ORDER BY id"
    if 0 < thread_id < 2**63 and (rows := db.execute(query, (thread_id,)).fetchall()):
        return [turn_id for (turn_id,) in rows]
    raise UsageError(f"There is no thread {thread_id}.", "`webtui history list` shows the IDs.")


def _with_documents(outcome: Outcome, documents: Mapping[int, Document]) -> Outcome:
    sources = (
        replace(source, reading=replace(source.reading, document=documents[source.n]))
        if source.reading
        else source
        for source in outcome.sources
    )
    return replace(outcome, sources=tuple(sources))
