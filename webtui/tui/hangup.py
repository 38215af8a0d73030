"""Ending in good order when the terminal closes or the process is told to stop. Not for Windows."""

import asyncio
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TextIO

_WATCH_SECONDS = 0.5


def end_with_terminal(driver: Any, end: Callable[[], object]) -> None:
    """Call `end` in place of dying, which would leave raw mode on and the running turn unsaved."""
    loop = asyncio.get_running_loop()
    driver._file = _LossyOutput(driver._file)

    def watch() -> None:
        # No SIGHUP comes when the program that started us ignores it and lives on.
        if os.isatty(driver.fileno):
            loop.call_later(_WATCH_SECONDS, watch)
        else:
            end()

    for number in (signal.SIGTERM, signal.SIGHUP):
        loop.add_signal_handler(number, end)
    if os.isatty(driver.fileno):
        watch()


class _LossyOutput:
    """A failed write would end Textual's writer thread, and the app would then wait for it for ever."""

    def __init__(self, file: TextIO) -> None:
        self._descriptor = file.fileno()

    def write(self, text: str) -> None:
        rest = text.encode(errors="replace")
        with suppress(OSError):
            while rest:
                rest = rest[os.write(self._descriptor, rest) :]

    def flush(self) -> None:
        pass

    def fileno(self) -> int:
        return self._descriptor
