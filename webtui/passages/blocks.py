"""Finding where the top-level blocks of a text start and end.

A full markdown parse of a 10 MB table needs gigabytes. Only offsets are wanted here, so this reads lines.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

Span = tuple[int, int]
Kind = Literal["heading", "term", "paragraph", "item", "table", "code", "lines"]

_LINE = re.compile(r"^[^\S\n]*+[^\n]+", re.MULTILINE)
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]|$)")
_UNDERLINE = re.compile(r" {0,3}(?:=+|-{2,})[ \t]*$")
_RULE = re.compile(r" {0,3}(?:[-*_][ \t]*+){3,}+$")
_ITEM = re.compile(r" {0,3}(?:[-*+]|\d{1,9}[.)])[ \t]+")
_FENCE = re.compile(r"[ \t]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)*+(`{3,}+(?!.*`)|~{3,})")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ \t|:-]+$")
_TERM = re.compile(r"\*\*(?:(?!\*\*).){1,300}\*\*")
# A sentence or a "key: value" in bold is stressed, not defined.
_STATEMENT = re.compile(r"\w[.!]\*\*$|\*\*[\w ]++: \w")
# These head only the next block or two. Taken for a section, they would claim all that follows the aside.
_ASIDE = re.compile(r"[#* ]*+(?:note|tip|hint|warning|caution|important)[:* ]*+|\*\*\w++:\*\*", re.IGNORECASE)


class Block(NamedTuple):
    kind: Kind
    start: int
    end: int
    level: int = 0
    """A heading's depth, from 1."""

    @property
    def span(self) -> Span:
        return self.start, self.end


def markdown_blocks(text: str) -> Iterator[Block]:
    """The blocks in order. Each top-level list item is one block, with all that it holds."""
    for block in _scan(text):
        if block.kind == "heading" and _ASIDE.fullmatch(text, *block.span):
            yield block._replace(kind="paragraph")
        elif block.kind == "paragraph" and _TERM.fullmatch(text, *block.span):
            is_term = not (_ASIDE.fullmatch(text, *block.span) or _STATEMENT.search(text, *block.span))
            yield block._replace(kind="term") if is_term else block
        else:
            yield block


def plain_blocks(text: str) -> Iterator[Block]:
    """The runs of lines between blank lines, for text that is not markdown."""
    for run in re.finditer(r"(?:^[^\S\n]*+\S.*\n?)++", text, re.MULTILINE):
        yield Block("lines", run.start(), run.end() - run[0].endswith("\n"))


def opening_fence(line: str) -> str:
    """The backticks or tildes with which `line` opens a code block, if it does."""
    return match[1] if (match := _FENCE.match(line)) else ""


def closes_fence(line: str, fence: str) -> bool:
    marks = line.strip()
    return marks.startswith(fence) and not marks.strip(fence[0])


def _scan(text: str) -> Iterator[Block]:
    block: Block | None = None
    fence = ""
    for match in _LINE.finditer(text):
        line = match[0]
        if block and fence:
            fence = "" if closes_fence(line, fence) else fence
            block = Block(block.kind, block.start, match.end())
            continue
        fence = opening_fence(line)
        if block and (longer := _continued(block, match, bool(fence))):
            block = longer
            continue
        if block:
            yield block
        block = _opened(match, bool(fence))
    if block:
        yield block


def _opened(line: re.Match[str], is_fence: bool) -> Block | None:
    if heading := _HEADING.match(line[0]):
        return Block("heading", *line.span(), len(heading[1]))
    if _RULE.match(line[0]):
        return None
    if _ITEM.match(line[0]):
        return Block("item", *line.span())
    return Block("code" if is_fence or line[0].startswith(("    ", "\t")) else "paragraph", *line.span())


def _continued(block: Block, match: re.Match[str], is_fence: bool) -> Block | None:
    """`block` with one more line, or None if that line starts another."""
    line, text = match[0], match.string
    longer = Block(block.kind, block.start, match.end())
    adjacent = match.start() == block.end + 1
    if block.kind == "heading":
        return None
    if block.kind == "code":
        indented = ("    ", "\t")
        return longer if line.startswith(indented) and text.startswith(indented, block.start) else None
    if block.kind == "item" and line.startswith(("  ", "\t")):
        return longer
    if block.kind == "paragraph" and adjacent and text.rfind("\n", block.start, block.end) < 0:
        if _UNDERLINE.match(line):
            return longer._replace(kind="heading", level=1 if "=" in line else 2)
        if _TABLE_RULE.match(line):
            return longer._replace(kind="table")
    interrupts = is_fence or _HEADING.match(line) or _ITEM.match(line) or _RULE.match(line)
    return longer if adjacent and not interrupts else None
