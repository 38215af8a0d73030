"""The durable store's file: opening it, migrating it, and saying why it cannot be used."""

import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import msgspec

from webtui.core.errors import StorageError
from webtui.store.migrations import MIGRATIONS
from webtui.store.sqlite import (
    connect,
    connect_without_room,
    is_damage,
    is_locked,
    is_unwritable,
    unusable,
    use_wal,
    writing,
)

WAIT_SECONDS = 10
_SETTINGS = "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON"
_SHRINK_ON_DELETE = "PRAGMA auto_vacuum = FULL"


class Store:
    """One connection, used by one thread at a time. A file that it cannot understand is left as it is."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._log = Path(f"{path}-wal")
        self._db: sqlite3.Connection | None = None
        self._lock = threading.Lock()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._in_use():
            db = self._for_reading()
            try:
                with db:
                    db.execute("BEGIN")
                    yield db
            finally:
                if db is not self._db:
                    db.close()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._in_use(), writing(db := self._connection()):
            yield db

    def delete(self, work: Callable[[sqlite3.Connection], object]) -> None:
        """A transaction that makes room, and so has to work on a full disk too."""
        with self._in_use():
            try:
                with writing(db := self._connection()):
                    work(db)
            except sqlite3.OperationalError as error:
                if not is_unwritable(error):
                    raise
                try:
                    self._write_in_place(work)
                except sqlite3.OperationalError:
                    raise error from None

    def bytes_on_disk(self) -> int:
        size = 0
        for file in (self.path, self._log):
            with suppress(OSError):
                size += file.stat().st_size
        return size

    @contextmanager
    def sole_trimmer(self) -> Iterator[bool]:
        """Whether no one else is trimming. SQLite's lock on an empty file works on every system."""
        with ExitStack() as held:
            is_alone = True
            with self._in_use():
                lock = held.enter_context(closing(connect(self.path.with_suffix(".lock"), wait_seconds=0)))
                try:
                    lock.executescript("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE")
                except sqlite3.OperationalError as error:
                    if not is_locked(error):
                        raise
                    is_alone = False
            yield is_alone

    def give_space_back(self) -> None:
        with self._in_use():
            db = self._connection()
            # A store from 0.1 keeps what is deleted as free pages, until it is rebuilt once.
            if db.execute("PRAGMA freelist_count").fetchone()[0]:
                db.executescript(f"{_SHRINK_ON_DELETE}; VACUUM")
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (sqlite3.Error, OSError, zlib.error, msgspec.DecodeError) as error:
                if is_damage(error) or isinstance(error, zlib.error | msgspec.DecodeError):
                    raise StorageError(
                        f"The store {self.path} is damaged ({error}), and was left untouched.",
                        "Restore it from a backup, or move it away to start a new one.",
                    ) from error
                raise unusable("store", self.path, error) from error

    def _connection(self) -> sqlite3.Connection:
        self._db = self._db or self._prepared(connect(self.path, WAIT_SECONDS))
        return self._db

    def _disconnect(self) -> None:
        if self._db:
            self._db.close()
        self._db = None

    def _for_reading(self) -> sqlite3.Connection:
        if not self._db and not self.bytes_on_disk():  # it is empty, and looking into it creates no file
            return self._prepared(sqlite3.connect(":memory:", isolation_level=None))
        try:
            return self._connection()
        except sqlite3.OperationalError as error:
            if not is_unwritable(error):
                raise
        return self._unshared(connect_without_room(self.path, WAIT_SECONDS))

    def _write_in_place(self, work: Callable[[sqlite3.Connection], object]) -> None:
        """With no room for a log, the changes wait in memory, and overwrite the file in one go.

        Leaving the log rewrites the file's header first. So a file system on which overwriting needs
        room too refuses before anything else has changed.
        """
        self._disconnect()
        with closing(self._unshared(connect(self.path, wait_seconds=1))) as db:
            db.executescript(f"{_SETTINGS}; PRAGMA cache_spill = OFF; PRAGMA journal_mode = MEMORY")
            try:
                db.execute("PRAGMA max_page_count = 1")  # SQLite takes this as "no more than there are"
                with writing(db):
                    work(db)
            finally:
                use_wal(db)

    def _unshared(self, db: sqlite3.Connection) -> sqlite3.Connection:
        try:
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            if self._version(db) < len(MIGRATIONS):
                raise StorageError(
                    f"The store {self.path} has to be set up, and cannot be written.",
                    "Check the disk's free space and the folder's permissions.",
                )
        except BaseException:
            db.close()
            raise
        return db

    def _prepared(self, db: sqlite3.Connection) -> sqlite3.Connection:
        try:
            if not (version := self._version(db)):
                db.execute(_SHRINK_ON_DELETE)
            use_wal(db)
            db.executescript(_SETTINGS)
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
