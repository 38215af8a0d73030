"""Cutting a page into pieces that parse alone, so that only what is seen is ever parsed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

USUAL_SIZE = 3000
LARGEST_SIZE = 9000

_FENCE = re.compile(r"\n([ >]*+(?:(?:[-*+]|\d{1,9}[.)]) +)?+)(`{3,}|~{3,})([^\n]*)")
_BLOCK_START = re.compile(r"\n\n(?=\S)")
_TABLE_HEAD = re.compile(r"^[^\n]*\|[^\n]*\n[ >|]*:?-+:? *\|[ |:-]*\n", re.MULTILINE)
_INDENT = re.compile(" *")


class Chunk(NamedTuple):
    start: int
    end: int
    opening: str = ""
    """The fence or table header that was open where this chunk starts."""
    indent: int = 0
    """The depth of the list that it starts in, which would otherwise read as indented code."""
    continues: bool = False
    """It starts inside a block, so no empty line comes before it."""

    @property
    def in_code(self) -> bool:
        return self.opening.count("\n") == 1

    def markdown(self, page: str) -> str:
        text = self.opening + page[self.start : self.end]
        return re.sub(rf"(?m)^ {{1,{self.indent}}}", "", text) if self.indent else text


def split_markdown(page: str) -> Iterator[Chunk]:
    """Cut between top-level blocks where possible, and inside one that is too large."""
    chunk = Chunk(0, 0)
    while len(page) - chunk.start > LARGEST_SIZE:
        following = _next_chunk(page, chunk)
        yield chunk._replace(end=following.start)
        chunk = following
    yield chunk._replace(end=len(page))


def split_verbatim(text: str) -> Iterator[Chunk]:
    start = 0
    while len(text) - start > LARGEST_SIZE:
        end = _forced_cut(text, start, start + USUAL_SIZE)
        yield Chunk(start, end, continues=True)
        start = end
    yield Chunk(start, len(text), continues=True)


def _next_chunk(page: str, chunk: Chunk) -> Chunk:
    lead = "\n" + chunk.opening
    shift = chunk.start - len(lead)

    def open_fence(at: int) -> str:
        return next((opening for start, end, opening in fences if start < at <= end), "")

    # Most cuts come soon after the usual size, and a short look is three times as fast.
    for size in (USUAL_SIZE + 500, LARGEST_SIZE):
        window = lead + page[chunk.start : chunk.start + size]
        fences = list(_fences(window))
        for match in _BLOCK_START.finditer(window, len(lead) + USUAL_SIZE):
            if not open_fence(match.end()):
                return Chunk(shift + match.end(), 0)
    # The block ahead is large. It has the best chance of staying whole in a chunk of its own.
    for match in reversed(list(_BLOCK_START.finditer(window, len(lead)))):
        if not open_fence(match.end()):
            return Chunk(shift + match.end(), 0)

    cut = _forced_cut(window, len(lead), len(window))
    opening = open_fence(cut) or _open_table(window, cut)
    indent = _INDENT.match(opening or window[cut:])
    after_gap = not opening and window.endswith("\n\n", 0, cut)
    return Chunk(shift + cut, 0, opening, indent.end() if indent else 0, continues=not after_gap)


def _fences(window: str) -> Iterator[tuple[int, int, str]]:
    """The range of each fenced block, and a line that opens it again."""
    start, marks, opening = 0, "", ""
    for match in _FENCE.finditer(window):
        margin, found, rest = match.groups()
        if not marks and not (found[0] == "`" and "`" in rest):
            start, marks = match.start() + 1, found
            opening = f"{re.sub('[^>]', ' ', margin)[:80]}{found[:80]}{rest[:40]}\n"
        elif marks and found.startswith(marks) and not rest.strip():
            yield start, match.end(), opening
            marks = ""
    if marks:
        yield start, len(window), opening


def _open_table(window: str, cut: int) -> str:
    block_start = window.rfind("\n\n", 0, cut) + 1
    first_lines = "\n".join(window[block_start:cut].lstrip("\n").split("\n", 2)[:2]) + "\n"
    is_table = len(first_lines) < USUAL_SIZE and _TABLE_HEAD.match(first_lines)
    return first_lines if is_table else ""


def _forced_cut(text: str, start: int, end: int) -> int:
    for separator in ("\n\n", "\n- ", "\n", " "):
        found = text.rfind(separator, (start + end) // 2, end)
        if found >= 0:
            return found + len(separator.removesuffix("- "))
    return end
