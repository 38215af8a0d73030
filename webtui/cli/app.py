"""Handing the terminal over to the app."""

import sys

from webtui.config.settings import Settings
from webtui.core.errors import UsageError


def start_app(settings: Settings, start: str | None = None, offline: bool = False) -> None:
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("The app needs a terminal.", "In a script, use `webtui ask` or `webtui fetch`.")
    from webtui.tui import run

    run(settings, start, offline)
