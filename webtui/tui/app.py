"""The shell with the main screen in it."""

from webtui.config.settings import Settings
from webtui.tui.screen import MainScreen
from webtui.tui.shell import Shell


class WebtuiApp(Shell):
    TITLE = "webtui"
    main: MainScreen

    def __init__(self, settings: Settings, start: str | None = None) -> None:
        super().__init__(settings)
        self._start = start

    def get_default_screen(self) -> MainScreen:
        self.main = MainScreen(self, self._start)
        return self.main

    async def on_unmount(self) -> None:
        await self.main.research.close()
