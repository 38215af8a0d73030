"""The model's life in one process: downloaded if allowed, loaded once, and kept."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from webtui.config.settings import CurrentSettings
from webtui.core.journal import Journal
from webtui.ranker.child import DAMAGED
from webtui.ranker.files import DOWNLOAD_SIZE, ModelFolder
from webtui.ranker.process import ModelProcess, ModelStopped
from webtui.web.transport.pool import Transport

Scorer = Callable[[str, Sequence[str]], Awaitable[list[float] | None]]
"""How well each passage answers a question, from about -11 to 11. None, with a note, if the model broke."""


class RankerModel:
    def __init__(self, settings: CurrentSettings, transport: Transport) -> None:
        self._settings, self._transport = settings, transport
        self._loading: asyncio.Task[ModelProcess | str] | None = None
        self._stamp: object = None

    def warm_up(self) -> None:
        """Start loading the model, if it is enabled and there. It returns at once."""
        folder = ModelFolder(self._settings().folders.models)
        if self._settings().config.ranker.enabled and not self._loading and folder.stamp():
            self._loading = asyncio.create_task(_load(folder))

    async def scorer(self, journal: Journal) -> Scorer | None:
        """None means ranking by words, and a note has said why unless that was the person's choice."""
        if not self._settings().config.ranker.enabled:
            return None
        self.warm_up()
        missing = f"run `webtui setup` to download the model that ranks by meaning ({DOWNLOAD_SIZE})"
        loaded = await asyncio.shield(self._loading) if self._loading else missing
        if isinstance(loaded, str):
            journal.note(f"ranked by words: {loaded}")
            return None
        return partial(_score, loaded, journal)

    async def close(self) -> None:
        """Stop whatever is loading or loaded."""
        loading, self._loading = self._loading, None
        if loading:
            loading.cancel()
            (loaded,) = await asyncio.gather(loading, return_exceptions=True)
            if isinstance(loaded, ModelProcess):
                await loaded.close()


async def _load(folder: ModelFolder) -> ModelProcess | str:
    try:
        return await ModelProcess.start("score", folder)
    except ModelStopped as stop:
        if str(stop) == DAMAGED:
            return "the ranking model is damaged; `webtui setup` downloads it again"
        return f"the ranking model will not load ({stop})"


async def _score(
    model: ModelProcess, journal: Journal, question: str, passages: Sequence[str]
) -> list[float] | None:
    try:
        return await model.score(question, passages)
    except ModelStopped as stop:
        journal.note(f"ranked by words: the ranking model stopped ({stop})")
        return None
