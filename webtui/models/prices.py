"""List prices in dollars, from Anthropic's pages of December 2026."""

import re

_PER_MILLION_TOKENS = {
    "claude-haiku-5-5": (0.10, 0.50),
    "claude-haiku-4-5": (1, 5),
    "claude-sonnet-5-5": (2, 10),
    "claude-sonnet-5-6": (2, 10),
    "claude-opus-5-6": (4, 20),
    "claude-fable-5-2": (8, 40),
}
_PER_SEARCH = 0.01


def cost(model: str, input_tokens: int, output_tokens: int, searches: int) -> float | None:
    """The price of one call, or None when the model is not in the table."""
    name = re.sub(r"[-@]\d{8}$", "", model)
    if name not in _PER_MILLION_TOKENS:
        return None
    price_in, price_out = _PER_MILLION_TOKENS[name]
    long_prompt = 5 if name == "claude-haiku-5-5" and input_tokens > 100_000 else 1
    return long_prompt * (input_tokens * price_in + output_tokens * price_out) / 1e6 + searches * _PER_SEARCH
