"""The app: `BaseApp` with the main screen in it."""

from rich.cells import cell_len
from textual import events

from webtui.config.settings import Settings
from webtui.tui.base_app import BaseApp
from webtui.tui.screen import MainScreen


class WebtuiApp(BaseApp):
    TITLE = "webtui"
    main: MainScreen

    def __init__(self, settings: Settings, start: str | None = None, offline: bool = False) -> None:
        super().__init__(settings)
        self._start, self._starts_offline = start, offline

    def get_default_screen(self) -> MainScreen:
        self.main = MainScreen(self, self._start, self._starts_offline)
        return self.main

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown) and not event.is_forwarded:
            self.main.panes.status.cover("")
        await super().on_event(event)

    def tell(self, message: str) -> None:
        """On the status line, if it fits there."""
        if cell_len(message) < self.size.width:
            self.main.panes.status.cover(message)
        else:
            super().tell(message)

    async def on_unmount(self) -> None:
        await self.main.session.close()
