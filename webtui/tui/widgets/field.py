"""One-row text fields."""

from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widgets import Input

from webtui.core.text import one_line
from webtui.tui.widgets.painted import Painted, span

_LONGEST_INPUT = 8192


class Field(Input, Painted):
    """An input that draws its own label, since every widget adds to the time of the first frame."""

    def __init__(self, label: str, placeholder: str, *, id: str | None = None) -> None:
        super().__init__(placeholder=placeholder, id=id)
        self.set_reactive(Input.cursor_blink, False)
        self._label = f" {label} "
        self.styles.padding = (0, 0, 0, len(self._label) + 1)

    def render_lines(self, crop: Region) -> list[Strip]:
        whole = super().render_lines(self.outer_size.region)[0]
        roles = ("primary", "strong") if self.has_focus else ("muted",)
        row = Strip.join([self.strip([span(self._label, *roles)]), whole.crop(len(self._label))])
        return [row.crop(crop.x, crop.right)] * crop.height

    def fill(self, text: str) -> None:
        self.value = one_line(text)[:_LONGEST_INPUT]
        self.cursor_position = len(self.value)

    def on_paste(self, event: events.Paste) -> None:
        # Input would keep only the first line, and any control characters in it.
        event.prevent_default().stop()
        self.replace(one_line(event.text)[:_LONGEST_INPUT], *self.selection)


class RecallingField(Field):
    """Up and down bring back what was entered before."""

    _steps_back = 0
    _draft = ""

    def take(self) -> str:
        """The text, which is remembered from now on."""
        self.shell.memory.add_input(str(self.id), self.value)
        self._steps_back = 0
        return self.value.strip()

    def do_line_up(self) -> None:
        self._recall(self._steps_back + 1)

    def do_line_down(self) -> None:
        self._recall(self._steps_back - 1)

    def _recall(self, steps_back: int) -> None:
        if self._steps_back == 0:
            self._draft = self.value
        earlier = [text for text in self.shell.memory.inputs(str(self.id)) if text != self._draft]
        if 0 <= steps_back <= len(earlier):
            self._steps_back = steps_back
            self.fill(earlier[-steps_back] if steps_back else self._draft)
