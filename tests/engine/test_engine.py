import pytest

from tests.support.servers import article
from tests.support.waiting import until
from webtui.core.errors import ConfigError
from webtui.core.events import Done
from webtui.core.journal import Journal
from webtui.engine.jobs import Job
from webtui.engine.requests import Fetch

PAGE = article("Widgets", "A widget holds 50 seats.")


async def test_a_job_cancelled_before_it_ran_still_ends_with_one_done(start_engine, site):
    events = []
    job = start_engine().fetch(Fetch(site.url()), events.append)
    job.cancel()
    job.cancel()
    assert (await job.outcome()).exit_code == 130
    assert [type(event) for event in events] == [Done] and not site.seen


async def test_a_fault_of_our_own_becomes_a_failure():
    async def broken():
        raise KeyError("oops")

    failure = (await Job(Journal(), broken).outcome()).failure
    assert failure.code == "internal" and "broken" in failure.message


async def test_a_new_deny_stops_a_running_job_and_hides_the_cached_page(start_engine, site):
    engine, url = start_engine(), site.serve("/", PAGE)
    await engine.fetch(Fetch(url)).outcome()
    running = engine.fetch(Fetch(site.route("/slow", lambda exchange: exchange.stall())))
    await until(lambda: len(site.seen) == 2)
    engine.deny_site(url)
    assert (await running.outcome()).failure.code == "denied"
    assert (await engine.fetch(Fetch(url)).outcome()).failure.code == engine.refusal(url).code == "denied"
    engine.remove_rule(engine.policy.rules[0])
    assert (await engine.fetch(Fetch(url)).outcome()).sources[0].cached


async def test_an_edit_to_the_config_applies_to_the_next_job_and_a_broken_one_stops_it(
    start_engine, site, home
):
    engine, url = start_engine(), site.serve("/", PAGE)
    home.rule("deny")
    assert (await engine.fetch(Fetch(url)).outcome()).failure.code == "denied"
    home.config.write_text("[[rules")
    assert (await engine.fetch(Fetch(url)).outcome()).failure.code == "config"
    assert not site.seen


async def test_switching_agent_changes_the_rules(start_engine, site, home):
    home.configure(agents={"sealed": {"excludedTools": ["web"]}})
    engine = start_engine()
    engine.switch_agent("sealed")
    assert (await engine.fetch(Fetch(site.url())).outcome()).exit_code == 3
    with pytest.raises(ConfigError, match="comes from"):
        engine.remove_rule(engine.policy.rules[0])


async def test_the_app_converts_a_large_page_in_another_process(start_engine, site):
    url = site.serve(
        "/", article("Widgets", *(f"Widget number {number} holds seats." for number in range(2000)))
    )
    outcome = (
        await start_engine(interactive=True).fetch(Fetch(url, "What does widget number 1234 hold?")).outcome()
    )
    assert "1234" in outcome.answer.text
