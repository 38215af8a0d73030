"""The ranking model's first download, beside a question on a terminal."""

import asyncio

from webtui.cli import output
from webtui.cli.terminal import Terminal
from webtui.core.events import Done, Event, Note
from webtui.engine.engine import Engine


class RankerDownload:
    """The answer comes first. Nothing that happens to the download changes the exit code."""

    def __init__(self, engine: Engine, terminal: Terminal) -> None:
        self._terminal = terminal
        self._has_the_screen = self._is_done = False
        self._job = engine.download_ranker(self._show)

    async def finish(self) -> None:
        if not self._job:
            return
        self._has_the_screen = True
        self._terminal.forget_answer()
        if not self._is_done:
            output.say("\nFinishing the download, for better answers from now on. Ctrl+C stops it.")
        try:
            failure = (await self._job.outcome()).failure
        except asyncio.CancelledError:
            ending = "the download was stopped; the next question or `webtui setup` goes on from there"
        else:
            ending = (
                f"the download failed. {failure.message} {failure.hint}"
                if failure
                else "the ranking model is ready"
            )
        self._terminal.show(Note(ending))

    def _show(self, event: Event) -> None:
        self._is_done = isinstance(event, Done)
        if self._has_the_screen or isinstance(event, Note):
            self._terminal.show(event)
