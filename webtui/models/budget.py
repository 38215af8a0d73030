"""Keeping a job's calls within a sum of money. Only the call that writes the answer may pass it."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from msgspec.structs import replace

from webtui.config.schema import Config
from webtui.core.answer import Usage
from webtui.core.errors import UsageError
from webtui.models.context import prompt_tokens
from webtui.models.failures import CallFailed
from webtui.models.messages import ModelRequest
from webtui.models.prices import cost

# A research call gets the largest of these output limits that can be paid for. The first is as good as none.
_AMPLE_OUTPUT = 32_000
_OUTPUT_LIMITS = (_AMPLE_OUTPUT, 8000, 4000, 2000, 1000, 500)
_TOKENS_FROM_A_SEARCH = 12_000


class Budget:
    def __init__(self, config: Config, dollars: float, models: Iterable[str]) -> None:
        for model in models:
            if cost(config, model, Usage()) is None:
                raise UsageError(
                    f"A cost limit needs the price of {model}, and none is known.",
                    f'Add [prices."{model}"] to the config, with input and output in $ a million tokens.',
                )
        self._config, self._dollars = config, dollars
        self._spent = 0.0
        self._set_aside: list[float] = []
        """The most that each call under way should cost."""
        self._largest: Usage | None = None
        """Of the calls billed so far. A server may count far more tokens than we estimate."""
        self._call_ended = asyncio.Event()

    @asynccontextmanager
    async def paying_for(self, request: ModelRequest) -> AsyncIterator[ModelRequest]:
        """Set a call's cost aside while it runs. The request comes back with an output limit to match."""
        if request.is_last:
            if self._spent > self._dollars:
                raise self.exhausted()
            yield request
            return
        while not (offer := self._offer(request)):
            if not self._set_aside:
                raise self.exhausted()
            self._call_ended.clear()
            await self._call_ended.wait()
        limit, price = offer
        self._set_aside.append(price)
        try:
            yield replace(request, max_output_tokens=limit)
        finally:
            self._set_aside.remove(price)
            self._call_ended.set()

    def charge(self, request: ModelRequest, usage: Usage) -> None:
        self._spent += self._cost(request, usage)
        if not request.search:
            self._largest = max(usage, self._largest or usage, key=lambda each: self._cost(request, each))

    def exhausted(self) -> CallFailed:
        message = f"The cost limit of ${self._dollars:g} leaves no room for another call."
        return CallFailed("budget", message, "Raise the limit.")

    def _cost(self, request: ModelRequest, usage: Usage) -> float:
        return cost(self._config, request.model, usage) or 0

    def _offer(self, request: ModelRequest) -> tuple[int | None, float] | None:
        """An output limit that can be paid for now, and the call's price with it."""
        if self._set_aside and not self._largest:  # the first call runs alone
            return None
        left = self._dollars - self._spent - sum(self._set_aside)
        searches = request.search.max_uses if request.search else 0
        tokens = prompt_tokens(request) + searches * _TOKENS_FROM_A_SEARCH
        most = request.max_output_tokens or self._config.model.context_tokens or _AMPLE_OUTPUT
        for limit in (min(each, most) for each in _OUTPUT_LIMITS):
            worst = Usage(tokens, limit, searches, cache_write_tokens=tokens)
            price = max(self._cost(request, worst), self._cost(request, self._largest or worst))
            if price <= left:
                return (limit if limit < min(most, _AMPLE_OUTPUT) else request.max_output_tokens), price
        return None
