"""The two rows at the bottom: the status line and the footer of shortcuts."""

from collections.abc import Sequence

from rich.cells import cell_len
from textual.strip import Strip

from webtui.render.flow import Span
from webtui.tui.actions import ACTIONS
from webtui.tui.widgets.bar import Bar
from webtui.tui.widgets.painted import span

_ALWAYS = ("command_palette", "help", "quit")
# By the id of the widget that has the focus, most useful first.
_IN_SEARCH = "focus_fetch line_up show_history switch_agent show_answer show_trace new_thread"
_IN_FETCH = "focus_search next_pane cycle_mode line_up show_answer show_trace switch_agent"
_IN_LIST = "open focus_search focus_fetch show_answer next_pane show_trace switch_agent"
_IN_PAGE = "go_back find show_outline next_link focus_search cycle_view show_answer focus_fetch show_trace"
_OFFERED = {
    **dict.fromkeys(("question", "sites"), _IN_SEARCH),
    **dict.fromkeys(("url", "prompt"), _IN_FETCH),
    **dict.fromkeys(("results", "sources", "jobs"), _IN_LIST),
    "answer": "open next_link focus_search show_trace focus_fetch show_results new_thread show_history",
    "page": _IN_PAGE,
    "trace": "find show_answer focus_search show_outline next_link zoom",
}


class StatusLine(Bar):
    """As in `less`, a message covers it until the next action."""

    message = ""

    def cover(self, message: str) -> None:
        if message != self.message:
            self.message = message
            self.refresh()

    def render_line(self, y: int) -> Strip:
        return self.spread([span(f" {self.message}", "accent")]) if self.message else super().render_line(y)


class Footer(Bar):
    """Shows as many of the offered actions as fit."""

    _offered: Sequence[str] = ()
    _shown: Sequence[str] = ()

    def offer_for(self, focused_id: str) -> None:
        if (offered := _OFFERED.get(focused_id, "").split()) != self._offered:
            self._offered = offered
            self.refresh()

    def render_line(self, y: int) -> Strip:
        room = self.size.width - sum(map(self._width, _ALWAYS))
        fitting = [action for action in self._offered if (room := room - self._width(action)) >= 0]
        self._shown = [*fitting, *_ALWAYS]
        self.left = [part for action in self._shown for part in self._spans(action)]
        return self.spread(self.left)

    def action_at(self, x: int) -> str:
        return next((action for action in self._shown if (x := x - self._width(action)) < 0), "")

    def _spans(self, action: str) -> list[Span]:
        key = self.shell.keymap.label(action, self.shell.typing)
        return [span(f" {key} ", "accent", "strong"), span(f"{ACTIONS[action].label} ")] if key else []

    def _width(self, action: str) -> int:
        return sum(cell_len(part.text) for part in self._spans(action))
