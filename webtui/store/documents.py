"""The page copies that history and the library share, inside a transaction that the caller holds."""

import hashlib
import sqlite3
from collections.abc import Iterable

from webtui.core.page import Document
from webtui.store.mapping import document_from, document_record
from webtui.store.records import DatesRecord, DocumentRecord, pack, unpack


def save_document(db: sqlite3.Connection, document: Document) -> int:
    body = pack(document_record(document))
    digest = hashlib.sha256(body).digest()
    db.execute("INSERT OR IGNORE INTO documents (digest, body) VALUES (?, ?)", (digest, body))
    return int(db.execute("SELECT id FROM documents WHERE digest = ?", (digest,)).fetchone()[0])


def load_document(db: sqlite3.Connection, document_id: int) -> Document:
    return document_from(unpack(_body(db, document_id), DocumentRecord))


def stated_date(db: sqlite3.Connection, document_id: int) -> str | None:
    dates = unpack(_body(db, document_id), DatesRecord)
    return dates.published or dates.updated


def bytes_of_documents(db: sqlite3.Connection, document_ids: Iterable[int]) -> int:
    query = "SELECT total(length(body)) FROM documents WHERE id = ?"
    return sum(int(db.execute(query, (document_id,)).fetchone()[0]) for document_id in document_ids)


def release_documents(db: sqlite3.Connection, document_ids: Iterable[int]) -> None:
    """Delete those of the documents that no turn and no library page uses."""
    db.executemany(
        """DELETE FROM documents WHERE id = :id
        AND NOT EXISTS (SELECT 1 FROM turn_sources WHERE document_id = :id)
        AND NOT EXISTS (SELECT 1 FROM pages WHERE document_id = :id)""",
        [{"id": document_id} for document_id in document_ids],
    )


def _body(db: sqlite3.Connection, document_id: int) -> bytes:
    return bytes(db.execute("SELECT body FROM documents WHERE id = ?", (document_id,)).fetchone()[0])
