"""Telling rows of data from rows that only lay out a page, and lining their cells up."""

from typing import NamedTuple

from webtui.extract.flat import Table, TextBlock
from webtui.extract.syntax import code_span, table_row

MAX_COLSPAN = 50
MAX_ROWSPAN = 1000
_MAX_COLUMNS = 200
_MAX_BLOCKS_IN_CELL = 30
# Repeating more than this would let a small page grow into a huge text.
_MAX_REPEATED = 200
_MAX_REPEATED_IN_ROW = 1500
_DITTO = "〃"


class Cell(NamedTuple):
    """A <td> or <th> that holds `blocks[start:end]`."""

    start: int
    end: int
    is_header: bool
    colspan: int
    rowspan: int


def data_row(cells: list[Cell], blocks: list[TextBlock], table: Table) -> TextBlock | None:
    """The cells as one block, or None if they hold what a line cannot: headings, tables or lines of code."""
    lone_cell = len(cells) == 1 and not table.spans
    if lone_cell:
        return None
    is_small = all(cell.end - cell.start <= _MAX_BLOCKS_IN_CELL for cell in cells)
    content = blocks[cells[0].start : cells[-1].end] if cells and is_small else []
    if not content or not all(_fits_on_a_line(blocks[cell.start : cell.end]) for cell in cells):
        _line_up(cells, [""] * len(cells), table)  # the row still counts for the cells that span it
        return None
    texts = _line_up(cells, [" ".join(map(_line, blocks[cell.start : cell.end])) for cell in cells], table)
    if table.header is None:
        table.header = texts if all(cell.is_header or cell.start == cell.end for cell in cells) else []
    return TextBlock(
        "row",
        "",
        size=sum(block.size for block in content),
        linked=sum(block.linked for block in content),
        ids=tuple(name for block in content for name in block.ids),
        cells=texts,
        table=table,
    )


def table_lines(rows: list[TextBlock]) -> list[str]:
    """A pipe table. Markdown insists on a header, so a table without one lends its first row."""
    grid = [row.cells or [] for row in rows]
    header = rows[0].table.header if rows[0].table else None
    # A table that resumes after a row of code or a subheading gets its header again.
    if header and header is not grid[0] and sum(map(len, header)) <= _MAX_REPEATED:
        grid.insert(0, header)
    width = max(map(len, grid))
    first, *rest = grid
    return [table_row(first + [""] * (width - len(first))), table_row(["---"] * width), *map(table_row, rest)]


def _fits_on_a_line(cell: list[TextBlock]) -> bool:
    if len(cell) == 1 and cell[0].level > 1:
        return True  # a heading with nothing under it only labels its row or column
    return all(
        block.kind in ("paragraph", "term") or (block.kind == "code" and block.text.count("\n") == 2)
        for block in cell
    )


def _line(block: TextBlock) -> str:
    return code_span(block.text.split("\n")[1].strip()) if block.kind == "code" else block.text


def _line_up(cells: list[Cell], texts: list[str], table: Table) -> list[str]:
    """Put each text in its columns. A cell that spans is repeated, so that each row reads alone."""
    above, table.spans = table.spans, {}
    row: list[str] = []
    budget = _MAX_REPEATED_IN_ROW

    def place(text: str, rows: int, is_repeat: bool) -> None:
        nonlocal budget
        if rows > 1 and len(row) < _MAX_COLUMNS:
            table.spans[len(row)] = (text, rows - 1)
        if is_repeat and len(text) > len(_DITTO):
            budget -= len(text)
        row.append(_DITTO if is_repeat and text and budget < 0 else text)

    for cell, text in zip(cells, texts, strict=True):
        while len(row) in above:
            place(*above[len(row)], is_repeat=True)
        place(text, cell.rowspan, is_repeat=False)
        # Authors write colspan=100 for "the rest of the row".
        width = table.width if cell.colspan > table.width > 0 else _MAX_COLUMNS
        for _ in range(min(cell.colspan - 1, width - len(row))):
            place(text, cell.rowspan, is_repeat=True)
    while len(row) <= max(above, default=-1):
        place(*above.get(len(row), ("", 1)), is_repeat=True)
    while len(row) > len(cells) and not row[-1]:
        row.pop()
    table.width = max(table.width, len(row))
    return row
