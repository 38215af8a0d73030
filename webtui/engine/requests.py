"""What a front can ask the engine to do. Input is checked inside the job, so a bad one is its failure."""

from typing import Literal

from msgspec import Struct

from webtui.core.page import Mode

DEFAULT_MAX_PAGES = 200


class Ask(Struct, frozen=True):
    question: str
    allowed_domains: tuple[str, ...] = ()
    blocked_domains: tuple[str, ...] = ()
    offline: bool = False


class Search(Struct, frozen=True):
    query: str
    allowed_domains: tuple[str, ...] = ()
    blocked_domains: tuple[str, ...] = ()
    offline: bool = False
    limit: int = 10
    summarise: bool = False


class Fetch(Struct, frozen=True):
    """The page is `outcome.sources[0]`. With a prompt there is an answer too."""

    url: str
    prompt: str = ""
    terms: str = ""
    mode: Mode | None = None
    """None is selective when there are terms or a prompt, and otherwise truncated."""
    given_by: Literal["person", "page", "other"] = "person"
    """Who chose the URL, which decides whether it may be a private address.

    `page` is a link on, or a redirect from, `referrer`. `other` is a result, an answer or an MCP client.
    """
    referrer: str = ""
    whole_page: bool = False
    follow: bool = False
    allow_http: bool = False
    refresh: bool = False
    offline: bool = False


class AddSite(Struct, frozen=True):
    url: str
    max_pages: int = DEFAULT_MAX_PAGES
    allow_http: bool = False
