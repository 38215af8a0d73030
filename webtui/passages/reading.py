"""Reading a document in one of the three modes."""

from msgspec.structs import replace

from webtui.core.anchors import find_fragment
from webtui.core.page import READING_LIMIT, Document, Mode, Reading
from webtui.core.text import one_line, shorten


def read(
    document: Document, mode: Mode, terms: str = "", fragment: str = "", limit: int = READING_LIMIT
) -> Reading:
    """Choose what an answerer gets to see of `document`. Whatever did not go as asked is in the notes."""
    if mode == "full":
        return Reading(document, mode, terms, document.markdown, _span(0, len(document.markdown)))
    if mode == "truncated":
        return _truncated(document, terms, fragment, limit)
    if reading := _selective(document, terms, limit):
        return reading
    reading = _truncated(document, terms, fragment, limit)
    cause = f'nothing matched "{_brief(terms)}"' if terms.strip() else "there were no terms to select by"
    return replace(reading, notes=(f"{cause}, so the page was read in truncated mode", *reading.notes))


def selected_text(markdown: str, query: str, limit: int) -> str:
    """The passages that best match `query`, or the start of the text if none does."""
    return read(Document("", "", markdown, "text/markdown"), "selective", query, limit=limit).text


def _selective(document: Document, terms: str, limit: int) -> Reading | None:
    from webtui.passages.selection import joined, select  # the other modes start faster without it

    spans, share_found = select(document.markdown, terms, limit, document.verbatim)
    notes: tuple[str, ...] = ()
    # Some word of a question is on almost any page, so a match for half of it or less is as good as none.
    if document.whole and share_found <= 0.5:
        wider = select(document.whole.markdown, terms, limit)
        if wider.spans and (wider.share_found > share_found or not spans):
            document, spans = document.whole, wider.spans
            notes = ("the main content had no good match, so the whole page was searched",)
    if not spans:
        return None
    text = joined(document.markdown, spans)
    if text.strip() == document.markdown.strip():  # blank space at the ends is no loss
        spans = [(0, len(document.markdown))]
    return Reading(document, "selective", terms, text, tuple(spans), notes)


def _truncated(document: Document, terms: str, fragment: str, limit: int) -> Reading:
    start = find_fragment(document, fragment) if fragment else 0
    notes: tuple[str, ...] = ()
    if start is None and document.whole and (start := find_fragment(document.whole, fragment)) is not None:
        document = document.whole
        notes = (f"#{_brief(fragment)} is outside the main content, so the whole page was used",)
    if start is None:
        start = 0
        notes = (f"#{_brief(fragment)} was not found, so the page was read from its start",)
    text = document.markdown[start : start + max(limit, 0)]
    return Reading(document, "truncated", terms, text, _span(start, start + len(text)), notes)


def _span(start: int, end: int) -> tuple[tuple[int, int], ...]:
    return ((start, end),) if start < end else ()


def _brief(text: str) -> str:
    return shorten(one_line(text), 80)
