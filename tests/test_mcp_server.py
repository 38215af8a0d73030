import os

import mcp

from tests.support.home import COMMAND
from tests.support.servers import article
from webtui.cli import commands
from webtui.mcp_server import build_server

PAGE = article("Widgets", "A widget holds 50 seats.")


async def reply(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return result.is_error, result.content[0].text


async def test_the_official_client_searches_fetches_and_is_refused_over_stdio(site, search, home):
    home.configure(
        agents={"careful": {"rules": [{"capability": "web", "effect": "deny", "match": "127.0.0.1/secret"}]}}
    )
    url = search.add(site.serve("/", PAGE), "Widgets", "A widget holds seats.")
    server = mcp.StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp", "--agent", "careful"], env=dict(os.environ)
    )
    async with mcp.Client(server) as client:
        tools = {
            tool.name: list(tool.input_schema["properties"]) for tool in (await client.list_tools()).tools
        }
        assert tools == {
            "web_search": ["query", "allowed_domains", "blocked_domains"],
            "web_fetch": ["url", "prompt", "mode", "terms", "offset"],
        }
        failed, text = await reply(client, "web_search", query="widget seats")
        assert not failed and all(part in text for part in ("Widgets", url, "Summary:", "Sources:"))
        for arguments in ({}, {"prompt": "How many seats?"}, {"mode": "full"}):
            failed, text = await reply(client, "web_fetch", url=url, **arguments)
            assert not failed and "50 seats" in text and "Sources:" in text
        failed, text = await reply(client, "web_fetch", url=site.url("/secret"))
        assert failed and "denied" in text and "careful" in text
    assert site.paths == ["/"]


async def test_a_clients_url_does_not_reach_a_private_address(site, home):
    async with mcp.Client(build_server(home.settings())) as client:
        failed, text = await reply(client, "web_fetch", url=site.serve("/", PAGE))
    assert failed and "private_address" in text and not site.seen


def test_a_missing_extra_is_named(webtui, monkeypatch):
    monkeypatch.setattr(commands, "find_spec", lambda name: None)
    result = webtui("mcp")
    assert result.code == 2 and "[mcp] extra" in result.err
