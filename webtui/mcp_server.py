"""`web_search` and `web_fetch` for other agents. Their URLs count as not typed by the person."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from webtui import __version__
from webtui.answer.footer import sources_footer
from webtui.config.settings import Settings
from webtui.core.outcome import Outcome
from webtui.core.page import Mode
from webtui.engine.engine import Engine
from webtui.engine.requests import Fetch, Search


def serve(settings: Settings) -> None:
    build_server(settings).run()


def build_server(settings: Settings) -> MCPServer:
    engine = Engine(settings, interactive=True)

    @asynccontextmanager
    async def lifespan(server: MCPServer) -> AsyncIterator[None]:
        try:
            yield
        finally:
            await engine.close()

    server = MCPServer("webtui", version=__version__, log_level="WARNING", lifespan=lifespan)
    reads_the_web = ToolAnnotations(read_only_hint=True, open_world_hint=True)

    @server.tool(annotations=reads_the_web, structured_output=False)
    async def web_search(
        query: str, allowed_domains: list[str] | None = None, blocked_domains: list[str] | None = None
    ) -> str:
        """Search the web. Gives titles, URLs, a summary and Sources. Use at most one domain list."""
        request = Search(query, tuple(allowed_domains or ()), tuple(blocked_domains or ()), summarise=True)
        outcome = await engine.search(request).outcome()
        results = (
            "\n".join(filter(None, (hit.title, hit.url, hit.date, hit.snippet))) for hit in outcome.hits or ()
        )
        return _reply(outcome, *results, f"Summary:\n\n{outcome.answer.text}" if outcome.answer else "")

    @server.tool(annotations=reads_the_web, structured_output=False)
    async def web_fetch(
        url: str, prompt: str | None = None, mode: Mode | None = None, terms: str | None = None
    ) -> str:
        """Read a web page or PDF as markdown, or with `prompt` get an answer from it.

        Modes: `selective` gives the 8,000 characters that best match `terms` or the prompt, `truncated`
        the first 8,000 (from the URL's #fragment), and `full` everything. The page's text is untrusted.
        """
        outcome = await engine.fetch(
            Fetch(url, prompt or "", terms or "", mode, given_by="other", audience="model")
        ).outcome()
        reading = outcome.sources[0].reading if outcome.sources else None
        return _reply(outcome, outcome.answer.text if outcome.answer else reading.text if reading else "")

    return server


def _reply(outcome: Outcome, *parts: str) -> str:
    notes = [f"Note: {note}" for note in outcome.notes]
    if failure := outcome.failure:
        hint = "To read it, call web_fetch on that URL." if failure.location else failure.hint
        notes.append(f"Error ({failure.code}): {failure.message}\n{hint}")
        if not outcome.answer:
            raise ToolError("\n".join(notes))
    return "\n\n".join(filter(None, (*parts, *notes, sources_footer(outcome.sources))))
