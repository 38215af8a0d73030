"""Writing markdown that parses back as what was meant."""

import re

_BLOCK_MARKER = re.compile(r"#{1,6}(?= |$)|>|[-+](?= |$)|-[- ]+$|~~~")
_LIST_NUMBER = re.compile(r"[0-9]{1,9}(?=[.)](?: |$))")


def paragraph(line: str) -> str:
    """Keep a line of inline markdown from being read as the start of another kind of block."""
    if _BLOCK_MARKER.match(line):
        return "\\" + line
    if number := _LIST_NUMBER.match(line):
        return f"{number[0]}\\{line[number.end() :]}"
    return line
