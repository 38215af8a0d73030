"""Anthropic's server-side search tool as a back end."""

import html
from typing import Any

from msgspec.structs import replace

from webtui.config.schema import Config
from webtui.core.answer import Hit
from webtui.core.errors import SearchFailed
from webtui.core.journal import Journal
from webtui.models.providers import provider_in_use
from webtui.models.request import Block, Request
from webtui.models.service import Models
from webtui.web.search.query import Query, ResultPage, Statement

# One search can add 10,000 tokens of results to the bill, and the caller refines its own queries.
MAX_USES = 2
MAX_PAUSES = 3
_SYSTEM = (
    "Search the web for the user's query, as given. Then sum up the results in a few sentences, citing them."
)


class ClaudeSearch:
    def __init__(self, config: Config, models: Models, journal: Journal) -> None:
        self._config, self._models, self._journal = config, models, journal

    async def search(self, query: Query, page: int) -> ResultPage:
        blocks = await self._converse(query)
        outcomes = [block["content"] for block in blocks if block["type"] == "web_search_tool_result"]
        results = [result for outcome in outcomes if isinstance(outcome, list) for result in outcome]
        if not outcomes:
            raise SearchFailed(
                "the model did not search", "Its server may have no search tool; choose another back end."
            )
        if not results and (codes := [each.get("error_code") for each in outcomes if isinstance(each, dict)]):
            raise SearchFailed(
                f"its search tool failed ({codes[0]})", "Try again later, or with a shorter query."
            )

        last_search = max(
            index for index, block in enumerate(blocks) if block["type"] == "web_search_tool_result"
        )
        summary = tuple(
            Statement(block["text"], tuple(dict.fromkeys(each["url"] for each in _citations(block))))
            for block in blocks[last_search:]
            if block["type"] == "text"
        )
        return ResultPage(
            _hits(results, [each for block in blocks for each in _citations(block)]), summary=summary
        )

    async def _converse(self, query: Query) -> list[Block]:
        config = self._config
        model, own_server = config.model, config.search.anthropic_url
        if own_server and own_server != model.base_url:  # one server's key never goes to another
            model = replace(
                model, base_url=own_server, api_key_env=None if model.base_url else model.api_key_env
            )
        if provider_in_use(model) == "local":  # named in search.backends, though it gives no answers
            model = replace(model, provider="anthropic")
        domains = {"allowed_domains": query.allowed_hosts, "blocked_domains": query.blocked_hosts}
        tool = {"type": "web_search_20250305", "name": "web_search", "max_uses": MAX_USES}
        tools = [tool | {name: hosts for name, hosts in domains.items() if hosts}]
        messages: list[Block] = [{"role": "user", "content": query.text}]
        blocks: list[Block] = []
        for _ in range(MAX_PAUSES + 1):
            request = Request("search", model.main, _SYSTEM, messages, tools)
            reply = await self._models.reply(model, self._journal, query.text, request)
            blocks += reply.blocks
            if reply.stop_reason != "pause_turn":
                break
            messages = [*messages, {"role": "assistant", "content": reply.blocks}]
        else:
            self._journal.note(
                f"Anthropic's search paused more than {MAX_PAUSES} times; these are its results so far"
            )
        return blocks


def _citations(block: Block) -> list[dict[str, Any]]:
    return [citation for citation in block.get("citations") or () if citation.get("url")]


def _hits(results: list[Block], citations: list[Block]) -> list[Hit]:
    """Cited pages come first. Results have no readable text, so what was cited is the snippet."""
    cited: dict[str, list[str]] = {}
    for citation in citations:
        cited.setdefault(citation["url"], []).append(html.unescape(citation.get("cited_text") or ""))
    pages = {each["url"]: each for each in [*citations, *results] if each.get("url")}
    return [
        Hit(page.get("title") or "", url, " … ".join(dict.fromkeys(cited.get(url, ()))), page.get("page_age"))
        for url, page in pages.items()
    ]
