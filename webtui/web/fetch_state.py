"""What the hops of one fetch share."""

from typing import Any, Literal

from msgspec import Struct

from webtui.background.deadline import Deadline
from webtui.core.journal import Journal
from webtui.core.url import Url

CacheUse = Literal["normal", "revalidate", "refresh", "offline"]


class FetchState(Struct):
    journal: Journal
    about: str
    """The URL as it was asked for."""
    deadline: Deadline
    cache_use: CacheUse
    spellings: tuple[Url, ...] = ()
    """The URLs by which the present hop passed the rules."""
    retried: bool = False

    def trace(self, kind: str, url: Url, **facts: Any) -> None:
        self.journal.trace(kind, self.about, url=url.address, **facts)
