"""A call to a model and its reply, in no provider's terms."""

from collections.abc import Callable
from typing import Any, Literal, Protocol

from msgspec import Struct

from webtui.core.answer import Hit, Usage


class Tool(Struct, frozen=True):
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON schema."""


class ToolCall(Struct, frozen=True):
    id: str
    name: str
    arguments: object
    """Whatever the model wrote, parsed if it was JSON."""


class ToolResult(Struct, frozen=True):
    call_id: str
    text: str
    is_error: bool = False


class UserMessage(Struct, frozen=True):
    text: str


class ModelMessage(Struct, frozen=True):
    text: str
    calls: tuple[ToolCall, ...] = ()
    native: Any = None
    """The turn as its provider wants it back, signatures and all. Only the adapter looks inside."""
    prompt_tokens: int = 0
    """How long the prompt was that it answered, by the server's count."""


class ToolResults(Struct, frozen=True):
    results: tuple[ToolResult, ...]

    @property
    def text(self) -> str:
        return "\n\n".join(result.text for result in self.results)


Message = UserMessage | ModelMessage | ToolResults


class HostedSearch(Struct, frozen=True):
    """Lets the model search with its provider's own tool. Give at most one list of hosts."""

    max_uses: int
    allowed_hosts: tuple[str, ...] = ()
    blocked_hosts: tuple[str, ...] = ()


class ModelRequest(Struct, frozen=True):
    role: Literal["main", "reader", "search"]
    model: str
    system: str
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    search: HostedSearch | None = None
    max_output_tokens: int | None = None
    """None leaves it to the config."""
    is_last: bool = False
    """It writes the answer, so it may pass the budget."""


class Searched(Struct, frozen=True):
    """One use of the hosted search: its results, or why it failed."""

    hits: tuple[Hit, ...] = ()
    error: str = ""


class CitedText(Struct, frozen=True):
    text: str
    citations: tuple[Hit, ...] = ()
    """Each snippet holds the words that were cited."""


Ending = Literal["done", "output_limit", "paused", "declined", "context_full", "other"]


class Reply(Struct, frozen=True):
    message: ModelMessage
    ending: Ending
    stop_reason: str
    """The provider's own word for the ending."""
    usage: Usage | None
    """Without a cost. None if the server sent no counts."""
    served_by: str = ""
    """The model's name as the server gave it."""
    search_steps: tuple[Searched | CitedText, ...] = ()


class Adapter(Protocol):
    """One protocol. Its module has `connect(config: ModelConfig) -> Adapter`, which may block."""

    async def send(self, request: ModelRequest, on_piece: Callable[[str], object]) -> Reply:
        """One attempt, which passes on the text as it comes. It fails only with a `CallFailed`."""

    async def close(self) -> None: ...
