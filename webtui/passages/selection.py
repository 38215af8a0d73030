"""Filling a character budget with the best passages, in page order."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from webtui.core.blocks import Span
from webtui.passages.context import in_context
from webtui.passages.cutting import CutPage, cut
from webtui.passages.query import Query
from webtui.passages.ranking import Candidate, MatchedPage, rank

GAP = "[…]"
_LEADING = 3
"""This many passages are likely to be quoted, so they bring what an excerpt will need around them."""
_MISSES_BEFORE_FULL = 50
_WIDEST_BLANK = 20


class Selection(NamedTuple):
    spans: list[Span]
    """In order and apart. Empty if nothing matched."""
    share_found: float
    """How many of the query's words the text has anywhere, from 0 to 1."""


def select(text: str, terms: str, limit: int, verbatim: bool = False) -> Selection:
    """The ranges of `text` that best match `terms`, and that come to at most `limit` once `joined`."""
    query, page = Query(terms), cut(text, verbatim, limit)
    matched = MatchedPage(query, page)
    [spans] = fill([page], rank(query, [matched]).best_first, limit)
    return Selection(spans, matched.share_found)


def fill(
    pages: Sequence[CutPage], best_first: Iterable[Candidate], limit: int, kept: Sequence[list[Span]] = ()
) -> list[list[Span]]:
    """For each page, its ranges in `kept` and as many passages as fit in `limit`, which the pages share."""
    chosen = list(kept) or [[] for _ in pages]
    sizes = [len(joined(page.text, spans)) if spans else 0 for page, spans in zip(pages, chosen, strict=True)]
    misses = 0
    for place, (_, number, position, *_) in enumerate(best_first):
        text = pages[number].text
        for form, room in _forms(pages[number], position, place, limit):
            spans = merged(text, [*chosen[number], *form])
            size = len(joined(text, spans))
            if sum(sizes) - sizes[number] + size <= room:
                chosen[number], sizes[number] = spans, size
                break
        else:
            misses += 1
            if misses == _MISSES_BEFORE_FULL:
                break
    return chosen


def _forms(page: CutPage, position: int, place: int, limit: int) -> Iterator[tuple[list[Span], int]]:
    """The ways to take a passage, fullest first, each with how long the selection may be after it."""
    passage = page.passages[position]
    labels = [label.span for label in passage.labels[-2:]]
    framed = [*passage.frame, passage.span]
    if place < _LEADING:
        yield labels + in_context(page, position, may_show=lambda span: True), limit // 2
    yield labels + framed, limit
    yield labels[-1:] + framed, limit
    if place == 0:  # the best passage matters more than its heading
        yield from ((framed, limit), ([passage.span], limit))


def merged(text: str, spans: Iterable[Span]) -> list[Span]:
    """The same ranges in order, as one wherever they overlap or only white space parts them."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and _is_blank(text, result[-1][1], start):
            result[-1] = result[-1][0], max(result[-1][1], end)
        else:
            result.append((start, end))
    return result


def joined(text: str, spans: Sequence[Span], mark_ends: bool = True) -> str:
    """The ranges as one text, with a mark wherever something was left out."""
    parts: list[str] = []
    for start, end in spans:
        if parts or (mark_ends and not _is_blank(text, 0, start)):
            parts += [GAP, _space_before(text, start)]
        parts += [text[start:end], _space_after(text, end)]
    if mark_ends and not _is_blank(text, spans[-1][1], len(text)):
        return "".join([*parts, GAP])
    return "".join(parts[:-1])


# A gap mark is spaced as the page is at that place, so a table or a code block with a gap stays one block.
def _space_before(text: str, start: int) -> str:
    return "\n" if text.endswith("\n", 0, start) and not text.endswith("\n\n", 0, start) else "\n\n"


def _space_after(text: str, end: int) -> str:
    return "\n" if text.startswith("\n", end) and not text.startswith("\n\n", end) else "\n\n"


def _is_blank(text: str, start: int, end: int) -> bool:
    return end - start <= _WIDEST_BLANK and not text[start:end].strip()
