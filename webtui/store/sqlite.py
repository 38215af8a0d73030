"""Opening a SQLite file that is private to the user and shared between webtui processes."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def connect(path: Path, wait_seconds: float) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    if not path.exists():
        path.touch(mode=0o600)  # SQLite gives its side files the same mode
    return sqlite3.connect(path, timeout=wait_seconds, isolation_level=None, check_same_thread=False)


def use_wal(db: sqlite3.Connection) -> None:
    # This pragma does not wait for a lock, so processes that create the file together take turns.
    for patience in reversed(range(100)):
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or not patience:
                raise
            time.sleep(0.02)


@contextmanager
def writing(db: sqlite3.Connection) -> Iterator[None]:
    """A transaction that takes the write lock first, so that it waits for another writer, not fails."""
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
