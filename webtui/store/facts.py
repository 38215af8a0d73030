"""What `doctor` says of the store."""

from contextlib import closing
from pathlib import Path

from webtui.core.text import counted
from webtui.store.database import Store
from webtui.store.history import History
from webtui.store.library import Library


def describe_store(path: Path, max_megabytes: float | None) -> str:
    """Raises StorageError."""
    with closing(Store(path)) as store:
        threads, pages = History(store).thread_count(), Library(store).size()
    size = store.bytes_on_disk() / 1e6
    limit = f"is {max_megabytes:g}" if max_megabytes else "is unset"
    contents = f"{counted(threads, 'thread')} and {counted(pages, 'library page')}"
    return f"{size:,.1f} MB, with {contents}, in {path}; history.max_megabytes {limit}"
