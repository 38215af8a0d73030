"""A call to a model and its reply, in the Messages API's own JSON."""

from typing import Any, Literal

from msgspec import Struct

from webtui.core.answer import Usage

Block = dict[str, Any]


class Request(Struct, frozen=True):
    """Only the fields that every model and server accepts."""

    role: Literal["main", "reader", "search"]
    model: str
    system: str
    messages: list[Block]
    tools: list[Block] = []


class Reply(Struct, frozen=True):
    blocks: list[Block]
    """Ready to send back as the assistant's turn, thinking and encrypted parts untouched."""
    stop_reason: str | None
    usage: Usage

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.blocks if block["type"] == "text")

    @property
    def tool_calls(self) -> list[Block]:
        return [block for block in self.blocks if block["type"] == "tool_use"]
