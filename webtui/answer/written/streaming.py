"""Showing a model's answer as it comes."""

import asyncio

from webtui.answer.checks.checker import Checker
from webtui.core.events import AnswerText
from webtui.core.journal import Journal

_SECONDS_BETWEEN_UPDATES = 0.1


class AnswerStream:
    """Call it with each piece of one reply. Nothing is shown before it is checked."""

    def __init__(self, journal: Journal, checker: Checker) -> None:
        self._journal, self._checker = journal, checker
        self._text = ""
        self._update: asyncio.TimerHandle | None = None

    def __enter__(self) -> "AnswerStream":
        return self

    def __exit__(self, *ending: object) -> None:
        if self._update:
            self._update.cancel()

    def __call__(self, piece: str) -> None:
        self._text += piece
        if self._update is None:
            self._update = asyncio.get_running_loop().call_later(_SECONDS_BETWEEN_UPDATES, self._show)

    def _show(self) -> None:
        self._update = None
        if text := self._checker.partial_text(self._text):
            self._journal.emit(AnswerText(text))
