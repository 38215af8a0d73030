"""The viewer: a pager with links, find, selection and highlighted quotes."""

import asyncio
from collections.abc import Callable, Sequence
from typing import NamedTuple

from webtui.core.text import shorten
from webtui.tui.actions import Action, Handlers
from webtui.tui.viewer.document import LazyDocument, Place, Stretch
from webtui.tui.viewer.finder import Finder
from webtui.tui.viewer.links import PlacedLink, link_at, links_from
from webtui.tui.viewer.pager import Pager
from webtui.tui.viewer.paint import Highlight


class Bookmark(NamedTuple):
    markdown: str
    """A place means nothing in any other text."""
    place: Place
    link: PlacedLink | None


LinkOpener = Callable[["Viewer", PlacedLink], object]


class Viewer(Pager):
    def __init__(
        self, document: LazyDocument | None = None, open_link: LinkOpener | None = None, id: str | None = None
    ) -> None:
        super().__init__(document, id=id)
        self._open_link = open_link or (lambda viewer, link: None)
        self.caption = ""
        """Shown in the bottom border when there is no link or search to show."""
        self.link: PlacedLink | None = None
        self.quotes: list[Stretch] = []
        self.finder: Finder | None = None
        self._stepping = asyncio.Lock()

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            Action.FIND_NEXT: lambda: self._find_next(1),
            Action.FIND_PREVIOUS: lambda: self._find_next(-1),
            Action.NEXT_LINK: lambda: self._step_link(1),
            Action.PREVIOUS_LINK: lambda: self._step_link(-1),
            Action.OPEN: self._open,
        }

    def load(self, document: LazyDocument) -> None:
        super().load(document)
        self.quotes = []
        self.clear_marks()

    def update(self, new: LazyDocument) -> None:
        """Show a later state of the same text, such as a growing answer, without moving the view."""
        old, anchor = self.document, self.viewport.anchor
        self.load(new)
        still_there = new.has(anchor.chunk) and new.chunks[anchor.chunk].end >= old.offset_of(anchor)
        self.go_to(anchor if still_there else new.place_near(old.offset_of(anchor)))

    def show_passage(self, offset: int, quote: str | None = None) -> None:
        """Go to an offset of the markdown. The sentences of a quote are highlighted, or else the block."""
        block = self.document.block_at(offset)
        self.viewport.jump(block.start)
        if quote is not None:
            found = self.document.find_quote(quote, block.start)
            self.quotes = [self.document.whole_sentences(found) if found else block]
            self.viewport.scroll(-(self.viewport.height // 4))
            self.viewport.reveal(self.quotes[0])
        self.redraw()

    def bookmark(self) -> Bookmark:
        return Bookmark(self.document.source.markdown, self.viewport.anchor, self.link)

    def restore(self, bookmark: Bookmark) -> None:
        if bookmark.markdown == self.document.source.markdown and self.document.has(bookmark.place.chunk):
            self.link = bookmark.link
            self.go_to(bookmark.place)

    def clear_marks(self) -> None:
        self.workers.cancel_group(self, "find")
        self.link = self.selection = self.finder = None
        self.redraw()

    def highlights(self) -> list[Highlight]:
        marks = [(quote, "quote") for quote in self.quotes]
        if self.finder:
            start, end = self.viewport.visible()
            for chunk in range(start.chunk, end.chunk + 1):
                matches = (Stretch.within(chunk, *match) for match in self.finder.matches(chunk))
                marks += [(match, "match") for match in matches if start < match.end and match.start <= end]
        singles = {
            "current_match": self.finder and self.finder.current,
            "current_link": self.link and self.link.stretch,
            "selection": self.selection,
        }
        return marks + [(stretch, role) for role, stretch in singles.items() if stretch]

    def redraw(self) -> None:
        super().redraw()
        about = self.caption
        if self.finder:
            about = f"/{shorten(self.finder.words, 30)} {self.finder.tally}"
        elif link := self.visible_link():
            about = f"source {link.target}" if isinstance(link.target, int) else link.target
        start, end = self.viewport.extent()
        position = "" if (start, end) == (0, 1) else f"{end:.0%}"
        parts = shorten(about, max(self.viewport.width - 9, 8)), position
        self.set_caption(" · ".join(filter(None, parts)))

    def _in_view(self, stretch: Stretch) -> bool:
        start, end = self.viewport.visible()
        return start < stretch.end and stretch.start < end

    # Find

    def find(self, words: str) -> None:
        self.clear_marks()
        if words.strip():
            self.finder = Finder(self.document, words)
            self._find_next(1)

    def _find_next(self, direction: int) -> None:
        if self.finder:
            self.run_worker(self._step(self.finder, direction), group="find")

    async def _step(self, finder: Finder, direction: int) -> None:
        is_first = finder.current is None
        async with self._stepping:
            top = self.viewport.visible().start
            on_screen = finder.current and self._in_view(finder.current)
            origin = finder.current.start if finder.current and on_screen else Place(top.chunk, top.at - 1)
            if match := await finder.step(origin, direction):
                self.viewport.reveal(match)
            self.redraw()
        if is_first:
            await finder.count_all()
            self.redraw()

    # Links

    def visible_link(self) -> PlacedLink | None:
        return self.link if self.link and self._in_view(self.link.stretch) else None

    def _step_link(self, direction: int) -> None:
        start, end = self.viewport.visible()
        if link := self.visible_link():
            origin = link.stretch.start
        elif self.finder and self.finder.current and self._in_view(self.finder.current):
            # Finding a link's words is the quickest way to it.
            match = self.finder.current.start
            found = link_at(self.document, match)
            origin = Place(match.chunk, found.stretch.start.at - direction) if found else match
        else:
            origin = Place(start.chunk, start.at - 1) if direction > 0 else end
        if link := next(links_from(self.document, origin, direction), None):
            self.clear_marks()
            self.link = link
            self.viewport.reveal(link.stretch)
            self.redraw()

    def _open(self) -> None:
        found = self.finder and self.finder.current and link_at(self.document, self.finder.current.start)
        if link := self.visible_link() or found or self._nearest_citation():
            self._open_link(self, link)

    def _nearest_citation(self) -> PlacedLink | None:
        start, end = self.viewport.visible()
        below = links_from(self.document, Place(start.chunk, start.at - 1), 1)
        in_view = [link for link in below if link.stretch.start < end]
        links: Sequence[PlacedLink] = in_view or list(links_from(self.document, start, -1))
        return next((link for link in links if isinstance(link.target, int)), None)

    def clicked(self, place: Place) -> None:
        if link := link_at(self.document, place):
            self._open_link(self, link)

    # Code

    def select_next_code(self) -> str | None:
        """Select the first code block in view, or the one after the selected one, and return its text."""
        start, end = self.viewport.visible()
        blocks = [
            (stretch, block)
            for chunk in range(start.chunk, end.chunk + 1)
            for block in self.document.flow(chunk).blocks
            if block.kind == "code"
            and self._in_view(stretch := Stretch.within(chunk, block.start, block.end))
        ]
        if not blocks:
            return None
        later = (each for each in blocks if self.selection and each[0].start > self.selection.start)
        self.selection, block = next(later, blocks[0])
        self.redraw()
        if self.document.source.verbatim:
            return self.document.source.markdown
        return self.document.whole_code(self.selection.start.chunk, block)
