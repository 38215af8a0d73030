"""The footer of shortcuts."""

from collections.abc import Sequence

from rich.cells import cell_len
from textual.strip import Strip

from webtui.render.flow import Span
from webtui.tui.actions import ACTIONS
from webtui.tui.widgets.bar import Bar
from webtui.tui.widgets.painted import span

_ALWAYS = ("command_palette", "help", "quit")


class Footer(Bar):
    """Shows as many of the offered actions as fit, most useful first."""

    _offered: Sequence[str] = ()
    _shown: Sequence[str] = ()

    def offer(self, actions: Sequence[str]) -> None:
        self._offered = actions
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
