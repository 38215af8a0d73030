"""Painting spans in the colours of the current theme."""

from collections.abc import Iterable, Sequence

from rich.segment import Segment
from textual.content import Content
from textual.strip import Strip
from textual.widget import Widget

from webtui.core.text import clean, one_line
from webtui.render.flow import Roles, Span, cells
from webtui.render.palette import Palette
from webtui.tui.actions import Performer
from webtui.tui.base_app import BaseApp

_AS_SPACE = str.maketrans("\t\n\u2028\u2029", "    ")
_LONGEST_SPAN = 1000


def span(text: str, *roles: str) -> Span:
    return Span(text, roles)


class Painted(Widget, Performer):
    app: BaseApp
    # Textual's selection counts screen lines, which a lazy document does not have.
    ALLOW_SELECT = False
    _palette: Palette | None = None
    _caption_text = ""

    @property
    def palette(self) -> Palette:
        if self._palette is None:
            self._palette = self.app.themes.palette(self.app.theme, self.rich_style)
        return self._palette

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._palette = None

    def set_caption(self, text: str) -> None:
        """Write in the bottom border."""
        if text != self._caption_text:
            self._caption_text = text
            self.border_subtitle = Content(one_line(text)) if text else None

    def strip(self, spans: Iterable[Span], under: Roles = ()) -> Strip:
        return Strip(
            Segment(clean(text[:_LONGEST_SPAN]).translate(_AS_SPACE), self.palette.style(under + roles))
            for text, roles, _ in spans
        )

    def spread(self, left: Sequence[Span], right: Sequence[Span] = (), under: Roles = ()) -> Strip:
        """A full row. When it is too narrow the left side is cut first, down to a third of the row."""
        width = self.size.width
        if not (left or right):
            return Strip.blank(width, self.palette.style(under))
        end = self.strip(right, under)
        start = self.cut(left, max(width - end.cell_length, min(cells(left), width // 3)), under)
        return Strip.join([start, end]).adjust_cell_length(width, self.palette.style(under))

    def cut(self, spans: Sequence[Span], width: int, under: Roles = ()) -> Strip:
        """Exactly `width` cells, ending in an ellipsis if anything is missing."""
        strip = self.strip(spans, under)
        if strip.cell_length > width:
            strip = Strip.join([strip.crop(0, width - 1), self.strip([span("…", "muted")], under)])
        return strip.adjust_cell_length(width, self.palette.style(under))
