"""Reading a long page part by part, with nothing lost or repeated."""

from itertools import takewhile

from webtui.core.blocks import blocks
from webtui.core.fences import Fence, fences


def part_from(text: str, start: int, limit: int, verbatim: bool) -> tuple[str, int]:
    """At most `limit` characters from `start`, and where the next part starts.

    A part ends between blocks. Only a block that no part could hold is cut, between lines where it has
    any, and if that is fenced code then each part gets the fence that it lacks.
    """
    if verbatim:
        end = len(text) if len(text) - start <= limit else _cut(text, start, start + limit)
        return text[start:end], end
    opening = fence.opening if (fence := _fence_around(text, start)) else ""
    furthest = start + max(limit - len(opening), 1)
    if len(text) <= furthest:
        return opening + text[start:], len(text)
    end = _between_blocks(text, start, furthest, limit) or _cut(text, start, furthest)
    if (fence := _fence_around(text, end)) and fence.start > start and fence.end - fence.start <= limit:
        end = fence.start
    elif fence:
        end = _cut(text, start, max(min(end, furthest - len(fence.closing) - 1), start + 1))
    part = opening + text[start:end]
    if fence := _fence_around(text, end):
        part += ("" if part.endswith("\n") else "\n") + fence.closing
    return part, end


def _between_blocks(text: str, start: int, furthest: int, limit: int) -> int | None:
    begun = [
        each for each in takewhile(lambda each: each.start <= furthest, blocks(text)) if each.start > start
    ]
    if not begun:
        return None
    last = begun.pop()
    if last.end + len("\n\n") - last.start > limit and last.start - start < limit // 2:
        return None  # it has to be cut anyway, and waiting for the next part would leave this one bare
    end = last.start
    while begun and begun[-1].kind == "heading" and last.end + len("\n\n") - begun[-1].start <= limit:
        end = begun.pop().start
    return end


def _cut(text: str, start: int, furthest: int) -> int:
    for separator in ("\n\n", "\n", " "):
        found = text.rfind(separator, (start + furthest) // 2, furthest)
        if found >= 0:
            return found + len(separator)
    return furthest


def _fence_around(text: str, offset: int) -> Fence | None:
    begun = takewhile(lambda fence: fence.start < offset, fences(text))
    return next((fence for fence in begun if offset < fence.end), None)
