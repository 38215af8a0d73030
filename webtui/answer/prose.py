"""Telling the prose of a markdown text from its code, and editing the one without touching the other."""

import re
from collections.abc import Iterable

from webtui.core.markdown import parser

Edit = tuple[int, int, str]
"""The range to replace, and its replacement."""
BLOCK, SPAN = "\x01", "\x02"
_CODE_SPAN = re.compile(r"\\[\\`]|(?<!`)(`+)(?!`)(?:[^\n\x01]|\n(?=[ \t]*[^\s<>#|*+-]))+?(?<!`)\1(?!`)")


def masked(markdown: str) -> str:
    """The text at the same offsets, with each character of code replaced by `BLOCK` or `SPAN`."""
    lines = markdown.split("\n")
    for token in parser().parse(markdown):
        if token.type in ("fence", "code_block") and token.map:
            lines[slice(*token.map)] = [BLOCK * len(line) for line in lines[slice(*token.map)]]
    return _CODE_SPAN.sub(lambda span: SPAN * len(span[0]) if span[1] else span[0], "\n".join(lines))


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Apply the edits, leaving out any that falls inside an earlier one."""
    pieces, position = [], 0
    for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
        if start >= position:
            pieces += [text[position:start], replacement]
            position = end
    return "".join([*pieces, text[position:]])


def with_fence_closed(markdown: str) -> str:
    """An answer that was cut off inside a code block would swallow the Sources footer."""
    last = parser().parse(f"{markdown}\n\nafter")[-1]
    return f"{markdown}\n{last.markup}" if last.type == "fence" else markdown


def inert(markdown: str) -> str:
    """Escape the HTML, images and script links that another markdown viewer would act on."""
    active = re.compile(
        r"\\.|(<(?!https?://)(?=[A-Za-z/!?])|!(?=\[)|(?<=\])[(:](?!\s*<?https?://)(?=\s*<?[^\s:]+:))"
    )
    found = active.finditer(masked(markdown))
    return edited(markdown, [(match.start(), match.start(), "\\") for match in found if match[1]])
