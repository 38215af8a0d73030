"""Where each pane goes, for a size of window. A pane that gets no region is hidden."""

from typing import Literal, NamedTuple

from textual.geometry import Region, Size

Tab = Literal["results", "answer", "page", "trace"]
TABS: tuple[Tab, ...] = ("results", "answer", "page", "trace")
_TWO_COLUMNS, _THREE_COLUMNS = 110, 150
_NARROWEST_FOR_TRACE = 100
_SHORTEST_FOR_BOXES = 28
"""With fewer rows, borders round the fields would leave the reader under 16."""
_SEARCH_HEIGHT, _FETCH_HEIGHT = 3, 5


class Layout(NamedTuple):
    size: Size
    is_wide: bool
    """Results and Fetch have a column, and every pane has a border."""
    has_trace_column: bool

    @classmethod
    def of(cls, size: Size, trace_column: bool) -> "Layout":
        has_trace = trace_column and size.width >= _NARROWEST_FOR_TRACE
        has_room = size.width >= (_THREE_COLUMNS if has_trace else _TWO_COLUMNS)
        return cls(size, has_room and size.height >= _SHORTEST_FOR_BOXES, has_trace)

    @property
    def tabs(self) -> tuple[Tab, ...]:
        """The panes that share the middle. The others have a place of their own."""
        apart = {"results": self.is_wide, "trace": self.has_trace_column}
        return tuple(tab for tab in TABS if not apart.get(tab))

    @property
    def most_source_rows(self) -> int:
        """While Sources is folded."""
        return min(2 + (self.size.height - _SHORTEST_FOR_BOXES) // 3, 6) if self.is_wide else 1

    @property
    def fewest_source_rows(self) -> int:
        """Where there is room it is as tall as Fetch, beside it."""
        return min(self.most_source_rows, _FETCH_HEIGHT - 2)

    def regions(self, tab: Tab, source_rows: int, zoomed: bool) -> dict[str, Region]:
        """By pane, in the order that the focus moves. `source_rows` includes any border."""
        header, rest = self.size.region.split_horizontal(1)
        body, bars = rest.split_horizontal(max(rest.height - 2, 0))
        status, footer = bars.split_horizontal(1)
        panes: dict[str, Region] = {tab: header.union(body)}
        if not zoomed:
            panes = {"header": header, **self._body(body, tab, source_rows)}
        return {**panes, "status": status, "footer": footer}

    def _body(self, body: Region, tab: Tab, source_rows: int) -> dict[str, Region]:
        side = min(max(body.width // 4, 36), 56)
        if self.is_wide:
            search, body = body.split_horizontal(_SEARCH_HEIGHT)
            left, body = body.split_vertical(side)
            results, fetch = left.split_horizontal(-_FETCH_HEIGHT)
            panes = {"search": search, "results": results, "fetch": fetch}
        else:
            inputs, body = body.split_horizontal(2)
            search, fetch = inputs.split_horizontal(1)
            panes = {"search": search, "fetch": fetch}
        middle, sources = body.split_horizontal(-max(min(source_rows, body.height * 2 // 3), 1))
        if not self.has_trace_column:
            return {**panes, tab: middle, "sources": sources}
        middle, trace = middle.split_vertical(-side)
        return {**panes, tab: middle, "trace": trace, "sources": sources}
