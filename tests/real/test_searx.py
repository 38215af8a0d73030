"""The main job with no key: searx finds pages, and nginx serves them."""

import pytest

from tests.support.home import run_process
from tests.tui.user import User
from webtui.tui.app import WebtuiApp

pytestmark = pytest.mark.real
QUESTION = "What does a negative returncode of a child process mean?"
PAGE = "/library/subprocess.html"


def test_a_question_is_answered_and_its_page_is_then_cached(searx, nginx):
    asked = run_process("ask", QUESTION)
    answer, _, sources = asked.out.partition("Sources:")
    assert asked.code == 0 and "terminated by signal" in answer
    assert nginx.url(PAGE) in sources

    requests = nginx.paths
    again = run_process("fetch", nginx.url(PAGE), "--prompt", "What does check_output return?", "--json").json
    assert again["sources"][0]["cached"] and "check_output" in again["answer"]["text"]
    assert PAGE in requests and nginx.paths == requests


async def test_the_app_answers_it_too(searx, home):
    app = WebtuiApp(home.settings(), None)
    async with app.run_test(size=(160, 45)) as pilot:
        user = User(app, pilot)
        await user.ask(QUESTION)
        await user.sees("terminated by signal", "] subprocess — Subprocess")


def test_a_sealed_agent_reaches_no_server(webtui, searx, nginx, home):
    home.configure(agents={"sealed": {"excludedTools": ["web"]}})
    for command in (["ask", QUESTION], ["search", "subprocess"], ["fetch", nginx.url(PAGE)]):
        assert webtui(*command, "--agent", "sealed").code == 3
    assert searx.searches == [] and nginx.seen == []


def test_more_results_come_from_further_pages(webtui, searx):
    results = webtui("search", "file", "--limit", 25, "--json").json["results"]
    assert len({result["url"] for result in results}) == 25
    assert all(result["title"] and result["snippet"] for result in results)
    assert [search["pageno"] for search in searx.searches] == ["1", "2", "3"]


def test_results_that_a_filter_drops_are_made_up_from_further_pages(webtui, searx):
    results = webtui("search", "socket", "--block-domain", "127.0.0.1/library", "--json").json["results"]
    assert len(results) == 10 and not any("/library/" in result["url"] for result in results)
    assert len(searx.searches) > 1


def test_no_results_is_not_an_error(webtui, searx):
    result = webtui("search", "zyzzyva", "--json")
    assert (result.code, result.json["results"]) == (0, [])


def test_a_failing_engine_is_not_taken_for_no_results(webtui, searx):
    hidden = searx.index.rename(searx.index.with_suffix(".hidden"))
    try:
        error = webtui("search", "subprocess", "--json").error
    finally:
        hidden.replace(searx.index)
    assert error["code"] == "search_failed" and "docs" in error["message"]


def test_with_the_site_down_the_snippets_answer(webtui, searx, nginx):
    nginx.close()
    result = webtui("ask", "negative returncode", "--json").json
    assert result["ok"] and "snippet" in result["answer"]["text"]
    assert {source["status"] for source in result["sources"]} == {"snippet"}


def test_an_engine_that_does_not_know_site_terms_is_asked_without_them(webtui, searx):
    results = webtui("search", "socket", "--allow-domain", "127.0.0.1", "--json").json["results"]
    assert results and [search["q"] for search in searx.searches][:2] == ["socket site:127.0.0.1", "socket"]
