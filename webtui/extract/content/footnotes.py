"""Footnotes belong to the text that refers to them, even from a footer, a margin or a hidden box."""

import re

from webtui.extract.flat import FlatPage

_NOTES = re.compile(r"(?:foot|end|side|margin)[-_]?note", re.IGNORECASE)
_MAX_BLOCKS_IN_NOTE = 12
_MAX_SHARE_OF_PAGE = 0.6


def with_footnotes(page: FlatPage, chosen: list[int]) -> list[int]:
    kept = set(chosen)
    wanted = {name for position, name in page.note_ids if position in kept}
    found: set[int] = set()
    for box in [box for box in page.boxes if box.id or box.role or "ote" in box.classes]:
        length = box.end - box.start
        if box.id in wanted and length <= _MAX_BLOCKS_IN_NOTE:
            found.update(range(box.start, box.end))
        elif "ote" in (called := box.classes + box.id + box.role) and _NOTES.search(called):
            # Sites also call their small print a footnote, so it must be referred to, or be next to the text.
            belongs = wanted or box.start - 1 in kept or box.end in kept
            if belongs and length < _MAX_SHARE_OF_PAGE * len(page.blocks):
                found.update(range(box.start, box.end))
    if wanted:
        found.update(index for index, block in enumerate(page.blocks) if not wanted.isdisjoint(block.ids))
    return sorted(kept | found) if found else chosen
