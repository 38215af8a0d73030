"""Passing on a reply's text as it comes."""

import asyncio
from collections.abc import Callable

from webtui.models.reasoning import without_reasoning

OnText = Callable[[str], object]
"""It gets the whole text so far."""
_SECONDS_BETWEEN_UPDATES = 0.1


class LiveText:
    """One attempt's text. If the attempt fails, what was shown of it is taken back."""

    def __init__(self, on_text: OnText | None) -> None:
        self._on_text = on_text
        self._pieces: list[str] = []
        self._update: asyncio.TimerHandle | None = None

    def __enter__(self) -> "LiveText":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._update:
            self._update.cancel()
        if self._on_text and self._pieces and isinstance(error, Exception):
            self._on_text("")

    def add(self, piece: str) -> None:
        self._pieces.append(piece)
        if self._on_text and not self._update:
            self._update = asyncio.get_running_loop().call_later(
                _SECONDS_BETWEEN_UPDATES, self._show, self._on_text
            )

    def _show(self, on_text: OnText) -> None:
        self._update = None
        on_text(without_reasoning("".join(self._pieces)))
