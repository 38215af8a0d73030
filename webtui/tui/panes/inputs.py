"""The Search and Fetch panes."""

from textual.app import ComposeResult

from webtui.core.page import MODES, Mode
from webtui.core.url import shown_url
from webtui.engine.requests import Ask, Fetch
from webtui.tui.widgets.bar import Bar
from webtui.tui.widgets.field import RecallingField
from webtui.tui.widgets.painted import Painted, span


class SearchPane(Painted):
    BORDER_TITLE = "Search"

    def __init__(self) -> None:
        super().__init__(id="search")
        self.question = RecallingField("Search", "ask a question", id="question", boxed_label="Ask")
        self.sites = RecallingField("Sites ", "any", id="sites")

    def compose(self) -> ComposeResult:
        yield from (self.question, self.sites)

    def do_submit(self) -> None:
        sites = self.sites.take().replace(",", " ").split()
        if question := self.question.take():
            allowed = [site for site in sites if not site.startswith("-")]
            blocked = [site[1:] for site in sites if site.startswith("-")]
            self.shell.perform("ask", Ask(question, tuple(allowed), tuple(blocked)))
        else:
            self.question.focus()


class FetchPane(Painted):
    BORDER_TITLE = "Fetch"

    def __init__(self) -> None:
        super().__init__(id="fetch")
        self.url = RecallingField("Fetch ", "a URL", id="url", boxed_label="URL")
        self.prompt = RecallingField("Prompt", "what to find", id="prompt")
        self.mode: Mode | None = None
        self._mode_bar = Bar(id="mode", action="cycle_mode")
        self._show_mode()

    def compose(self) -> ComposeResult:
        yield from (self.url, self.prompt, self._mode_bar)

    def do_submit(self) -> None:
        if url := self.url.take(shown_url):
            self.shell.perform("fetch", Fetch(url, self.prompt.take(), mode=self.mode))
        else:
            self.url.focus()

    def do_cycle_mode(self) -> None:
        modes = (None, *MODES)
        self.mode = modes[(modes.index(self.mode) + 1) % len(modes)]
        self._show_mode()

    def _show_mode(self) -> None:
        self._mode_bar.show([span(" Mode    ", "muted"), span(self.mode or "auto")])
