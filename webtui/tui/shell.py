"""The Textual app: keys, themes, the clipboard and the browser. It knows nothing of research."""

import asyncio
import os
import signal
import subprocess
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from textual import events
from textual.app import App
from textual.screen import ModalScreen

from webtui.background.threads import in_thread
from webtui.config.mistakes import suggestion
from webtui.config.settings import Settings
from webtui.core.errors import WebtuiError
from webtui.core.text import clean, one_line
from webtui.core.url import Url
from webtui.tui.hints import next_step
from webtui.tui.keymap import Keymap
from webtui.tui.recall import Recall
from webtui.tui.themes import DEFAULT_THEME, Themes
from webtui.tui.widgets.field import Field

Value = TypeVar("Value")
_TOAST_SECONDS = 12


class Shell(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    CSS = (
        "Toast { padding: 0 1; background: $surface; max-width: 90%; } Toast:ansi { border: round $accent; }"
    )

    def __init__(self, settings: Settings) -> None:
        config = settings.config
        self.settings = settings
        self.keymap = Keymap(config.keys, settings.path)
        self.themes = Themes(settings.folders.themes)
        self.recall = Recall(settings.folders.data / "inputs.json" if config.history.enabled else None)
        self._opening: Awaitable[None] | None = None
        self.crash: Exception | None = None
        self.problems = self.keymap.problems + self.themes.problems
        if config.theme not in self.themes.themes:
            hint = suggestion(config.theme, self.themes.themes)
            self.problems.append(
                f'In the config {settings.path}: theme: there is no "{config.theme}". {hint}'
            )
        self.problems = list(map(one_line, self.problems))
        super().__init__()
        for theme in self.themes.themes.values():
            self.register_theme(theme)
        # Setting `theme` itself would style the whole screen twice before the first frame.
        self.set_reactive(App.theme, config.theme if config.theme in self.themes.themes else DEFAULT_THEME)
        self.stylesheet.set_variables(self.get_css_variables())
        self.animation_level = "none"

    def on_load(self) -> None:
        # `kill` would otherwise leave the terminal in raw mode.
        if sys.platform != "win32" and not self.is_headless:
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)

    @property
    def typing(self) -> bool:
        return isinstance(self.focused, Field) or getattr(self.screen, "ignores_letters", False)

    async def on_event(self, event: events.Event) -> None:
        # Each key takes its full effect here, before the next. Textual would pass it through the queues of
        # several widgets, where a later key can overtake it and text can land in the wrong field.
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded:
            await super().on_event(event)
            return
        if opening := self._opening:
            self._opening = None
            await opening
        self.app_focus = True
        field = self.focused if isinstance(self.focused, Field) else None
        if isinstance(event, events.Paste):
            if field:
                field.enter_text(one_line(event.text))
            return
        character = event.character if event.is_printable and "+" not in event.key else None
        action = self.keymap.action(character if character and character != " " else event.key, self.typing)
        if (action and self.perform(action)) or (event.key == "enter" and self.perform("submit")):
            return
        if field and event.is_printable and event.character:
            field.enter_text(event.character)
        elif field and (editing := self.screen.active_bindings.get(event.key)):
            await self.run_action(editing.binding.action, field)

    def perform(self, action: str, *arguments: object) -> bool:
        """Run the nearest `do_<action>`, and return whether there was one.

        Widgets post their intents this way too, such as "ask" with a request.
        """
        for performer in self._performers():
            method: Callable[..., object] | None = getattr(performer, f"do_{action}", None)
            if method:
                method(*arguments)
                return True
        return False

    def action_perform(self, action: str) -> None:
        """For clicks on the tabs in a border."""
        self.perform(action)

    def _performers(self) -> Iterator[Any]:
        yield from self.focused.ancestors_with_self[:-1] if self.focused else [self.screen]
        yield from getattr(self.screen, "performers", ())
        yield self

    def _fatal_error(self) -> None:
        # Textual would print a traceback with every local variable. `run` raises the error instead.
        self.crash = self._exception
        self._close_messages_no_wait()

    def do_quit(self) -> None:
        self.exit()

    def pick(self, dialog: ModalScreen[Value | None], then: Callable[[Value], object]) -> None:
        """Show a dialog, and go on if something was chosen."""

        def closed(value: Value | None) -> None:
            if value is not None:
                self.call_later(then, value)

        self._opening = self.push_screen(dialog, closed)

    def tell(self, message: str) -> None:
        self.notify(one_line(message), markup=False, timeout=_TOAST_SECONDS)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show a failure, with its hint, and go on."""
        try:
            yield
        except WebtuiError as error:
            text = f"{error}\n{next_step(error.failure, self.keymap)}"
            self.notify(text, markup=False, severity="error", timeout=_TOAST_SECONDS)

    def copy(self, text: str, what: str) -> None:
        self.copy_to_clipboard(clean(text))
        self.tell(f"Copied {what}.")

    def browse(self, url: Url) -> None:
        self.run_worker(self._browse(str(url)))

    async def _browse(self, url: str) -> None:
        # In a process and session of its own, a browser can neither write on our screen nor read our keys.
        # Without TERM, a text browser is not chosen.
        program = "import sys, webbrowser; sys.exit(not webbrowser.open(sys.argv[1]))"
        opener = subprocess.Popen(
            [sys.executable, "-I", "-c", program, url],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={name: value for name, value in os.environ.items() if name != "TERM"},
            start_new_session=True,
        )
        self.tell("Opening it in the browser.")
        if await in_thread(opener.wait):
            self.tell(
                f"No browser was found. Set BROWSER, or copy the URL with {self.keymap.hint('copy_url')}."
            )
