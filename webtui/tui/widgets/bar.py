"""One row of text, parts of which can be clicked."""

from collections.abc import Sequence

from textual import events
from textual.strip import Strip

from webtui.render.flow import Span
from webtui.tui.widgets.painted import Painted


class Bar(Painted):
    def __init__(self, *left: Span, id: str | None = None, action: str = "") -> None:
        super().__init__(id=id)
        self.left: Sequence[Span] = left
        self.right: Sequence[Span] = ()
        self._action = action

    @property
    def text(self) -> str:
        return "".join(span.text for span in (*self.left, *self.right))

    def show(self, left: Sequence[Span], right: Sequence[Span] = ()) -> None:
        if (left, right) != (self.left, self.right):
            self.left, self.right = left, right
            self.refresh()

    def render_line(self, y: int) -> Strip:
        return self.spread(self.left, self.right)

    def action_at(self, x: int) -> str:
        return self._action

    def on_click(self, event: events.Click) -> None:
        if action := self.action_at(event.x):
            self.shell.perform(action)
