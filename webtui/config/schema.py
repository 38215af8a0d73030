"""Every config key with its default. The names are promised surface; `template.toml` explains them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from webtui.core.choices import Depth
from webtui.policy.rules import Capability, Effect

BackendName = Literal["tavily", "searxng", "brave", "anthropic", "wikipedia", "ddgs", "library"]
Provider = Literal["auto", "local", "anthropic", "vertex", "foundry", "openai"]
# Agent files written for coding tools also name read, write and shell.
Tool = Literal["web", "web_fetch", "web_search", "read", "write", "shell"]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]
Name = Annotated[str, Meta(min_length=1)]
Dollars = Annotated[float, Meta(ge=0, le=1e6)]
Patterns = Annotated[list[str], Meta(min_length=1)] | str


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    """An unknown key is an error, so that a typo never switches a rule off."""


class FetchConfig(Table, frozen=True):
    timeout_seconds: Seconds = 30
    max_bytes: Annotated[int, Meta(gt=0)] = 10_000_000
    max_pdf_bytes: Annotated[int, Meta(gt=0)] = 50_000_000
    local_hosts: list[str] | str = []
    public_ranges: list[str] | str = []
    contact: str | None = None
    share_github_token: bool = False
    render: Literal["auto", "never", "always"] = "auto"
    browser: Name | None = None
    browser_sandbox: bool = True


class CacheConfig(Table, frozen=True):
    ttl_seconds: Annotated[float, Meta(ge=0)] = 900
    max_megabytes: Annotated[float, Meta(ge=0, le=1e9)] = 200


class SearchConfig(Table, frozen=True):
    backends: Annotated[list[BackendName], Meta(min_length=1)] | BackendName | None = None
    searxng_url: str | None = None
    tavily_url: Name = "https://api.tavily.com"
    brave_url: Name = "https://api.search.brave.com"
    wikipedia_url: Name = "https://en.wikipedia.org"
    anthropic_url: str | None = None


class RankerConfig(Table, frozen=True):
    enabled: bool = True
    download: bool = True


class PriceConfig(Table, frozen=True):
    """US dollars for a million tokens."""

    input: Dollars
    output: Dollars
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None


class ModelConfig(Table, frozen=True):
    provider: Provider = "auto"
    main: Name = "claude-sonnet-5-6"
    reader: Name = "claude-haiku-5-5"
    base_url: str | None = None
    api_key_env: str | None = None
    timeout_seconds: Seconds = 120
    reader_chars: Annotated[int, Meta(ge=1000)] = 100_000
    context_tokens: Annotated[int, Meta(ge=1024)] | None = None
    max_output_tokens: Annotated[int, Meta(ge=16)] | None = None


class AnswerConfig(Table, frozen=True):
    max_quote_chars: Annotated[int, Meta(ge=20)] = 125
    depth: Depth = "normal"
    max_cost: Annotated[float, Meta(gt=0, le=1e6)] | None = None


class AppConfig(Table, frozen=True):
    trace_column: bool = False


class HistoryConfig(Table, frozen=True):
    enabled: bool = True
    max_megabytes: Annotated[float, Meta(gt=0, le=1e9)] | None = None


class LibraryConfig(Table, frozen=True):
    delay_seconds: Annotated[float, Meta(ge=0, le=3600)] = 0.25


class RuleConfig(Table, frozen=True):
    capability: Capability
    effect: Effect
    match: Patterns | None = None
    exclude: list[str] | str | None = None


class AgentConfig(Table, frozen=True):
    instructions: str = ""
    default: Effect = "allow"
    tools: list[Tool] | Tool | None = None
    excluded_tools: list[Tool] | Tool = field(default=[], name="excludedTools")
    rules: list[RuleConfig] = []


class Config(Table, frozen=True):
    default_agent: str = "default"
    theme: str = "webtui-dark"
    fetch: FetchConfig = FetchConfig()
    cache: CacheConfig = CacheConfig()
    search: SearchConfig = SearchConfig()
    ranker: RankerConfig = RankerConfig()
    model: ModelConfig = ModelConfig()
    prices: dict[str, PriceConfig] = {}
    answer: AnswerConfig = AnswerConfig()
    history: HistoryConfig = HistoryConfig()
    library: LibraryConfig = LibraryConfig()
    app: AppConfig = AppConfig()
    keys: dict[str, list[str] | str] = {}
    rules: list[RuleConfig] = []
    agents: dict[str, AgentConfig] = {}


class AdminPolicy(Table, frozen=True):
    web_tools: bool = True
    rules: list[RuleConfig] = []


def listed(value: list[str] | list[Tool] | list[BackendName] | str | None) -> list[str]:
    """People write one string where a list is expected, and mean a list of one."""
    return [value] if isinstance(value, str) else list(value or ())
