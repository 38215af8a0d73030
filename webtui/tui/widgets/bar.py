"""One row of text, parts of which can be clicked."""

from collections.abc import Sequence
from typing import NamedTuple

from textual import events
from textual.strip import Strip

from webtui.render.flow import Span, cells
from webtui.tui.actions import Action
from webtui.tui.widgets.painted import Painted


class Button(NamedTuple):
    spans: Sequence[Span]
    action: Action | None = None
    is_optional: bool = False
    """It is left out when the row is too narrow for all, from the last one back."""


class Bar(Painted):
    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._buttons: Sequence[Button] = ()
        self._right: Sequence[Span] = ()

    def show(self, buttons: Sequence[Button], right: Sequence[Span] = ()) -> None:
        if (buttons, right) != (self._buttons, self._right):
            self._buttons, self._right = buttons, right
            self.refresh()

    def render_line(self, y: int) -> Strip:
        return self.spread([span for button in self._fitting() for span in button.spans], self._right)

    def on_click(self, event: events.Click) -> None:
        x = event.x
        clicked = next((button for button in self._fitting() if (x := x - cells(button.spans)) < 0), None)
        if clicked and clicked.action:
            self.app.perform(clicked.action)

    def _fitting(self) -> list[Button]:
        needed = sum(cells(button.spans) for button in self._buttons if not button.is_optional)
        room = self.size.width - cells(self._right) - needed
        return [
            each for each in self._buttons if not each.is_optional or (room := room - cells(each.spans)) >= 0
        ]
