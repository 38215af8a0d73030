"""What stays of a page when history drops its copy: the passages that an answer quoted."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice

from webtui.core.blocks import Block, blocks
from webtui.core.markdown import without_markup
from webtui.core.page import Document
from webtui.store.records import QuoteRecord

DROPPED = "The saved copy of this page was dropped to keep history within history.max_megabytes."
_LONGEST_LEAD_IN = 200
_GAP = "\n\n[…]\n\n"
_PIECE_OF_A_LONG_BLOCK = re.compile(r"(?s:.{1,2000}).*\n?")
_NOT_WORDS = re.compile(r"[\W_]+")
_ELLIPSIS = re.compile(r"…|\.\.\.")


def quoted_passages(page: Document, quotes: Iterable[QuoteRecord]) -> tuple[Document, dict[int, int]]:
    """The page with only those passages, under their headings, and where each quote's offset now is."""
    text, placed = page.markdown, [(quote.offset, quote) for quote in quotes if quote.offset is not None]
    pieces = list(_pieces(page)) if placed else []
    starts = [piece.start for piece in pieces]
    firsts = {offset: max(bisect_right(starts, offset) - 1, 0) for offset, _ in placed if pieces}
    kept: set[int] = set()
    for offset, quote in placed if pieces else ():
        first = firsts[offset]
        kept.update(range(first, _last_piece(text, pieces, first, quote) + 1))
        if first and starts[first] - starts[first - 1] <= _LONGEST_LEAD_IN:
            kept.add(first - 1)  # a term, say, without which "the default is 5" could be any setting's
        kept.update(islice((n for n in range(first, -1, -1) if pieces[n].kind == "heading"), 1))

    note = f"{DROPPED} Only the quoted passages remain." if kept else DROPPED
    remains, shifts = f"[{note}]", {}
    for n in sorted(kept):
        remains += text[pieces[n - 1].end : starts[n]] if n - 1 in kept else _GAP
        shifts[n] = len(remains) - starts[n]
        remains += text[starts[n] : pieces[n].end]
    document = Document(
        page.url,
        page.title,
        remains,
        page.content_type,
        page.verbatim,
        notes=(note,),
        published=page.published,
        updated=page.updated,
        via=page.via,
    )
    return document, {offset: max(offset, starts[n]) + shifts[n] for offset, n in firsts.items()}


def _pieces(page: Document) -> Iterator[Block]:
    """Its blocks, with long ones cut between lines. Code stays whole, or its fence would be left open."""
    for block in [Block("lines", 0, len(page.markdown))] if page.verbatim else blocks(page.markdown):
        if block.kind in ("code", "item", "heading"):
            yield block
        else:
            for piece in _PIECE_OF_A_LONG_BLOCK.finditer(page.markdown, block.start, block.end):
                yield Block(block.kind, *piece.span())


def _last_piece(text: str, pieces: list[Block], first: int, quote: QuoteRecord) -> int:
    """A quotation may run on past the piece in which its block starts."""
    parts = [letters for part in _ELLIPSIS.split(quote.sentence or quote.text) if (letters := _letters(part))]
    last, unmatched = first, ""
    for n in range(first, len(pieces)):
        unmatched += _letters(without_markup(text[pieces[n].start : pieces[n].end]))
        while parts and parts[0] in unmatched:
            last, unmatched = n, unmatched.partition(parts.pop(0))[2]
        if not parts:
            break
        unmatched = unmatched[-len(parts[0]) :]
    return last


def _letters(text: str) -> str:
    return _NOT_WORDS.sub("", text.casefold())
