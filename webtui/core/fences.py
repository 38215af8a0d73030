"""The scanner's first step: fenced code, at the top level or inside lists and quotations."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

LINE = re.compile(r"^[^\S\n]*+[^\n]+", re.MULTILINE)
ITEM = re.compile(r" {0,3}(?:[-*+]|\d{1,9}[.)])[ \t]+")
RULE = re.compile(r" {0,3}([-*_])(?:[ \t]*+\1){2,}+[ \t]*+$")

_BACKTICKS, _MARKS = re.compile("```"), re.compile("```|~~~")
_MARKER = r"(?:[-*+]|\d{1,9}[.)])"
_OPENING = re.compile(rf"((?:[ \t>]|{_MARKER}[ \t])*+)(`{{3,}}+(?!.*`)|~{{3,}}+)(.*)")
_NEXT_MARKER = re.compile(rf" {{0,3}}{_MARKER}(?: {{1,4}}(?! )| |$)")
_ENDS_PARAGRAPH = re.compile(r" *(?:#{1,6}(?: |$)|>|```|~~~)")


class Fence(NamedTuple):
    start: int
    """Of the line that opens it."""
    end: int
    margin: str
    """What stands before the opening marks: indentation, list markers and `>`."""
    marks: str
    info: str
    is_closed: bool

    @property
    def opening(self) -> str:
        """A line that opens it again, for a piece that starts inside it."""
        return f"{self._indent}{self.marks[:80]}{self.info[:40]}\n"

    @property
    def closing(self) -> str:
        return f"{self._indent}{self.marks[:80]}\n"

    @property
    def _indent(self) -> str:
        return re.sub("[^>\t]", " ", self.margin[:80])


def fences(text: str, start: int = 0, end: int | None = None) -> Iterator[Fence]:
    """The range must start outside any. One that is never closed ends with its item or quotation."""
    end = len(text) if end is None else end
    lists = OpenLists(text)
    at = start
    any_marks = _BACKTICKS if text.find("~~~", start, end) < 0 else _MARKS  # one literal is found faster
    while marks := any_marks.search(text, at, end):
        line_start = text.rfind("\n", 0, marks.start()) + 1
        fence = _fence_at(text, line_start, end, lists)
        if fence:
            lists.skip(fence)
            yield fence
        at = fence.end if fence else text.find("\n", marks.end(), end) + 1 or end


def _fence_at(text: str, start: int, end: int, lists: "OpenLists") -> Fence | None:
    if not (opening := _OPENING.match(text, start, end)):
        return None
    margin, marks, info = opening.groups()
    columns = margin.expandtabs(4)
    outer_indent = lists.indent_around(start) if margin else 0
    if len(columns) - len(columns.lstrip()) - outer_indent >= 4:
        return None  # indented code that shows a fence
    indent = len(columns) if columns.strip() else outer_indent
    last = _ending(marks[0], len(marks), min(indent, 80), min(margin.count(">"), 40)).search(
        text, opening.end(), end
    )
    if last and last["closing"]:
        return Fence(start, last.end(), margin, marks, info, True)
    stop = last.start() if last else end
    return Fence(start, start + len(text[start:stop].rstrip()), margin, marks, info, False)


@lru_cache(maxsize=64)
def _ending(mark: str, count: int, indent: int, quotes: int) -> re.Pattern[str]:
    """The line that closes a fence, or the first that is outside its container."""
    closing = rf"{mark}{{{count},}}+[ \t]*+$"
    if quotes:
        margin = rf"(?:[ \t]*+>){{{quotes}}}"
        return re.compile(rf"\n(?:(?P<closing>{margin}[ \t]*+{closing})|(?!{margin}))", re.MULTILINE)
    if not indent:
        return re.compile(rf"\n(?P<closing> {{0,3}}{closing})", re.MULTILINE)
    margin = rf"(?: {{{indent},{indent + 3}}}|\t{{1,{indent // 4 + 1}}})"
    return re.compile(rf"\n(?:(?P<closing>{margin}{closing})| {{0,{indent - 1}}}\S)", re.MULTILINE)


class OpenLists:
    """The list items that are open at a line. It is asked in page order, and reads only what it must."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        self._indents: list[int] = []
        self._paragraph_end = -2

    def indent_around(self, line_start: int) -> int:
        """The column of the content of the innermost item that holds this line, or 0."""
        text = self._text
        if not text.startswith((" ", "\t"), line_start):
            return 0
        # Nothing is open where a line starts at the margin after an empty one.
        gap = line_start
        while (gap := text.rfind("\n\n", self._at, gap)) >= 0 and text[gap + 2].isspace():
            gap += 1
        for line in LINE.finditer(text, max(gap, self._at), line_start):
            self._read(line.start(), line.end())
        self._at = line_start
        indent = _indent_of(text[line_start : line_start + 200].expandtabs(4))
        return max((each for each in self._indents if each <= indent), default=0)

    def skip(self, fence: Fence) -> None:
        """The lines of a fenced block open no item."""
        self.indent_around(fence.start)
        self._read(fence.start, fence.start + len(fence.margin) + 3)
        self._at = fence.end

    def _read(self, start: int, end: int) -> None:
        line = self._text[start : min(end, start + 200)].expandtabs(4)
        indent, is_rule = _indent_of(line), RULE.match(line.lstrip())
        is_prose = not (is_rule or _ENDS_PARAGRAPH.match(line) or _NEXT_MARKER.match(line, indent))
        if not (is_prose and start == self._paragraph_end + 1):  # a paragraph may go on at any indent
            self._indents = [each for each in self._indents if each <= indent]
        column = self._indents[-1] if self._indents else 0
        while not is_rule and indent >= column and (marker := _NEXT_MARKER.match(line, column)):
            indent = column = marker.end()
            self._indents.append(column)
        is_paragraph = not (is_rule or _ENDS_PARAGRAPH.match(line, indent))
        self._paragraph_end = end if is_paragraph else -2


def _indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
