"""Reading a document in one of the three modes."""

from webtui.core.anchors import find_fragment
from webtui.core.errors import UsageError
from webtui.core.page import READING_LIMIT, Document, Mode, Reading
from webtui.core.text import one_line, shorten
from webtui.passages.parts import part_from


def read(
    document: Document,
    mode: Mode,
    terms: str = "",
    fragment: str = "",
    limit: int = READING_LIMIT,
    offset: int | None = None,
) -> Reading:
    """Choose what an answerer gets to see of `document`. Whatever did not go as asked is in the notes.

    The truncated mode reads one part: from `offset`, or else from the fragment's place or the start.
    """
    if mode == "full":
        return Reading(document, mode, terms, document.markdown, _span(0, len(document.markdown)))
    if mode == "truncated":
        return _part(document, terms, fragment, limit, offset)
    if reading := _selective(document, terms, limit):
        return reading
    return unmatched(document, terms, fragment, limit)


def unmatched(document: Document, terms: str, fragment: str = "", limit: int = READING_LIMIT) -> Reading:
    """What the selective mode falls back on: as much of the beginning as fits."""
    document, start, notes = _start(document, fragment)
    text = document.markdown[start : start + max(limit, 0)]
    cause = f'nothing matched "{_brief(terms)}"' if terms.strip() else "there were no terms to select by"
    notes = (f"{cause}, so the page was read in truncated mode", *notes)
    return Reading(document, "truncated", terms, text, _span(start, start + len(text)), notes)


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


def _part(document: Document, terms: str, fragment: str, limit: int, offset: int | None) -> Reading:
    document, start, notes = _start(document, fragment)
    total = len(document.markdown)
    if offset is not None:
        start, notes = offset, ()
        if offset and not 0 < offset < total:
            raise UsageError(
                f"The offset {offset:,} is outside the page, which has {total:,} characters.",
                "Use the offset that the part before gave.",
            )
    text, end = part_from(document.markdown, start, limit, document.verbatim)
    return Reading(document, "truncated", terms, text, _span(start, end), notes, end if end < total else None)


def _start(document: Document, fragment: str) -> tuple[Document, int, tuple[str, ...]]:
    """The form of the page that has the fragment, its place there, and what to say about it."""
    start = find_fragment(document, fragment) if fragment else 0
    notes: tuple[str, ...] = ()
    if start is None and document.whole and (start := find_fragment(document.whole, fragment)) is not None:
        document = document.whole
        notes = (f"#{_brief(fragment)} is outside the main content, so the whole page was used",)
    if start is None:
        start = 0
        notes = (f"#{_brief(fragment)} was not found, so the page was read from its start",)
    return document, start, notes


def _span(start: int, end: int) -> tuple[tuple[int, int], ...]:
    return ((start, end),) if start < end else ()


def _brief(text: str) -> str:
    return shorten(one_line(text), 80)
