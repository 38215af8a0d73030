"""Turning rows into strips, with highlights laid over them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from rich.segment import Segment
from textual.strip import Strip

from webtui.render.flow import Span
from webtui.render.palette import Palette
from webtui.tui.viewer.document import Place, Stretch
from webtui.tui.viewer.viewport import Row, Viewport

Highlight = tuple[Stretch, str]
"""A stretch and its role in the palette. Later ones are painted over earlier ones."""

MARGINS = 3
"""A column on the left; on the right, a column and the scroll bar."""


def paint(viewport: Viewport, highlights: Sequence[Highlight], palette: Palette) -> list[Strip]:
    rows, thumb, plain = viewport.rows(), _thumb(viewport), palette.style(())
    strips = []
    for y in range(viewport.height):
        if y >= len(rows) and y not in thumb:
            strips.append(Strip.blank(viewport.width + MARGINS, plain))
            continue
        spans = _highlighted(rows[y], highlights) if y < len(rows) else ()
        text = Strip(Segment(span.text, palette.style(span.roles)) for span in spans if span.text)
        bar = Segment(" ▐" if y in thumb else "  ", palette.style(("rule",)))
        segments = [Segment(" ", plain), *text.adjust_cell_length(viewport.width, plain), bar]
        strips.append(Strip(segments, viewport.width + MARGINS))
    return strips


def _thumb(viewport: Viewport) -> range:
    start, end = viewport.extent()
    if (start, end) == (0, 1):
        return range(0)
    length = max(1, round((end - start) * viewport.height))
    top = (
        viewport.height - length if end == 1 else min(int(start * viewport.height), viewport.height - length)
    )
    return range(top, top + length)


def _highlighted(row: Row, highlights: Sequence[Highlight]) -> Iterator[Span]:
    for span in row.line.spans:
        if span.at is None or not highlights:
            yield span
            continue
        start, end = Place(row.chunk, span.at), Place(row.chunk, span.at + len(span.text))
        over = [
            (stretch, role) for stretch, role in highlights if stretch.start < end and start < stretch.end
        ]
        cuts = {start, end, *(edge for stretch, _ in over for edge in stretch if start < edge < end)}
        for left, right in pairwise(sorted(cuts)):
            roles = (role for stretch, role in over if stretch.start <= left < stretch.end)
            yield Span(span.text[left.at - span.at : right.at - span.at], (*span.roles, *roles))
