from tests.support.servers import Site, article
from tests.support.waiting import until
from webtui.answer import findings
from webtui.core.events import AnswerText, Done, PageEnded, Results
from webtui.core.outcome import Thread
from webtui.engine.requests import Ask

SEATS = article("Widgets", "A widget holds 50 seats.", "<h2>Colour</h2>", "The colour of a widget is green.")
OTHER = article("Gardens", "Roses want sun and water.")
QUESTION = "How many seats does a widget hold?"


def test_a_question_is_answered_from_pages_with_a_sources_footer(webtui, site, search):
    search.add(site.serve("/gardens", OTHER))
    search.add(site.serve("/widgets", SEATS))
    answer, footer = webtui("ask", QUESTION).out.split("\n\nSources:\n")
    assert "> A widget holds 50 seats." in answer and "[2]" in answer and "Roses" not in answer
    assert f"[2] [Widgets]({site.url('/widgets')}) — read: selective" in footer


def test_a_page_that_refuses_is_labelled_snippet_only(webtui, site, search):
    search.add(site.serve("/", status=403), "Widgets", "A widget holds 50 seats.")
    result = webtui("ask", QUESTION, "--json")
    assert (result.code, result.json["sources"][0]["status"]) == (0, "snippet")
    assert "snippet" in result.json["answer"]["text"] and "was not read" in result.json["notes"][0]


def test_with_no_page_and_no_snippet_the_first_pages_error_is_given(webtui, site, search):
    search.add(site.serve("/a", status=403))
    search.add(site.serve("/b", b"\0", content_type="image/png"))
    result = webtui("ask", QUESTION, "--json")
    assert (result.code, result.error["code"]) == (1, "http_status") and "answer" not in result.json


def test_an_unreadable_page_is_never_cited(webtui, site, search):
    search.add(
        site.serve("/app", '<title>Widget seats</title><div id="app"></div><script src="a.js"></script>')
    )
    search.add(site.serve("/widgets", SEATS))
    result = webtui("ask", QUESTION, "--json").json
    assert [source["status"] for source in result["sources"]] == ["failed", "read"] and "[1]" not in result[
        "answer"
    ]["text"]


def test_further_results_are_read_when_the_best_all_fail(webtui, site, search):
    for number in range(findings.PAGES_AT_ONCE):
        search.add(site.url(f"/missing/{number}"))
    search.add(site.serve("/widgets", SEATS))
    assert "50 seats" in webtui("ask", QUESTION).out


def test_two_results_that_lead_to_one_page_are_listed_once(webtui, site, search):
    search.add(site.serve("/widgets", SEATS))
    search.add(site.redirect("/old", "/widgets"))
    assert len(webtui("ask", QUESTION, "--json").json["sources"]) == 1
    assert site.paths.count("/widgets") == 1


def test_a_question_that_finds_nothing_is_tried_as_keywords(webtui, search):
    result = webtui("ask", QUESTION)
    assert (result.code, len(search.queries)) == (0, 2)
    assert "does" not in search.queries[1] and "no results" in result.out


def test_a_result_on_a_private_address_is_not_read(webtui, site, search, home):
    home.configure(fetch={"local_hosts": []})
    search.add(site.serve("/", SEATS))
    assert (webtui("ask", QUESTION).code, site.seen) == (3, [])


async def test_results_come_first_and_a_stalled_site_does_not_hold_the_answer(
    start_engine, site, search, started, monkeypatch
):
    monkeypatch.setattr(findings, "_SECONDS_TO_PREVIEW", 0.01)
    monkeypatch.setattr(findings, "_SECONDS_TO_DROP", 0.01)
    search.add(started(Site()).route("/", lambda exchange: exchange.stall()))
    search.add(site.serve("/", SEATS))
    events = []
    outcome = await start_engine().ask(Ask(QUESTION), events.append).outcome()
    assert [type(event) for event in events if isinstance(event, Results | AnswerText | Done)] == [
        Results,
        AnswerText,
        Done,
    ]
    assert "50 seats" in outcome.answer.text and outcome.sources[0].failure.code == "timeout"


async def test_a_follow_up_keeps_the_topic_and_the_sources_numbers(start_engine, site, search):
    search.add(site.serve("/gardens", OTHER))
    search.add(site.serve("/widgets", SEATS))
    engine, thread = start_engine(), Thread()
    await engine.ask(Ask(QUESTION), thread=thread).outcome()
    search.results.clear()
    outcome = await engine.ask(Ask("And its colour?"), thread=thread).outcome()
    assert "widget" in search.queries[1] and "green" in outcome.answer.text
    assert [source.n for source in outcome.sources] == [2]
    await engine.ask(Ask("What do roses want?"), thread=thread).outcome()
    assert "widget" not in search.queries[-1]


async def test_a_name_in_a_follow_up_replaces_the_topics_name(start_engine, site, search):
    search.add(site.serve("/", SEATS))
    engine, thread = start_engine(), Thread()
    for question in ("What is the column limit in SQLite?", "And in PostgreSQL?"):
        await engine.ask(Ask(question), thread=thread).outcome()
    assert search.queries[-1] == "And in PostgreSQL? column limit"


async def test_a_site_denied_during_the_job_is_not_quoted(start_engine, site, search, started, home):
    home.configure(fetch={"local_hosts": ["127.0.0.1", "docs.test"]})
    site.serve("/", SEATS)
    search.add(site.url(host="docs.test"))
    search.add(site.url("/slow", host="docs.test"), snippet="A widget holds 50 seats.")
    site.route("/slow", lambda exchange: exchange.stall())
    engine, events = start_engine(), []
    job = engine.ask(Ask(QUESTION), events.append)
    await until(lambda: len(site.seen) == 2 and any(isinstance(event, PageEnded) for event in events))
    engine.deny_site("docs.test")
    outcome = await job.outcome()
    assert outcome.failure.code == "denied" and [source.status for source in outcome.sources] == [
        "failed",
        "failed",
    ]
