"""Moving the focus between the fields and panes."""

from textual.widget import Widget

from webtui.tui.actions import Action, Handlers, Performer
from webtui.tui.panes.container import Panes
from webtui.tui.widgets.field import Field


class FocusCommands(Performer):
    def __init__(self, panes: Panes) -> None:
        self._panes = panes

    def handlers(self) -> Handlers:
        panes = self._panes
        return {
            Action.NEXT_PANE: lambda: self._step(1),
            Action.PREVIOUS_PANE: lambda: self._step(-1),
            Action.FOCUS_SEARCH: lambda: self._retype(panes.search.question),
            Action.FOCUS_SITES: lambda: panes.go_to(panes.search.sites),
            Action.FOCUS_FETCH: lambda: self._retype(panes.fetch.url),
            Action.FOCUS_SOURCES: lambda: self._there_or_back(panes.sources),
            Action.SHOW_RESULTS: lambda: panes.show("results"),
            Action.SHOW_ANSWER: lambda: panes.show("answer"),
            Action.SHOW_PAGE: lambda: panes.show("page"),
            Action.SHOW_TRACE: lambda: self._there_or_back(panes.trace),
            Action.ZOOM: panes.toggle_zoom,
        }

    def _step(self, direction: int) -> None:
        widgets, focused = self._panes.focus_order(), self._panes.focused
        index = widgets.index(focused) + direction if focused in widgets else 0
        self._panes.go_to(widgets[index % len(widgets)])

    def _retype(self, field: Field) -> None:
        self._panes.go_to(field)
        field.select_all()

    def _there_or_back(self, pane: Widget) -> None:
        if self._panes.focused is pane:
            self._panes.show(self._panes.last_viewer)
        else:
            self._panes.go_to(pane)
