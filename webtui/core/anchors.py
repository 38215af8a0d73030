"""Finding the place that a URL's fragment names."""

import re
from collections import Counter
from urllib.parse import unquote

from webtui.core.blocks import headings
from webtui.core.page import Document

_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")
_LINE_NUMBER = re.compile(r"L(\d{1,7})(?:-L\d+)?")


def find_fragment(document: Document, fragment: str) -> int | None:
    """The offset of an HTML id, a heading's GitHub-style slug, or `L12` in plain text."""
    name = unquote(fragment)
    for spelling in (name, fragment):
        if spelling in document.anchors:
            return document.anchors[spelling]
    if document.verbatim:
        return _line_offset(document.markdown, name)
    seen: Counter[str] = Counter()
    for offset, _, _, title in headings(document.markdown):
        slug = re.sub(r"[^\w\- ]", "", _LINK_TARGET.sub("", title).lower()).strip().replace(" ", "-")
        if name.lower() == (f"{slug}-{seen[slug]}" if seen[slug] else slug):
            return offset
        seen[slug] += 1
    return None


def _line_offset(text: str, name: str) -> int | None:
    if not (match := _LINE_NUMBER.fullmatch(name)):
        return None
    before = max(int(match[1]) - 1, 0)
    lines = text.split("\n", before)
    return len(text) - len(lines[-1]) if len(lines) > before else None
