"""Finding words in the text as it is shown, without holding up the keyboard."""

import asyncio
import re
import time

from webtui.render.flow import Range
from webtui.tui.viewer.document import LazyDocument, Place, Stretch

_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")
_WORK_SECONDS = 0.006
_REST_SECONDS = 0.003


class Finder:
    """One search of one document. Case matters only if the words have a capital, as in `less -i`."""

    def __init__(self, document: LazyDocument, words: str) -> None:
        self.words = words
        self.current: Stretch | None = None
        self._document = document
        flags = re.IGNORECASE if words == words.lower() else re.NOFLAG
        self._pattern = re.compile(r"\s+".join(map(re.escape, words.split())), flags)
        self._clue = max(re.findall(r"[^\W_]+", words.lower()), key=len, default="")
        self._counts: dict[int, int] = {}
        self._counted_all = False
        self._rested_at = time.monotonic()

    @property
    def tally(self) -> str:
        """Such as 3/12. While a long page is still being counted, 3/12+."""
        total = sum(self._counts.values())
        if self._counted_all and not total:
            return "not found"
        number = "…"
        if self.current and all(index in self._counts for index in range(self.current.start.chunk)):
            chunk, at = self.current.start
            earlier = sum(self._counts[index] for index in range(chunk))
            number = str(earlier + sum(start <= at for start, _ in self.matches(chunk)))
        return f"{number}/{total}{'' if self._counted_all else '+'}"

    def matches(self, chunk: int) -> list[Range]:
        return [match.span() for match in self._pattern.finditer(self._document.flow(chunk).text)]

    async def step(self, origin: Place, direction: int) -> Stretch | None:
        """Move to the first match after `origin`, or before it, going round the end."""
        total = self._document.last_chunk() + 1
        for distance in range(total + 1):
            chunk = (origin.chunk + distance * direction) % total
            if await self._count(chunk):
                for start, end in self.matches(chunk)[::direction]:
                    if distance or (start - origin.at) * direction > 0:
                        self.current = Stretch.within(chunk, start, end)
                        return self.current
        return None

    async def count_all(self) -> None:
        for chunk in range(self._document.last_chunk() + 1):
            await self._count(chunk)
        self._counted_all = True

    async def _count(self, chunk: int) -> int:
        if chunk not in self._counts:
            if time.monotonic() - self._rested_at > _WORK_SECONDS:
                await asyncio.sleep(_REST_SECONDS)
                self._rested_at = time.monotonic()
            text = self._document.parse(chunk).text if self._may_match(chunk) else ""
            self._counts[chunk] = len(self._pattern.findall(text))
        return self._counts[chunk]

    def _may_match(self, chunk: int) -> bool:
        """A cheap look at the markdown, which spares most chunks a parse."""
        markdown = self._document.markdown(chunk).lower()
        if self._clue in markdown:
            return True
        unmarked = _LINK_TARGET.sub("", markdown)
        for mark in "*_`~[":
            unmarked = unmarked.replace(mark, "")
        return self._clue in unmarked or "&#" in markdown or (not self._clue.isascii() and "&" in markdown)
