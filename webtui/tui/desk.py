"""The panes of the main screen: which are in view, where, and which has the focus."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.content import Content
from textual.geometry import NULL_OFFSET, NULL_SPACING, Region, Size
from textual.layout import DockArrangeResult, WidgetPlacement
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Input

from webtui.core.answer import Hit, Source
from webtui.tui import floorplan
from webtui.tui.floorplan import Tab
from webtui.tui.job import Job
from webtui.tui.panes.answer import AnswerPane
from webtui.tui.panes.bars import Footer, StatusLine
from webtui.tui.panes.inputs import FetchPane, SearchPane
from webtui.tui.panes.page import PagePane
from webtui.tui.panes.trace import TracePane
from webtui.tui.reader.widget import Reader
from webtui.tui.widgets.bar import Bar
from webtui.tui.widgets.field import Field
from webtui.tui.widgets.rows import Rows


class Desk(Widget):
    DEFAULT_CSS = """
    Desk {
        Reader, #results, #jobs, &.columns #sources, &.columns SearchPane, &.columns FetchPane {
            border: round $border-blurred;
            border-title-color: $text-muted;
            border-subtitle-color: $text-muted;
            link-color: $text-muted;
            link-style: none;
            &:focus-within { border: round $primary; border-title-color: $primary; }
        }
        #sources {
            border-top: solid $border-blurred;
            border-title-color: $text-muted;
            &:focus { border-top: solid $primary; border-title-color: $primary; }
        }
        #header, #footer { background: $surface; }
        SearchPane, FetchPane { layout: horizontal; }
        #question, #url { width: 1fr; }
        #sites { width: 25%; }
        #prompt { width: 32%; }
        #mode { width: 19; height: 1; }
        &.columns SearchPane, &.columns FetchPane { layout: vertical; }
        &.columns #sites, &.columns #prompt, &.columns #mode { width: 100%; }
    }
    """

    def __init__(self, size: Size, switched: Callable[[], object]) -> None:
        """`switched` is called when another pane has come to the front."""
        super().__init__()
        self._switched = switched
        self.header, self.status, self.footer = Bar(id="header"), StatusLine(id="status"), Footer(id="footer")
        self.search, self.fetch = SearchPane(), FetchPane()
        self.results: Rows[Hit] = Rows("Results appear here.", id="results")
        self.sources: Rows[Source] = Rows("The pages behind an answer are listed here.", id="sources")
        self.jobs: Rows[Job] = Rows("Nothing is running.", id="jobs")
        self.answer, self.page, self.trace = AnswerPane(), PagePane(), TracePane()
        self.find = Field("/", "words to find", id="find")
        self.tab: Tab = "answer"
        self.last_reader: Tab = "answer"
        """Answer or page, whichever was shown last. Sources and the trace are about that one."""
        self.badges: dict[Tab, str] = {}
        self._zoomed = False
        self._finding_in: Reader | None = None
        self._window = size
        self._regions: dict[str, Region] = {}
        self.jobs.border_title = Content("Jobs")

    def compose(self) -> ComposeResult:
        yield from (self.header, self.search, self.fetch, self.results, self.answer, self.page, self.trace)
        yield from (self.sources, self.jobs, self.status, self.find, self.footer)

    def arrange(self, size: Size, optimal: bool = False) -> DockArrangeResult:
        """Put each child in the region that bears its id. CSS cannot move a pane from a tab to a column."""
        if size != self._window:
            self._window = size
            self.arrange_panes(keep=self.focused)
        placed = [child for child in self.children if child.id in self._regions]
        placements = [
            WidgetPlacement(self._regions[str(each.id)], NULL_OFFSET, NULL_SPACING, each) for each in placed
        ]
        return DockArrangeResult(placements, set(placed), NULL_SPACING)

    def render_lines(self, crop: Region) -> list[Strip]:
        """The panes cover the desk, so there is no background worth styling."""
        return [Strip.blank(crop.width, self.rich_style)] * crop.height

    @property
    def focused(self) -> Widget | None:
        """Also while a dialog is in front."""
        return self.screen.focused if self.is_attached else None

    @property
    def reader(self) -> Reader:
        """The reader that reading keys are meant for."""
        if self.focused is self.trace or self.tab == "trace":
            return self.trace
        return self.page if self.last_reader == "page" else self.answer

    def pane(self, tab: Tab) -> Widget:
        return {"results": self.results, "answer": self.answer, "page": self.page, "trace": self.trace}[tab]

    def shows(self, pane: Widget) -> bool:
        return pane.id in self._regions

    def show(self, tab: Tab, *, focus: bool = True) -> None:
        if self.is_tab(tab):
            self.tab = tab
        if tab in ("answer", "page"):
            self.last_reader = tab
        self.arrange_panes()
        if focus:
            self.screen.set_focus(self.pane(tab), scroll_visible=False)
        self._switched()

    def go_to(self, widget: Widget) -> None:
        """Focus a widget, first bringing it into view."""
        for tab in floorplan.tabs(1):
            if widget is self.pane(tab):
                return self.show(tab)
        self._zoomed = False
        self.arrange_panes()
        self.screen.set_focus(widget, scroll_visible=False)
        return None

    def start_finding(self) -> None:
        self._finding_in = self.reader
        self.go_to(self.reader)
        self.find.fill("")
        self.screen.set_focus(self.find, scroll_visible=False)

    def stop_finding(self) -> None:
        reader, self._finding_in = self._finding_in, None
        if reader and self.focused is self.find:
            self.go_to(reader)
        self.arrange_panes()

    def do_submit(self) -> None:
        if self._finding_in:
            self._finding_in.find(self.find.value)
        self.stop_finding()

    def on_input_blurred(self, event: Input.Blurred) -> None:
        if event.input is self.find and self.focused is not self.find:
            self.stop_finding()

    def is_tab(self, tab: Tab) -> bool:
        return self._zoomed or tab in self._tabs

    def arrange_panes(self, keep: Widget | None = None) -> None:
        if not self.is_tab(self.tab):
            self.tab = self.last_reader
        # When the window narrows, a column that has the focus becomes the tab in front.
        self.tab = next((tab for tab in self._tabs if self.pane(tab) is keep), self.tab)
        regions = floorplan.plan(self._window, self.tab, len(self.sources.entries), self._zoomed)
        if self._finding_in:
            regions["find"] = regions.pop("status")
        if regions != self._regions:
            self._regions = regions
            self.set_class(floorplan.columns(self._window) > 1, "columns")
            # A hidden reader is fitted too, so that it can find its place before it is shown.
            for reader in (self.answer, self.page, self.trace):
                reader.fit(regions.get(str(reader.id), regions[self.tab]).shrink((1, 1, 1, 1)).size)
            self.refresh(layout=True)
        for tab in floorplan.tabs(1):
            _set_title(self.pane(tab), self._title(tab))
        _set_title(self.sources, Content(f"Sources {len(self.sources.entries) or ''}".strip()))

    @property
    def _tabs(self) -> tuple[Tab, ...]:
        return floorplan.tabs(floorplan.columns(self._window))

    def _title(self, shown: Tab) -> Content:
        def name(tab: Tab) -> str:
            return f"{tab.title()} {self.badges.get(tab, '')}".strip()

        if shown not in self._tabs:
            return Content(name(shown))
        tabs = [
            f"[b reverse] {name(tab)} [/]"
            if tab == shown
            else f"[@click=app.perform('show_{tab}')] {name(tab)} [/]"
            for tab in self._tabs
        ]
        return Content.from_markup("".join(tabs))

    def _focusable(self) -> list[Widget]:
        fields: dict[str, list[Widget]] = {
            "search": [self.search.question, self.search.sites],
            "fetch": [self.fetch.url, self.fetch.prompt],
        }
        widgets = (
            each for name in self._regions for each in fields.get(name) or [self.get_child_by_id(name)]
        )
        return [widget for widget in widgets if widget.can_focus and widget is not self.find]

    def _move_focus(self, step: int) -> None:
        widgets, focused = self._focusable(), self.focused
        index = widgets.index(focused) + step if focused in widgets else 0
        self.go_to(widgets[index % len(widgets)])

    def do_next_pane(self) -> None:
        self._move_focus(1)

    def do_previous_pane(self) -> None:
        self._move_focus(-1)

    def do_focus_search(self) -> None:
        self.go_to(self.search.question)
        self.search.question.select_all()

    def do_focus_sites(self) -> None:
        self.go_to(self.search.sites)

    def do_focus_fetch(self) -> None:
        self.go_to(self.fetch.url)
        self.fetch.url.select_all()

    def do_focus_sources(self) -> None:
        self.go_to(self.sources)

    def do_show_results(self) -> None:
        self.show("results")

    def do_show_answer(self) -> None:
        self.show("answer")

    def do_show_page(self) -> None:
        self.show("page")

    def do_show_trace(self) -> None:
        self.show(self.last_reader if self.focused is self.trace else "trace")

    def do_zoom(self) -> None:
        tab: Tab = "trace" if self.reader is self.trace else self.last_reader
        self._zoomed = not self._zoomed
        self.show(tab)


def _set_title(pane: Widget, title: Content) -> None:
    if pane.border_title != title.markup:  # setting it repaints the whole pane
        pane.border_title = title
