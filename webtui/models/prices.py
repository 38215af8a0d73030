"""What a call costs: by the config's prices, or else Anthropic's list prices of December 2026."""

import re

from webtui.config.schema import Config, PriceConfig
from webtui.core.answer import Usage


def _listed(tokens_in: float, tokens_out: float, cache_read_share: float = 0.1) -> PriceConfig:
    return PriceConfig(tokens_in, tokens_out, tokens_in * cache_read_share, tokens_in * 1.25)


_LIST_PRICES = {
    "claude-haiku-5-5": _listed(0.10, 0.50),
    "claude-haiku-4-5": _listed(1, 5),
    "claude-sonnet-5-5": _listed(2, 10, 0.05),
    "claude-sonnet-5-6": _listed(2, 10),
    "claude-opus-5-6": _listed(4, 20),
    "claude-fable-5-2": _listed(8, 40, 0.025),
}
_PER_SEARCH = 0.01


def cost(config: Config, model: str, usage: Usage, served_by: str = "") -> float | None:
    """In dollars, or None when the model has no price."""
    if price := config.prices.get(model):
        return _cost(price, usage)
    # A server such as llama.cpp answers to any model's name, and gives its own in the reply.
    if config.model.base_url and served_by and "claude" not in served_by:
        return None
    name = re.sub(r"[-@]\d{8}$", "", model)
    if name not in _LIST_PRICES:
        return None
    is_long_prompt = name == "claude-haiku-5-5" and usage.input_tokens > 100_000
    return _cost(_LIST_PRICES[name], usage, 5 if is_long_prompt else 1)


def _cost(price: PriceConfig, usage: Usage, factor: int = 1) -> float:
    read, written = usage.cache_read_tokens, usage.cache_write_tokens
    per_million = (
        (usage.input_tokens - read - written) * price.input
        + read * (price.input if price.cache_read is None else price.cache_read)
        + written * (price.input if price.cache_write is None else price.cache_write)
        + usage.output_tokens * price.output
    )
    return factor * per_million / 1e6 + usage.searches * _PER_SEARCH
