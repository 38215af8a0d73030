"""Joining the chosen blocks into one markdown text, and noting where each HTML id landed."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby

from webtui.extract import syntax
from webtui.extract.flat import QUOTE, Container, FlatPage, TextBlock
from webtui.extract.tables import table_lines


def write(page: FlatPage, chosen: list[int]) -> tuple[str, dict[str, int]]:
    """The markdown of the blocks at the indexes `chosen`, and the offset in it of each id."""
    parts: list[str] = []
    offsets: list[int] = []
    length = 0
    started: set[Container] = set()
    previous: list[Container] = []
    for unit in _units([page.blocks[index] for index in chosen]):
        inside = [container for container in unit[0].inside if container.marker]
        gap = _gap(previous, inside, unit[0], started) if parts else ""
        text = _indent(_markdown(unit), inside, started, on_own_line=unit[0].kind == "code")
        parts += [gap, text]
        offsets += [length + len(gap)] * len(unit)
        length += len(gap) + len(text)
        started.update(inside)
        previous = inside
    return "".join(parts) + "\n" * bool(parts), _anchors(page, chosen, offsets)


def _units(blocks: list[TextBlock]) -> Iterator[list[TextBlock]]:
    """Each block alone, except that neighbouring rows of one table go together."""
    return (list(unit) for _, unit in groupby(blocks, lambda block: block.table or block))


def _markdown(unit: list[TextBlock]) -> str:
    block = unit[0]
    match block.kind:
        case "row":
            return "\n".join(table_lines(unit))
        case "heading":
            return syntax.heading(block.text, block.level)
        case "paragraph":
            return syntax.paragraph(block.text)
        case _:
            return block.text


def _gap(
    previous: list[Container], inside: list[Container], block: TextBlock, started: set[Container]
) -> str:
    """A blank line, or only a line break between the items of a list."""
    if not previous or not inside:
        return "\n\n"
    item = inside[-1]
    if block.kind == "paragraph" and item not in started and item.marker != QUOTE:
        is_sibling = len(previous) >= len(inside) and previous[len(inside) - 1].marker[-2] == item.marker[-2]
        # A list can follow its parent's text directly only if it has bullets or starts at 1.
        is_child = len(previous) == len(inside) - 1 and item.marker in ("- ", "1. ")
        if (is_sibling or is_child) and previous[: len(inside) - 1] == inside[:-1]:
            return "\n"
    shared = [container for container in inside if container in started]
    return f"\n{_margin(shared).rstrip()}\n"


def _indent(text: str, inside: list[Container], started: set[Container], on_own_line: bool) -> str:
    if not inside:
        return text
    margin = _margin(inside)
    opening = "".join(
        _margin([container]) if container in started else container.marker for container in inside
    )
    # A fence stays off its item's first line, where a scan for fences would miss it.
    if on_own_line and opening != margin:
        opening = f"{opening.rstrip()}\n{margin}"
    first, *rest = text.split("\n")
    return "\n".join([opening + first, *(margin + line if line else margin.rstrip() for line in rest)])


def _margin(inside: list[Container]) -> str:
    return "".join(
        QUOTE if container.marker == QUOTE else " " * len(container.marker) for container in inside
    )


def _anchors(page: FlatPage, chosen: list[int], offsets: list[int]) -> dict[str, int]:
    anchors: dict[str, int] = {}
    for index, offset in zip(chosen, offsets, strict=True):
        for name in page.blocks[index].ids:
            anchors.setdefault(name, offset)
    # A section whose first block was left out starts at the first one that was kept.
    for box in page.boxes:
        if box.id and box.id not in anchors:
            position = bisect_left(chosen, box.start)
            if position < len(chosen) and chosen[position] < box.end:
                anchors[box.id] = offsets[position]
    return anchors
