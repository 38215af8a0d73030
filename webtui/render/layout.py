"""From a flow to the lines of one width."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len

from webtui.render.flow import Flow, FlowBlock, Span, cells
from webtui.render.syntax import coloured
from webtui.render.table import table_rows
from webtui.render.wrap import fit, wrap

PROSE_WIDTH = 100
"""Longer lines are hard to read. Tables and code may be wider."""
_NARROWEST = 12
_CODE_PADDING = 3


class Line(NamedTuple):
    spans: tuple[Span, ...]
    at: int
    """The place in the flow that the line has reached. It never falls from one line to the next."""

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


def lay_out(flow: Flow, width: int, *, verbatim: bool = False, overflow: bool = False) -> list[Line]:
    """`overflow` leaves long words and lines of code whole, so they can be copied from a terminal."""
    lines: list[Line] = []
    for block in flow.blocks:
        if block.gap is not None:
            lines.append(Line(block.gap, block.start - 1))
        # Deep nesting gives up its outer margins before it squeezes the text out.
        first_margin, margin = block.first_margin, block.margin
        while margin and width - cells(margin) < _NARROWEST:
            first_margin, margin = first_margin[1:], margin[1:]
        at = block.start
        room = max(
            min(width, _widest(flow, block, verbatim)) - cells(margin), min(width - cells(margin), _NARROWEST)
        )
        for number, spans in enumerate(_rows(flow, block, room, verbatim, overflow)):
            at = max(at, next((span.at for span in spans if span.at is not None), at))
            lines.append(Line((*(margin if number else first_margin), *spans), at))
    return lines


def _widest(flow: Flow, block: FlowBlock, verbatim: bool) -> int:
    if block.kind == "table" or verbatim:
        return sys.maxsize
    if block.kind == "code":
        longest = max(map(cell_len, flow.text[block.start : block.end].split("\n")))
        return max(PROSE_WIDTH, cells(block.margin) + longest + _CODE_PADDING)
    return PROSE_WIDTH


def _rows(flow: Flow, block: FlowBlock, width: int, verbatim: bool, overflow: bool) -> Iterator[list[Span]]:
    if block.kind == "rule":
        yield [Span("─" * width, ("rule",))]
    elif block.kind == "table":
        yield from table_rows(flow, block, width)
    elif block.kind == "code" and verbatim:
        yield from _code_rows(flow, block, width)
    elif block.kind == "code":
        yield from _code_box(flow, block, width, overflow)
    else:
        for start, end in wrap(flow.text, block.start, block.end, width, split_words=not overflow):
            yield list(flow.spans(start, end))
        if block.level in (1, 2):
            yield [Span("━─"[block.level - 1] * width, ("rule",))]


def _code_box(flow: Flow, block: FlowBlock, width: int, overflow: bool) -> Iterator[list[Span]]:
    for row in _code_rows(flow, block, 2 * len(flow.text) if overflow else width - _CODE_PADDING):
        padding = "" if overflow else " " * (width - 2 - cells(row))
        yield [
            Span(text, ("code_block", *roles), at) for text, roles, at in (Span("  "), *row, Span(padding))
        ]


def _code_rows(flow: Flow, block: FlowBlock, width: int) -> Iterator[list[Span]]:
    code = coloured(flow.text[block.start : block.end], block.language)
    start = 0
    for line in flow.text[block.start : block.end].split("\n"):
        end = start + len(line)
        row = [Span("", (), block.start + start)]
        while True:
            stop = fit(code.text, start, end, width - cells(row))
            if stop < end:
                # Prose in plain text reads better when it breaks between words.
                stop = code.text.rfind(" ", (start + stop) // 2, stop) + 1 or stop
            row += [span._replace(at=block.start + (span.at or 0)) for span in code.spans(start, stop)]
            yield row
            if stop >= end:
                break
            start, row = stop, [Span("↪ ", ("muted",))]
        start = end + 1
