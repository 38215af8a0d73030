"""A document's headings, to jump to."""

from bisect import bisect_right

from webtui.core.blocks import headings
from webtui.core.markdown import without_markup
from webtui.tui.viewer.viewer import Viewer
from webtui.tui.widgets.dialogs import Picker
from webtui.tui.widgets.painted import span
from webtui.tui.widgets.rows import Entry


def outline(viewer: Viewer) -> Picker[int] | None:
    """Its result is an offset in the markdown. None if there are no headings."""
    source = viewer.document.source
    if source.verbatim or not (found := list(headings(source.markdown))):
        return None
    top = min(heading.level for heading in found)
    entries = [
        Entry(offset, [span("  " * (level - top) + without_markup(title), *(["strong"] * (level < 3)))])
        for offset, _, level, title in found
    ]
    here = viewer.document.block_offset(viewer.viewport.anchor)
    return Picker("Outline", entries, cursor=bisect_right(found, here, key=lambda heading: heading.start) - 1)
