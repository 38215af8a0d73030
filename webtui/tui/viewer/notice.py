"""A few paragraphs of the app's own, shown without loading the markdown parser.

The parser takes a tenth of the time to the first frame, and an empty pane has no need of it.
"""

from collections.abc import Sequence

from webtui.core.page import Document
from webtui.core.text import clean
from webtui.render.chunks import USUAL_SIZE
from webtui.render.flow import Flow, FlowBlock, Span
from webtui.tui.viewer.document import LazyDocument

Paragraph = Sequence[Span | str]


class Notice(LazyDocument):
    def __init__(self, *paragraphs: Paragraph) -> None:
        self._flow = flow = Flow()
        for paragraph in paragraphs:
            flow.append("\n\n" if flow.blocks else "")
            start = len(flow.text)
            for part in paragraph:
                text, roles, _ = Span(part) if isinstance(part, str) else part
                flow.append(clean(text), roles)
            flow.blocks.append(FlowBlock("text", start, len(flow.text), gap=() if flow.blocks else None))
        super().__init__(Document("", "", flow.text[:USUAL_SIZE], "text/plain"))

    def parse(self, index: int) -> Flow:
        return self._flow
