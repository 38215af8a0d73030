"""Where each pane goes, for a size of window. A pane that gets no region is hidden."""

from typing import Literal

from textual.geometry import Region, Size

Tab = Literal["results", "answer", "page", "trace"]
_TWO_COLUMNS = 110
_THREE_COLUMNS = 150
_SHORTEST_FOR_COLUMNS = 18
_SEARCH_HEIGHT = 4
_FETCH_HEIGHT = 5


def columns(size: Size) -> int:
    if size.width < _TWO_COLUMNS or size.height < _SHORTEST_FOR_COLUMNS:
        return 1
    return 2 if size.width < _THREE_COLUMNS else 3


def tabs(column_count: int) -> tuple[Tab, ...]:
    """The panes that share the middle. The others have a place of their own."""
    every: tuple[Tab, ...] = ("results", "answer", "page", "trace")
    return {1: every, 2: every[1:], 3: every[1:3]}[column_count]


def plan(size: Size, tab: Tab, sources: int, zoomed: bool) -> dict[str, Region]:
    """By pane, in the order that the focus moves."""
    header, rest = size.region.split_horizontal(1)
    body, bars = rest.split_horizontal(max(rest.height - 2, 0))
    status, footer = bars.split_horizontal(1)
    if zoomed:
        panes: dict[str, Region] = {tab: header.union(body)}
    elif columns(size) == 1:
        inputs, middle = body.split_horizontal(2)
        search, fetch = inputs.split_horizontal(1)
        panes = {"header": header, "search": search, "fetch": fetch, **_middle(middle, tab, sources, 1)}
    else:
        panes = {"header": header, **_columns(body, columns(size), tab, sources)}
    return {**panes, "status": status, "footer": footer}


def _columns(body: Region, count: int, tab: Tab, sources: int) -> dict[str, Region]:
    side = min(max(body.width // 4, 38), 56)
    left, middle = body.split_vertical(side)
    search, left = left.split_horizontal(_SEARCH_HEIGHT)
    results, fetch = left.split_horizontal(-_FETCH_HEIGHT)
    panes = {"search": search, "results": results, "fetch": fetch}
    if count == 2:
        return panes | _middle(middle, tab, sources, 2)
    middle, right = middle.split_vertical(-side)
    trace, jobs = right.split_horizontal(-_FETCH_HEIGHT)
    return panes | _middle(middle, tab, sources, 2) | {"trace": trace, "jobs": jobs}


def _middle(region: Region, tab: Tab, sources: int, border_rows: int) -> dict[str, Region]:
    rows = min(max(sources, 1), max(region.height // 6, 1))
    reader, footer = region.split_horizontal(-border_rows - rows)
    return {tab: reader, "sources": footer}
