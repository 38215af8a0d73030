"""The part of the viewer that draws a document, scrolls it and follows the mouse."""

from textual import events
from textual.geometry import Size
from textual.strip import Strip

from webtui.core.page import Document
from webtui.tui.actions import Action, Handlers
from webtui.tui.viewer.document import LazyDocument, Place, Stretch
from webtui.tui.viewer.notice import Notice
from webtui.tui.viewer.paint import MARGINS, Highlight, paint
from webtui.tui.viewer.viewport import Viewport
from webtui.tui.widgets.painted import Painted

_WHEEL_LINES = 3


def plain_document(markdown: str) -> Document:
    """Markdown that is no web page: an answer, a trace, help."""
    return Document("", "", markdown, "text/markdown")


class Pager(Painted, can_focus=True):
    def __init__(self, document: LazyDocument | None = None, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.viewport = Viewport(document or Notice(), 74, 20)
        self.selection: Stretch | None = None
        self._pressed_at: Place | None = None
        self._strips: list[Strip] | None = None

    @property
    def document(self) -> LazyDocument:
        return self.viewport.document

    def load(self, document: LazyDocument) -> None:
        self.viewport = Viewport(document, self.viewport.width, self.viewport.height)
        self.selection = self._pressed_at = None

    def highlights(self) -> list[Highlight]:
        return []

    def redraw(self) -> None:
        self._strips = None
        self.refresh()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips = None

    def on_resize(self) -> None:
        self.fit(self.size)

    def render_line(self, y: int) -> Strip:
        if self._strips is None:
            self._strips = paint(self.viewport, self.highlights(), self.palette)
        return self._strips[y] if y < len(self._strips) else Strip.blank(self.size.width)

    def fit(self, size: Size) -> None:
        wanted = max(size.width - MARGINS, 8), size.height
        if size.height > 0 and wanted != (self.viewport.width, self.viewport.height):
            self.viewport.resize(*wanted)
            self.redraw()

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

    def handlers(self) -> Handlers:
        height = self.viewport.height
        return {
            Action.LINE_DOWN: lambda: self.scroll_lines(1),
            Action.LINE_UP: lambda: self.scroll_lines(-1),
            Action.PAGE_DOWN: lambda: self.scroll_lines(height - 1),
            Action.PAGE_UP: lambda: self.scroll_lines(1 - height),
            Action.HALF_PAGE_DOWN: lambda: self.scroll_lines(height // 2),
            Action.HALF_PAGE_UP: lambda: self.scroll_lines(-(height // 2)),
            Action.GO_TO_TOP: lambda: self.go_to(Place(0, -1)),
            Action.GO_TO_BOTTOM: self._go_to_bottom,
        }

    def _go_to_bottom(self) -> None:
        self.viewport.jump_to_end()
        self.redraw()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.button != 1 or not (cell := event.get_content_offset(self)):
            return
        self.capture_mouse()
        self.selection = None
        if cell.x == self.size.width - 1:
            self._drag_bar(cell.y)
        else:
            self._pressed_at = self.viewport.place_at(cell.x - 1, cell.y)
        self.redraw()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        x, y = event.get_content_offset_capture(self)
        if self.app.mouse_captured is not self:
            return
        if self._pressed_at is None:
            self._drag_bar(y)
        else:
            if not 0 <= y < self.size.height:
                self.viewport.scroll(1 if y > 0 else -1)
            start, end = sorted((self._pressed_at, self.viewport.place_at(x - 1, y)))
            self.selection = Stretch(start, end) if start < end else None
            self.redraw()

    def on_mouse_up(self) -> None:
        self.release_mouse()
        pressed_at, self._pressed_at = self._pressed_at, None
        if pressed_at and not self.selection:
            self.clicked(pressed_at)

    def clicked(self, place: Place) -> None:
        pass

    def _drag_bar(self, y: int) -> None:
        share = max(y, 0) / max(self.size.height - 1, 1)
        if share >= 1:
            self._go_to_bottom()
        else:
            self.go_to(self.document.place_near(int(share * len(self.document.source.markdown))))
