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
            # Scripts with wide characters have no spaces, and may break anywhere. So may a word that no
            # line could hold.
            is_too_long = line_end - space > width + 1 and text.find(" ", space + 1, space + width + 2) < 0
            breaks_anywhere = cell_len(text[stop]) > 1 or (is_too_long and split_words)
            if text[stop] == " " or (space > 0 and not breaks_anywhere):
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
    piece = text[start : min(start + 3 * width, end)]
    return start + (len(piece) if cell_len(piece) <= width else max(len(chop_cells(piece, width)[0]), 1))
