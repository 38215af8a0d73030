"""The models that a process talks to. Every command loads this, so all else waits for the first call."""

import asyncio
from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from webtui.background.threads import in_thread
from webtui.config.schema import Config, ModelConfig
from webtui.core.journal import Journal
from webtui.models.providers import ADAPTERS, provider_in_use

if TYPE_CHECKING:
    from webtui.models.budget import Budget
    from webtui.models.call import Server
    from webtui.models.messages import ModelRequest, Reply
    from webtui.models.streaming import OnText


class Models:
    def __init__(self) -> None:
        self._servers: dict[ModelConfig, Server] = {}
        self._connecting = asyncio.Lock()
        self._budgets: WeakKeyDictionary[Journal, Budget] = WeakKeyDictionary()

    def limit_cost(self, config: Config, journal: Journal, dollars: float, models: Iterable[str]) -> None:
        """Bind every call of that journal's job, hosted searches included. `models` must have prices."""
        from webtui.models.budget import Budget

        self._budgets[journal] = Budget(config, dollars, models)

    async def reply(
        self,
        config: Config,
        journal: Journal,
        about: str,
        request: "ModelRequest",
        on_text: "OnText | None" = None,
    ) -> "Reply":
        """`on_text` gets the whole text so far, a few times a second. After a retry it starts again."""
        from webtui.models.call import Call

        call = Call(await self.connect(config.model), config, journal, about, on_text)
        return await call.make(request, self._budgets.get(journal))

    async def connect(self, config: ModelConfig) -> "Server":
        """The first time, this loads the SDK."""
        from webtui.models.call import Server

        async with self._connecting:
            if config not in self._servers:
                module = ADAPTERS[provider_in_use(config)]
                adapter = await in_thread(lambda: import_module(module).connect(config))
                self._servers[config] = Server(adapter, config.timeout_seconds)
        return self._servers[config]

    async def close(self) -> None:
        while self._servers:
            await self._servers.popitem()[1].adapter.close()
