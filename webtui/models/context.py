"""How much fits in a model's context, judged without its tokenizer."""

import json
import re
from bisect import bisect_right

from webtui.config.schema import ModelConfig
from webtui.models.messages import ModelMessage, ModelRequest

_UNLIMITED_TOKENS = 10**9
_TOKENS_AROUND_A_MESSAGE = 10
_TOKENS_TO_EXPLAIN_TOOLS = 150
_RUN = re.compile(r"(\W)\1+")


def tokens_in(text: str) -> int:
    """On the high side: three bytes a token, and one for each digit. English takes four or five bytes."""
    digits = sum(map(text.count, "0123456789"))
    return (len(text.encode(errors="replace")) + 2 * digits + 2) // 3


def prompt_tokens(request: ModelRequest) -> int:
    overhead = _TOKENS_AROUND_A_MESSAGE * (len(request.messages) + 1)
    return tokens_in(_prompt_text(request)) + overhead + (_TOKENS_TO_EXPLAIN_TOOLS if request.tools else 0)


def prompt_room(config: ModelConfig, assumed_context: int | None = None) -> int:
    """The tokens that a prompt may have, so that the reply fits too."""
    if not (context := config.context_tokens or assumed_context):
        return _UNLIMITED_TOKENS
    return context - min(config.max_output_tokens or min(context // 4, 16_000), context // 2)


def chars_within(text: str, tokens: int) -> int:
    """How many of the text's first characters come to at most that many tokens."""
    lengths = range(1, min(len(text), 3 * tokens) + 1)
    return bisect_right(lengths, tokens, key=lambda length: tokens_in(text[:length]))


def likely_tokens(request: ModelRequest) -> int:
    """What a server usually counts for this prompt. Padding and rules take almost none."""
    return len(_RUN.sub(r"\1", _prompt_text(request))) // 4


def was_cut(request: ModelRequest, counted: int) -> bool:
    """Whether a server that counted this many tokens dropped part of the prompt, as Ollama does silently."""
    before = max(
        (each.prompt_tokens for each in request.messages if isinstance(each, ModelMessage)), default=0
    )
    likely = likely_tokens(request)
    return counted < before or (likely > 1000 and counted < 0.6 * likely)


def _prompt_text(request: ModelRequest) -> str:
    parts = [request.system, *(f"{tool.description}{json.dumps(tool.parameters)}" for tool in request.tools)]
    for message in request.messages:
        calls = message.calls if isinstance(message, ModelMessage) else ()
        parts += [message.text, *(f"{call.id}{call.name}{call.arguments}" for call in calls)]
    return "".join(parts)
