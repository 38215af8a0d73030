"""A document's headings, to jump to."""

from bisect import bisect_right

from webtui.core.anchors import headings
from webtui.core.markdown import without_markup
from webtui.tui.reader.widget import Reader
from webtui.tui.widgets.dialogs import Picker
from webtui.tui.widgets.painted import span
from webtui.tui.widgets.rows import Entry


def outline(reader: Reader) -> Picker[int] | None:
    """Its result is an offset in the markdown. None if there are no headings."""
    source = reader.document.source
    if source.verbatim or not (found := list(headings(source.markdown))):
        return None
    top = min(level for _, level, _ in found)
    entries = [
        Entry(offset, [span("  " * (level - top) + without_markup(title), *(["strong"] * (level < 3)))])
        for offset, level, title in found
    ]
    here = reader.document.block_offset(reader.viewport.anchor)
    return Picker("Outline", entries, cursor=bisect_right(found, here, key=lambda heading: heading[0]) - 1)
