"""The Anthropic SDK behind our own types and errors."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

import anthropic
from anthropic.lib.streaming import AsyncMessageStream
from anthropic.types import Message

from webtui.config.schema import ModelConfig
from webtui.core.answer import Usage
from webtui.core.errors import ModelFailed
from webtui.core.secrets import secret, without_credentials, without_secrets
from webtui.core.text import shorten
from webtui.core.url import parse_url
from webtui.models.prices import cost
from webtui.models.providers import anthropic_credentials, provider_in_use
from webtui.models.request import Reply, Request

# Thinking cannot be switched off and spends these too, so a small limit can end with no text.
MAX_TOKENS = 16_000
_SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.5, 5
_PROTOCOL_HEADERS = (
    "host",
    "accept",
    "accept-encoding",
    "content-type",
    "content-length",
    "user-agent",
    "anthropic-version",
)
_STATUS_MEANINGS = {
    **dict.fromkeys((301, 302, 307, 308), ("the server has moved", "Correct model.base_url.")),
    400: ("the request was refused", "If it is too long for the model, lower model.reader_chars."),
    401: ("the key was not accepted", "Check the API key. `webtui doctor` shows which one is in use."),
    402: ("the account has no credit", "Check the account's billing."),
    403: ("the key may not use it", "Check the key's permissions."),
    404: ("the model is unknown there", "Check model.main, model.reader and model.base_url."),
    429: ("the rate limit was reached", "Try again later."),
    529: ("the service is overloaded", "Try again in a minute."),
}

# The SDK's warnings would land on the app's screen.
logging.getLogger("anthropic").addHandler(logging.NullHandler())

Client = anthropic.AsyncAnthropic | anthropic.AsyncAnthropicVertex | anthropic.AsyncAnthropicFoundry


class Connection:
    def __init__(self, config: ModelConfig) -> None:
        """This blocks for half a second."""
        self._config = config
        key = _key(config)
        try:
            self._client = _client(config, key)
        except Exception as error:  # it also reads the proxy and certificate variables
            message = f"The {provider_in_use(config)} provider is not set up: {self._safe(error)}"
            hint = "Check its variables, and HTTPS_PROXY, NO_PROXY and SSL_CERT_FILE. `webtui doctor` helps."
            raise ModelFailed(message, hint) from error
        self._messages = self._client.messages  # this loads more of the SDK

    async def send(self, request: Request, on_text: Callable[[str], object]) -> Reply:
        try:
            stream = await self._open(request)
            async with stream:
                async for piece in stream.text_stream:
                    on_text(piece)
                message = await stream.get_final_message()
            return self._reply(request, message)
        except Exception as error:
            # A faulty stream surfaces as anything from AssertionError to IndexError.
            raise self._explain(request, error) from error

    async def close(self) -> None:
        await self._client.close()

    async def _open(self, request: Request) -> AsyncMessageStream:
        """Start a reply, with one retry. The SDK's own retries obey any Retry-After, however long."""
        fields: dict[str, Any] = {
            "model": request.model,
            "max_tokens": MAX_TOKENS,
            "messages": request.messages,
        }
        fields |= {
            name: value for name, value in (("system", request.system), ("tools", request.tools)) if value
        }
        try:
            return await self._messages.stream(**fields).__aenter__()
        except (anthropic.APIStatusError, anthropic.APIConnectionError) as error:
            if (pause := _pause_before_retry(error)) is None:
                raise
        await asyncio.sleep(pause)
        return await self._messages.stream(**fields).__aenter__()

    def _reply(self, request: Request, message: Message) -> Reply:
        used = message.usage
        tokens_in = sum(
            filter(None, (used.input_tokens, used.cache_creation_input_tokens, used.cache_read_input_tokens))
        )
        counts = (
            tokens_in,
            used.output_tokens or 0,
            used.server_tool_use.web_search_requests if used.server_tool_use else 0,
        )
        # A server such as llama.cpp answers to any model's name, and gives its own in the reply.
        is_other_model = self._config.base_url and "claude" not in (message.model or "claude")
        price = None if is_other_model else cost(request.model, *counts)
        blocks = [block.to_dict(mode="json", exclude_none=True, warnings=False) for block in message.content]
        # The API sends empty text blocks, and refuses to take them back.
        blocks = [block for block in blocks if block.get("text") != ""]
        return Reply(blocks, message.stop_reason, Usage(*counts, price))

    def _explain(self, request: Request, error: Exception) -> ModelFailed:
        server = without_credentials(str(self._client.base_url)).rstrip("/")
        hint = "Try again."
        if isinstance(error, anthropic.APIStatusError):
            status = 529 if error.type == "overloaded_error" else error.status_code
            usual = "its stream broke off with an error" if status == 200 else "the request failed"
            cause, hint = _STATUS_MEANINGS.get(status, (usual, hint))
            wait = error.response.headers.get("retry-after", "")
            cause += f" ({server} said {status}: {self._safe(error.api_message or error)})"
            cause += f"; it asks to wait {wait} s" if wait.isdecimal() else ""
        elif isinstance(error, anthropic.APIConnectionError):
            cause, hint = (
                f"the connection to {server} failed or broke",
                "Check your network and model.base_url.",
            )
        elif isinstance(error, anthropic.AnthropicError | ImportError) or "google" in type(error).__module__:
            cause, hint = self._safe(error), "`webtui doctor` says what the provider needs."
        else:
            cause = (
                f"{server} sent an empty or malformed stream ({self._safe(error) or type(error).__name__})"
            )
        return ModelFailed(f"{request.model} failed: {cause.rstrip('.')}.", hint)

    def _safe(self, error: object) -> str:
        return shorten(without_credentials(without_secrets(str(error), self._config.api_key_env)), 300)


