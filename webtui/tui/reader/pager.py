"""The part of the reader that draws a document and scrolls it."""

from textual import events
from textual.geometry import Region
from textual.strip import Strip

from webtui.core.page import Document
from webtui.tui.reader.document import LazyDocument, Place
from webtui.tui.reader.paint import MARGINS, Highlight, paint
from webtui.tui.reader.viewport import Viewport
from webtui.tui.widgets.painted import Painted

_WHEEL_LINES = 3


def plain_document(markdown: str) -> Document:
    """Markdown that is no web page: an answer, a trace, help."""
    return Document("", "", markdown, "text/markdown")


class Pager(Painted, can_focus=True):
    def __init__(self, markdown: str = "", *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.viewport = Viewport(LazyDocument(plain_document(markdown)), 74, 20)
        self._strips: list[Strip] | None = None

    @property
    def document(self) -> LazyDocument:
        return self.viewport.document

    def highlights(self) -> list[Highlight]:
        return []

    def redraw(self) -> None:
        self._strips = None
        self.refresh()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips = None

    def on_resize(self) -> None:
        self._fit()
        self.redraw()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._fit()  # a frame can be drawn before the resize event arrives
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        if self._strips is None:
            self._strips = paint(self.viewport, self.highlights(), self.palette)
        return self._strips[y] if y < len(self._strips) else Strip.blank(self.size.width)

    def _fit(self) -> None:
        size = max(self.size.width - MARGINS, 8), self.size.height
        if self.size.height and size != (self.viewport.width, self.viewport.height):
            self.viewport.resize(*size)
            self._strips = None

    def scroll_lines(self, lines: int) -> None:
        self.viewport.scroll(lines)
        self.redraw()

    def go_to(self, place: Place) -> None:
        self.viewport.jump(place)
        self.redraw()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.scroll_lines(_WHEEL_LINES)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.scroll_lines(-_WHEEL_LINES)

    def do_line_down(self) -> None:
        self.scroll_lines(1)

    def do_line_up(self) -> None:
        self.scroll_lines(-1)

    def do_page_down(self) -> None:
        self.scroll_lines(self.viewport.height - 1)

    def do_page_up(self) -> None:
        self.scroll_lines(1 - self.viewport.height)

    def do_half_page_down(self) -> None:
        self.scroll_lines(self.viewport.height // 2)

    def do_half_page_up(self) -> None:
        self.scroll_lines(-(self.viewport.height // 2))

    def do_go_to_top(self) -> None:
        self.go_to(Place(0, -1))

    def do_go_to_bottom(self) -> None:
        self.viewport.jump_to_end()
        self.redraw()
