"""Breaking text into lines by terminal cells."""

from collections.abc import Iterator

from rich.cells import cell_len, chop_cells

from webtui.render.flow import Range


def wrap(text: str, start: int, end: int, width: int, *, split_words: bool = True) -> Iterator[Range]:
    """The lines of `text[start:end]`. The space at a break belongs to no line."""
    while True:
        newline = text.find("\n", start, end)
        line_end = end if newline < 0 else newline
        while (stop := fit(text, start, line_end, width)) < line_end:
            space = text.rfind(" ", start + 1, stop + 1)
            # Scripts with wide characters have no spaces, and may break anywhere.
            if text[stop] == " " or (cell_len(text[stop]) < 2 and space > 0):
                stop = max(space, start + 1)
            elif not split_words and text[stop].isascii():
                stop = text.find(" ", stop, line_end)
                if stop < 0:
                    break
            yield start, stop
            start = stop + (text[stop] == " ")
        yield start, line_end
        if newline < 0:
            return
        start = newline + 1


def fit(text: str, start: int, end: int, width: int) -> int:
    """Where the longest run from `start` that fits in `width` ends. It takes one character at least."""
    width = max(width, 1)
    if text[start : min(start + width + 1, end)].isascii():
        return min(start + width, end)
    # Combining marks take no cell, so more characters than cells may fit.
    return start + max(len(chop_cells(text[start : min(start + 3 * width, end)], width)[0]), 1)
