"""The durable store's file: opening it, migrating it, and saying why it cannot be used."""

import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from webtui.core.errors import StorageError
from webtui.store.migrations import MIGRATIONS
from webtui.store.sqlite import connect, is_damage, use_wal, writing


class Store:
    """One connection, used by one thread at a time. A file that it cannot understand is left as it is."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._db: sqlite3.Connection | None = None
        self._lock = threading.Lock()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._connected(create=False) as db, db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._connected(create=True) as db, writing(db):
            yield db

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db = None

    @contextmanager
    def _connected(self, create: bool) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                if self._db is None and (create or self.path.exists()):
                    self._db = self._open(connect(self.path, wait_seconds=20))
                # Looking into a store that is not there finds it empty, and creates no file.
                db = self._db or self._open(sqlite3.connect(":memory:", isolation_level=None))
                try:
                    yield db
                finally:
                    if db is not self._db:
                        db.close()
            except (sqlite3.Error, OSError, zlib.error, msgspec.DecodeError) as error:
                raise self._explain(error) from error

    def _open(self, db: sqlite3.Connection) -> sqlite3.Connection:
        try:
            version = self._version(db)
            use_wal(db)
            db.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON"
            )
            if version < len(MIGRATIONS):
                with writing(db):
                    # Another process may have migrated while this one waited for the lock.
                    for migration in MIGRATIONS[self._version(db) :]:
                        for statement in migration:
                            db.execute(statement)
                    db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        except BaseException:
            db.close()
            raise
        return db

    def _version(self, db: sqlite3.Connection) -> int:
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise StorageError(
                f"The store {self.path} is from a newer webtui (format {version}), and was left untouched.",
                "Upgrade webtui, or set WEBTUI_HOME to another folder.",
            )
        return version

    def _explain(self, error: Exception) -> StorageError:
        if is_damage(error) or isinstance(error, zlib.error | msgspec.DecodeError):
            return StorageError(
                f"The store {self.path} is damaged ({error}), and was left untouched.",
                "Restore it from a backup, or move it away to start a new one.",
            )
        return StorageError(
            f"The store {self.path} cannot be used: {getattr(error, 'strerror', None) or error}.",
            "Check the disk's free space and the folder's permissions.",
        )
