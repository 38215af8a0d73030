"""One-row text fields."""

from collections.abc import Callable

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Input

from webtui.core.secrets import without_credentials
from webtui.core.text import one_line
from webtui.tui.widgets.painted import Painted, span

_LONGEST_INPUT = 8192


class Field(Input, Painted, inherit_css=False):
    """An input that draws its own label, since every widget adds to the time of the first frame."""

    COMPONENT_CLASSES = Input.COMPONENT_CLASSES
    DEFAULT_CSS = """
    Field {
        width: 100%;
        height: 1;
        overflow: auto hidden;
        scrollbar-size-horizontal: 0;
        & > .input--cursor { text-style: reverse; }
        & > .input--selection { background: $input-selection-background; }
        & > .input--placeholder { color: $text-muted; }
        &:ansi > .input--placeholder { text-style: dim; }
    }
    """

    def __init__(self, label: str, placeholder: str, *, id: str | None = None, boxed_label: str = "") -> None:
        """`boxed_label` is for when the border of its pane already says what `label` does."""
        super().__init__(placeholder=placeholder, id=id, select_on_focus=False)
        self.set_reactive(Input.cursor_blink, False)
        self._label, self._boxed_label = label, (boxed_label or label).ljust(len(label))
        self.styles.padding = (0, 1, 0, len(label) + 3)

    def render_lines(self, crop: Region) -> list[Strip]:
        roles = ("primary", "strong") if self.has_focus else ("muted",)
        is_boxed = isinstance(self.parent, Widget) and self.parent.gutter.width > 0
        label = self.strip([span(f" {self._boxed_label if is_boxed else self._label}", *roles)])
        rows = super().render_lines(Region(0, crop.y, self.outer_size.width, crop.height))
        return [Strip.join([label, row.crop(label.cell_length)]).crop(crop.x, crop.right) for row in rows]

    def fill(self, text: str) -> None:
        self.value = one_line(text)[:_LONGEST_INPUT]
        self.cursor_position = len(self.value)

    def enter_text(self, text: str) -> None:
        self.replace(text[:_LONGEST_INPUT], *self.selection)


class RecallingField(Field):
    """Up and down bring back what was entered before."""

    _steps_back = 0
    _draft = ""

    def take(self, made_safe: Callable[[str], str] = without_credentials) -> str:
        """The text as it was typed. What stays in the field, and is remembered, has no password."""
        typed, self._steps_back = self.value.strip(), 0
        self.fill(typed and made_safe(typed))
        self.shell.recall.add(str(self.id), self.value)
        return typed

    def do_line_up(self) -> None:
        self._recall(self._steps_back + 1)

    def do_line_down(self) -> None:
        self._recall(self._steps_back - 1)

    def _recall(self, steps_back: int) -> None:
        if self._steps_back == 0:
            self._draft = self.value
        earlier = [text for text in self.shell.recall.inputs(str(self.id)) if text != self._draft]
        if 0 <= steps_back <= len(earlier):
            self._steps_back = steps_back
            self.fill(earlier[-steps_back] if steps_back else self._draft)