def _key(config: ModelConfig) -> str | None:
    """The key to use, or None for the SDK to find the provider's credentials."""
    variable = config.api_key_env or ("ANTHROPIC_API_KEY" if provider_in_use(config) == "anthropic" else None)
    key = secret(variable)
    if config.api_key_env and not key:
        raise ModelFailed(f"{variable} is not set.", "Set it, or remove model.api_key_env.")
    if not (key.isascii() and key.isprintable()):
        raise ModelFailed(f"{variable} holds characters that no key has.", "Copy the key again.")
    if provider_in_use(config) == "anthropic" and not anthropic_credentials(config):
        hint = 'Set ANTHROPIC_API_KEY, or model.provider = "local".'
        raise ModelFailed("There are no Anthropic credentials.", hint)
    # Given no key, the SDK would send the user's own to the configured server.
    return key or ("none" if config.base_url else None)


def _client(config: ModelConfig, key: str | None) -> Client:
    provider = provider_in_use(config)
    options: dict[str, Any] = {"max_retries": 0}
    hooks = []
    if config.base_url and key:
        options["base_url"] = parse_url(config.base_url).address.rstrip("/")
        hooks = [_only_key(key)]
        if provider == "server":  # the SDK adds /v1/messages, which people often paste too
            options["base_url"] = options["base_url"].removesuffix("/messages").removesuffix("/v1")
    options["http_client"] = anthropic.DefaultAsyncHttpxClient(
        follow_redirects=False, event_hooks={"request": hooks}
    )
    if provider == "vertex":
        return anthropic.AsyncAnthropicVertex(access_token=key, **options)
    if provider == "foundry":
        return anthropic.AsyncAnthropicFoundry(api_key=key, **options)
    return anthropic.AsyncAnthropic(api_key=key, open_telemetry=False, **options)


def _only_key(key: str) -> Callable[[Any], Any]:
    """The SDK adds ANTHROPIC_CUSTOM_HEADERS to every request, and those often hold the user's secrets."""

    async def restrict(request: Any) -> None:
        for name, value in list(request.headers.items()):
            if name not in _PROTOCOL_HEADERS and value != key:
                del request.headers[name]
        request.headers["Authorization"] = f"Bearer {key}"

    return restrict


def _pause_before_retry(error: anthropic.APIError) -> float | None:
    if not isinstance(error, anthropic.APIStatusError):
        return _SHORTEST_PAUSE_SECONDS
    if error.status_code not in (408, 409, 429) and error.status_code < 500:
        return None
    asked = error.response.headers.get("retry-after", "0")
    pause = float(asked) if asked.isdecimal() else _LONGEST_PAUSE_SECONDS + 1
    return max(pause, _SHORTEST_PAUSE_SECONDS) if pause <= _LONGEST_PAUSE_SECONDS else None
