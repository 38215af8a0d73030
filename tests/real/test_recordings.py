"""Replies recorded from the real services, replayed to the command.

They quote other people's pages, so they are not in the repository. WEBTUI_RECORDINGS names their folder.
The Anthropic and Tavily ones are bodies from pydantic-ai's test cassettes.
"""

import json
import os
import re
from pathlib import Path

import pytest

from tests.support.model import MAIN, events

FOLDER = os.environ.get("WEBTUI_RECORDINGS", "")
pytestmark = [pytest.mark.real, pytest.mark.skipif(not FOLDER, reason="WEBTUI_RECORDINGS is not set")]


def recording(name):
    return Path(FOLDER, name).read_text("utf-8")


def payloads(stream):
    return [json.loads(data) for data in re.findall(r"^data: (.*)", stream, re.MULTILINE)]


def found_pages(*streams):
    blocks = [event.get("content_block", {}) for stream in streams for event in payloads(stream)]
    return [
        page for each in blocks if each.get("type") == "web_search_tool_result" for page in each["content"]
    ]


def cited_urls(stream):
    deltas = [event.get("delta", {}) for event in payloads(stream)]
    return {delta["citation"]["url"] for delta in deltas if "citation" in delta}


def tokens_and_searches(result):
    return tuple(result["usage"][MAIN][name] for name in ("input_tokens", "output_tokens", "searches"))


@pytest.fixture
def replay(webtui, home, model):
    """Searches with Anthropic's back end, which is answered with each stream in turn."""
    home.configure(search={"backends": ["anthropic"]})

    def sending(stream):
        return lambda exchange: exchange.reply(stream, content_type="text/event-stream")

    def search(*streams):
        model.main(*map(sending, streams))
        return webtui("search", "as recorded", "--limit", 100, "--json").json

    return search


def assert_cited_pages_lead(results, cited):
    """Only what was cited has readable text, so only those results have a snippet."""
    assert {result["url"] for result in results[: len(cited)]} == cited
    assert {result["url"] for result in results if result["snippet"]} == cited
    assert not any(re.search(r"&(#\w+|amp|quot);", result["snippet"]) for result in results)


def test_anthropics_streamed_search(replay):
    stream = recording("anthropic_search_stream.sse")
    result = replay(stream)
    assert {each["url"] for each in result["results"]} == {page["url"] for page in found_pages(stream)}
    assert_cited_pages_lead(result["results"], cited_urls(stream))
    assert tokens_and_searches(result) == (22_397, 637, 2)


def test_anthropics_paused_search_is_continued(replay, model):
    paused, continued = recording("anthropic_pause_turn_1.sse"), recording("anthropic_pause_turn_2.sse")
    result = replay(paused, continued)
    assert_cited_pages_lead(result["results"], cited_urls(continued))
    assert tokens_and_searches(result) == (404_500 + 482_529, 943 + 1310, 15)

    first, second = model.main_requests
    _, sent_back = second["messages"]
    assert second["tools"] == first["tools"]
    assert (sent_back["role"], sent_back["content"][-1]["type"]) == ("assistant", "server_tool_use")
    assert all(page["encrypted_content"] in json.dumps(sent_back) for page in found_pages(paused))


def test_anthropics_unstreamed_search_turned_into_events(replay):
    message = json.loads(recording("anthropic_search.json"))
    blocks = [{"citations": []} | each if each["type"] == "text" else each for each in message["content"]]
    stream = "".join(events(blocks, message["stop_reason"], message["usage"]))
    result = replay(stream)
    assert len(result["results"]) == 10
    assert_cited_pages_lead(result["results"], cited_urls(stream))
    assert tokens_and_searches(result) == (8984, 520, 1)


@pytest.mark.parametrize(
    ("backend", "name"), [("tavily", "tavily_search.json"), ("searxng", "searx_search.json")]
)
def test_a_search_services_reply(webtui, home, site, backend, name):
    site.serve("/search", recording(name), content_type="application/json")
    home.configure(search={"backends": [backend], f"{backend}_url": site.url("")})
    results = webtui("search", "as recorded", "--json").json["results"]
    recorded = json.loads(recording(name))["results"]
    assert [(each["url"], each["title"]) for each in results] == [
        (each["url"], each["title"]) for each in recorded
    ]
    assert all(each["snippet"] for each in results)
