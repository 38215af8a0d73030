"""The Search and Fetch panes."""

from dataclasses import dataclass

from textual.app import ComposeResult
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input

from webtui.core.page import MODES, Mode
from webtui.tui.widgets.bar import Bar
from webtui.tui.widgets.field import RecallingField
from webtui.tui.widgets.painted import span


class SearchPane(Widget):
    BORDER_TITLE = "Search"

    @dataclass
    class Asked(Message):
        question: str
        allowed: list[str]
        blocked: list[str]

    def __init__(self) -> None:
        super().__init__(id="search")
        self.question = RecallingField("Search", "ask a question", id="question", boxed_label="Ask")
        self.sites = RecallingField("Sites ", "any", id="sites")

    def compose(self) -> ComposeResult:
        yield from (self.question, self.sites)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        sites = self.sites.take().replace(",", " ").split()
        if question := self.question.take():
            allowed = [site for site in sites if not site.startswith("-")]
            blocked = [site[1:] for site in sites if site.startswith("-")]
            self.post_message(self.Asked(question, allowed, blocked))
        else:
            self.question.focus()


class FetchPane(Widget):
    BORDER_TITLE = "Fetch"

    @dataclass
    class Fetched(Message):
        url: str
        prompt: str
        mode: Mode | None

    def __init__(self) -> None:
        super().__init__(id="fetch")
        self.url = RecallingField("Fetch ", "a URL", id="url", boxed_label="URL")
        self.prompt = RecallingField("Prompt", "what to find", id="prompt")
        self.mode: Mode | None = None
        self._mode_bar = Bar(id="mode", action="cycle_mode")
        self._show_mode()

    def compose(self) -> ComposeResult:
        yield from (self.url, self.prompt, self._mode_bar)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if url := self.url.take():
            self.post_message(self.Fetched(url, self.prompt.take(), self.mode))
        else:
            self.url.focus()

    def do_cycle_mode(self) -> None:
        modes = (None, *MODES)
        self.mode = modes[(modes.index(self.mode) + 1) % len(modes)]
        self._show_mode()

    def _show_mode(self) -> None:
        self._mode_bar.show([span(" Mode    ", "muted"), span(self.mode or "auto")])
