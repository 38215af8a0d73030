"""The model's life in one process: downloaded if allowed, loaded once, and kept."""

from collections.abc import Awaitable, Callable, Sequence

from webtui.config.settings import CurrentSettings
from webtui.core.journal import Journal
from webtui.web.transport.pool import Transport

Scorer = Callable[[str, Sequence[str]], Awaitable[list[float] | None]]
"""How well each passage answers a question, from about -11 to 11. None, with a note, if the model broke."""


class RankerModel:
    def __init__(self, settings: CurrentSettings, transport: Transport) -> None:
        self._settings, self._transport = settings, transport

    def warm_up(self) -> None:
        """Start loading the model, if it is enabled and there. It returns at once."""

    async def scorer(self, journal: Journal) -> Scorer | None:
        """None means ranking by words, and a note has said why unless that was the person's choice."""
        return None

    async def close(self) -> None:
        """Stop whatever is loading or loaded."""
