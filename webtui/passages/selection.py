"""Filling a character budget with the best passages, in page order."""

from collections.abc import Iterable

from webtui.passages.cutting import LONG, Passage, Span, cut
from webtui.passages.query import Query
from webtui.passages.ranking import rank

GAP = "[…]"
_MISSES_BEFORE_FULL = 50


def select(text: str, terms: str, limit: int, verbatim: bool = False) -> list[Span]:
    """The ranges of `text` that best match `terms` and that `joined` fits in `limit`. Empty if none match."""
    passages = cut(text, verbatim, longest=max(1, min(LONG, limit - 2 * len(f"{GAP}\n\n"))))
    chosen: list[Span] = []
    misses = 0
    for ranked in rank(Query(terms), [(text, passages)]):
        passage = passages[ranked.index]
        # The best passage matters more than its headings, so it alone may go without them.
        for label_count in (2,) if chosen else (2, 1, 0):
            spans = _merged(text, [*chosen, *_with_context(passage, label_count)])
            if len(joined(text, spans)) <= limit:
                chosen = spans
                break
        else:
            misses += 1
            if misses == _MISSES_BEFORE_FULL:
                break
    return chosen


def joined(text: str, spans: Iterable[Span]) -> str:
    """The ranges as one text, with a mark wherever something was left out."""
    parts = []
    position = 0
    for start, end in spans:
        if start > position:
            parts += [_space_after(text, position), GAP, _space_before(text, start)]
        parts.append(text[start:end])
        position = end
    if position < len(text):
        parts += [_space_after(text, position), GAP]
    return "".join(parts)


# A gap mark is spaced as the page is at that place, so a table or a code block with a gap stays one block.
def _space_after(text: str, end: int) -> str:
    return (
        "" if end == 0 else "\n" if text.startswith("\n", end) and text[end + 1 : end + 2] != "\n" else "\n\n"
    )


def _space_before(text: str, start: int) -> str:
    return "\n" if text.endswith("\n", 0, start) and not text.endswith("\n\n", 0, start) else "\n\n"


def _with_context(passage: Passage, label_count: int) -> list[Span]:
    labels = passage.labels[-label_count:] if label_count else ()
    return [*((label.start, label.end) for label in labels), *passage.frame, (passage.start, passage.end)]


def _merged(text: str, spans: list[Span]) -> list[Span]:
    """The same ranges in order, as one wherever only white space parts them."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and _is_blank(text, merged[-1][1], start):
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((0 if _is_blank(text, 0, start) else start, end))
    if _is_blank(text, merged[-1][1], len(text)):
        merged[-1] = (merged[-1][0], len(text))
    return merged


def _is_blank(text: str, start: int, end: int) -> bool:
    return end - start < 20 and not text[start:end].strip()
