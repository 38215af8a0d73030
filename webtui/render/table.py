"""Tables: in columns while whole words fit, else one record after another."""

from collections.abc import Iterator
from itertools import zip_longest

from rich.cells import cell_len

from webtui.render.flow import Flow, FlowBlock, Range, Span
from webtui.render.wrap import wrap

_DIVIDER = Span(" │ ", ("rule",))
_LONGEST_WHOLE_WORD = 28
_NARROWEST_PROSE = 12


def table_rows(flow: Flow, table: FlowBlock, width: int) -> Iterator[list[Span]]:
    columns = [[flow.text[start:end] for start, end in column] for column in zip(*table.rows, strict=False)]
    widths = _column_widths(columns, width - len(_DIVIDER.text) * (len(columns) - 1))
    return _grid(flow, table, widths) if widths else _records(flow, table, width)


def _column_widths(columns: list[list[str]], room: int) -> list[int] | None:
    wanted = [max(1, *map(cell_len, column)) for column in columns]
    if sum(wanted) <= room:
        return wanted
    widths = []
    for column, most in zip(columns, wanted, strict=True):
        longest_word = max(map(cell_len, " ".join(column).split()), default=1)
        widths.append(min(most, max(_NARROWEST_PROSE, min(longest_word, _LONGEST_WHOLE_WORD))))
    if sum(widths) > room:
        return None
    # Each spare cell goes to the column that would wrap the most.
    for _ in range(room - sum(widths)):
        widths[max(range(len(widths)), key=lambda index: wanted[index] / widths[index])] += 1
    return widths


def _grid(flow: Flow, table: FlowBlock, widths: list[int]) -> Iterator[list[Span]]:
    rows = [
        [list(wrap(flow.text, *cell, width)) for cell, width in zip(row, widths, strict=False)]
        for row in table.rows
        if any(start < end for start, end in row)
    ]
    rule = [Span("─┼─".join("─" * width for width in widths), ("rule",))]
    has_header = any(start < end for start, end in table.rows[0])
    # Rules between rows cost space, and only help where many rows take several lines.
    wraps = 2 * sum(max(map(len, row)) > 1 for row in rows[has_header:]) > len(rows) - has_header
    for number, row in enumerate(rows):
        if (number == 1 and has_header) or (number and wraps):
            yield rule
        for pieces in zip_longest(*row):
            spans: list[Span] = []
            for piece, width, alignment in zip(pieces, widths, table.alignments, strict=False):
                spans += [*_aligned(flow, piece or (0, 0), width, alignment), _DIVIDER]
            yield spans[:-1]


def _aligned(flow: Flow, piece: Range, width: int, alignment: str) -> list[Span]:
    spare = width - cell_len(flow.text[piece[0] : piece[1]])
    left = {"right": spare, "center": spare // 2}.get(alignment, 0)
    return [Span(" " * left), *flow.spans(*piece), Span(" " * (spare - left))]


def _records(flow: Flow, table: FlowBlock, width: int) -> Iterator[list[Span]]:
    header, *rows = table.rows
    label_width = min(max(cell_len(flow.text[start:end]) for start, end in header), width // 3)
    for number, row in enumerate(rows or [[(0, 0)] * len(header)]):
        if number:
            yield [Span("─" * width, ("rule",))]
        for label, cell in zip(header, row, strict=False):
            if number and cell[0] == cell[1]:
                continue
            labels = wrap(flow.text, *label, label_width)
            values = wrap(flow.text, *cell, width - label_width - len(_DIVIDER.text))
            for left, right in zip_longest(labels, values, fillvalue=(0, 0)):
                name = _aligned(flow, left, label_width, "left")
                # Only the first record's labels stand for the header's text; the rest repeat it.
                name = [span._replace(at=None) for span in name] if number else name
                yield [*name, _DIVIDER, *flow.spans(*right)]
