"""Corrections that take a block's neighbours to see: a column of line numbers, a label over code."""

import re
from itertools import accumulate

from webtui.extract.dom import icons, languages
from webtui.extract.flat import FlatPage, TextBlock

_COPY_LABEL = re.compile(r"(?:copy|copied!?)(?: code| to clipboard)?", re.IGNORECASE)
_MARKS = (icons.YES, icons.NO, "[x]", "[ ]")
_MAX_MARK = 3
_MIN_PROSE = 50


def tidy(page: FlatPage) -> FlatPage:
    blocks = page.blocks
    dropped: set[int] = set()
    for index, block in enumerate(blocks):
        if block.size - block.linked >= _MIN_PROSE or block.kind in ("code", "row"):
            block.prose = block.size - block.linked
        if block.kind == "code":
            dropped.update(_line_numbers_beside(blocks, index))
            dropped.update(_labels_above(blocks, index))
        elif block.size <= _MAX_MARK and block.text in _MARKS and block.inside and index + 1 < len(blocks):
            following = blocks[index + 1]
            if following.inside == block.inside and following.kind == "paragraph":
                following.text = f"{block.text} {following.text}"
                dropped.add(index)
    if dropped:
        _remove(page, dropped)
    return page


def _line_numbers_beside(blocks: list[TextBlock], index: int) -> range:
    """The blocks just before or after the code that count its lines from 1, and say nothing else."""
    count = blocks[index].text.count("\n") - 1
    if count < 2:
        return range(0)
    expected = "".join(map(str, range(1, count + 1)))
    for start, length in ((index - 1, 1), (index - count, count), (index + 1, 1), (index + 1, count)):
        if start < 0 or start + length > len(blocks) or not _digits(blocks[start]).startswith("1"):
            continue
        if "".join(map(_digits, blocks[start : start + length])) == expected:
            # After code, a block of code that counts is its output.
            return range(start, start + length) if start < index or blocks[start].kind != "code" else range(0)
    return range(0)


def _digits(block: TextBlock) -> str:
    return "".join(
        (block.text.partition("\n")[2].rstrip("`") if block.kind == "code" else block.text).split()
    )


def _labels_above(blocks: list[TextBlock], index: int) -> list[int]:
    """A title bar that says "Copy", or names the language again."""
    code = blocks[index]
    language = code.text.partition("\n")[0].lstrip("`")
    labels = []
    for before in range(index - 1, max(index - 3, -1), -1):
        text = blocks[before].text
        if blocks[before].kind != "paragraph":
            break
        if not language and len(text) > 1 and text in languages.KNOWN:
            language, code.text = text, code.text.replace("\n", text + "\n", 1)
        if text != language and not _COPY_LABEL.fullmatch(text):
            break
        labels.append(before)
    return labels


def _remove(page: FlatPage, dropped: set[int]) -> None:
    kept = [index not in dropped for index in range(len(page.blocks))]
    moved = list(accumulate(kept, initial=0))
    remaining = [block for block, is_kept in zip(page.blocks, kept, strict=True) if is_kept]
    for index in sorted(dropped):
        remaining[min(moved[index], len(remaining) - 1)].ids += page.blocks[index].ids
    for box in page.boxes:
        box.start, box.end = moved[box.start], moved[box.end]

    def at(position: int) -> int:
        return moved[min(position, len(kept))]

    page.blocks = remaining
    page.boxes = [box for box in page.boxes if box.start < box.end]
    page.frames = [frame._replace(position=at(frame.position)) for frame in page.frames]
    page.times = [(at(position), attributes) for position, attributes in page.times]
    page.note_ids = [(at(position), name) for position, name in page.note_ids]
