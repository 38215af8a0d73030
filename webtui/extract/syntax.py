"""Writing markdown that parses back as what was meant."""

import re
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from webtui.core.markdown import escape
from webtui.core.text import clean

_BLOCK_MARKER = re.compile(r"#{1,6}(?= |$)|>|[-+](?= |$)|-[- ]+$|~~~")
_LIST_NUMBER = re.compile(r"[0-9]{1,9}(?=[.)](?: |$))")
_BACKTICKS = re.compile("`+")
_BREAK_HINTS = re.compile("[\xad\u200b\u2060\ufeff]")
# Between a marker and one of these, CommonMark sees the edge of a word.
_WORD_EDGES = frozenset(" .,:;!?()[]{}\"'/-–—“”‘’，。、：；！？（）「」")


class Style(NamedTuple):
    link: str = ""
    emphasis: str = ""
    """The marker: `*`, `**` or `~~`."""
    code: bool = False
    image: str = ""


Run = tuple[Style, str]
PLAIN = Style()


def inline(runs: list[Run]) -> str:
    """One line of markdown for pieces of styled text."""
    parts: list[str] = []
    for link, group in groupby(runs, lambda run: run[0].link):
        text = _emphasised(list(group))
        if link and text.strip():
            text = _wrap(text, "[", f"]({link})")
            if parts and parts[-1].endswith("!") and text[0] == "[":
                parts[-1] = parts[-1][:-1] + "\\!"  # or the link would be read as an image
        parts.append(text)
    return " ".join("".join(parts).split())


def paragraph(line: str) -> str:
    """Keep a line of inline markdown from being read as the start of another kind of block."""
    if _BLOCK_MARKER.match(line):
        return "\\" + line
    if number := _LIST_NUMBER.match(line):
        return f"{number[0]}\\{line[number.end() :]}"
    return line


def heading(line: str, level: int) -> str:
    if line.endswith("#") and line.rstrip("#")[-1:] in ("", " "):
        line = line[:-1] + "\\#"  # or it would be dropped as a closing marker
    return f"{'#' * level} {line}"


def table_row(cells: list[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def code_span(code: str) -> str:
    if "`" not in code:
        return _wrap(code, "`", "`")
    ticks = "`" * (1 + max(map(len, _BACKTICKS.findall(code))))
    return _wrap(code, ticks + " ", " " + ticks)


def visible(text: str) -> str:
    """Drop control characters, and the hints for line breaking that would split a word in a search."""
    text = clean(text)
    return text if text.isascii() else _BREAK_HINTS.sub("", text)


def _emphasised(runs: list[Run]) -> str:
    """Emphasis is left out wherever its markers would show as text."""
    pieces = [
        (marker, text)
        for marker, group in groupby(runs, lambda run: run[0].emphasis)
        if (text := _unemphasised(list(group)))
    ]
    parts: list[str] = []
    for index, (marker, text) in enumerate(pieces):
        before = parts[-1][-1] if parts else " "
        after = pieces[index + 1][1][0] if index + 1 < len(pieces) else " "
        if marker and _fits_marker(before, text[0]) and _fits_marker(after, text[-1]):
            text = _wrap(text, marker, marker)
        elif before == text[0] and before in "`~":
            text = " " + text  # or the two would fuse into one longer marker
        parts.append(text)
    return "".join(parts)


def _fits_marker(outer: str, inner: str) -> bool:
    if inner in "~\\":
        return False
    return inner.isspace() or outer.isspace() or outer in _WORD_EDGES or (inner.isalnum() and outer.isalnum())


def _unemphasised(runs: list[Run]) -> str:
    parts = []
    for style, group in groupby(runs, itemgetter(0)):
        text = visible("".join(map(itemgetter(1), group)))
        if style.image:
            parts.append(f" ![{escape(text)}]({style.image}) ")
        else:
            parts.append(code_span(text) if style.code else escape(text))
    return "".join(parts)


def _wrap(text: str, opening: str, closing: str) -> str:
    """Put markers around text, leaving the white space at its ends outside them."""
    if not (core := text.strip()):
        return text
    return f"{' ' * text[0].isspace()}{opening}{core}{closing}{' ' * text[-1].isspace()}"
