"""One call to a model: within a deadline, counted, traced, and either complete or a named failure."""

import asyncio
import json
import time
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from webtui.background.threads import in_thread
from webtui.config.schema import ModelConfig
from webtui.core.errors import ModelFailed
from webtui.core.journal import Journal, milliseconds_since
from webtui.models.request import Block, Reply, Request

if TYPE_CHECKING:
    from webtui.models.sdk import Connection

_BAD_ENDINGS = {
    None: ("its reply ended early", "Try again."),
    "refusal": ("it refused to answer", "Ask in other words."),
    "model_context_window_exceeded": (
        "the text did not fit its context",
        "Lower model.reader_chars, or ask for less.",
    ),
}


class Models:
    def __init__(self) -> None:
        self._connections: dict[ModelConfig, Connection] = {}
        self._connecting = asyncio.Lock()

    async def reply(
        self,
        config: ModelConfig,
        journal: Journal,
        about: str,
        request: Request,
        on_text: Callable[[str], object] = lambda piece: None,
    ) -> Reply:
        connection = await self._connection(config)
        started = time.monotonic()
        facts = {"role": request.role, "model": request.model, **_newly_given(request)}
        try:
            async with asyncio.timeout(config.timeout_seconds):
                reply = await connection.send(request, on_text)
        except BaseException as error:
            journal.trace("model", about, **facts, stop_reason="failed", ms=milliseconds_since(started))
            if isinstance(error, TimeoutError):
                message = f"{request.model} did not finish within {config.timeout_seconds:g} s."
                raise ModelFailed(message, "Try again, or raise model.timeout_seconds.") from None
            raise
        usage = reply.usage
        journal.used(request.model, usage)
        journal.trace(
            "model",
            about,
            **facts,
            stop_reason=reply.stop_reason,
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cost_usd="unknown" if usage.cost_usd is None else round(usage.cost_usd, 8),
            ms=milliseconds_since(started),
        )
        _check_ending(journal, request, reply)
        return reply

    async def close(self) -> None:
        while self._connections:
            await self._connections.popitem()[1].close()

    async def _connection(self, config: ModelConfig) -> "Connection":
        async with self._connecting:
            if config not in self._connections:
                self._connections[config] = await in_thread(
                    lambda: import_module("webtui.models.sdk").Connection(config)
                )
        return self._connections[config]


def _check_ending(journal: Journal, request: Request, reply: Reply) -> None:
    if reply.stop_reason in _BAD_ENDINGS:
        cause, hint = _BAD_ENDINGS[reply.stop_reason]
        raise ModelFailed(f"{request.model} failed: {cause}.", hint)
    if request.role == "search" or (reply.tool_calls and request.tools):
        return
    if not reply.text.strip():
        raise ModelFailed(
            f"{request.model} stopped ({reply.stop_reason}) without writing any text.", "Try again."
        )
    if reply.stop_reason not in ("end_turn", "stop_sequence"):
        journal.note(f"{request.model} stopped early ({reply.stop_reason}), so its answer may be cut short")


def _newly_given(request: Request) -> dict[str, str]:
    """The exact text that this call adds. Earlier calls of a tool loop traced the rest."""
    last = request.messages[-1]
    if not isinstance(last["content"], str):
        return {"given": _as_text(last) if last["role"] == "user" else ""}
    return {"system": request.system, "given": "\n\n".join(_as_text(message) for message in request.messages)}


def _as_text(message: Block) -> str:
    content = message["content"]
    if isinstance(content, str):
        return content
    return "\n\n".join(block.get("text") or block.get("content") or json.dumps(block) for block in content)
