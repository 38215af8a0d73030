import asyncio
import threading

from tests.support.servers import article
from webtui.core.outcome import Thread
from webtui.engine.requests import Ask, Fetch

SEATS = article("Widgets", "A widget holds 50 seats.")


async def test_turns_stay_in_the_order_asked_whichever_ends_first(start_engine, site, search):
    engine, thread, may_answer = start_engine(), Thread(), threading.Event()
    url = site.route("/slow", lambda exchange: may_answer.wait() and exchange.reply(SEATS))
    search.add(site.serve("/", SEATS))
    slow = engine.fetch(Fetch(url, prompt="First?"), thread=thread)
    await engine.ask(Ask("Second?"), thread=thread).outcome()
    may_answer.set()
    await slow.outcome()
    for each in (thread, engine.history.load(thread.id)):
        assert [turn.question for turn in each.turns] == ["First?", "Second?"]


async def test_questions_asked_at_once_share_one_new_thread(start_engine, search):
    engine, thread = start_engine(), Thread()
    questions = [f"Question {n}?" for n in range(8)]
    await asyncio.gather(*(engine.ask(Ask(question), thread=thread).outcome() for question in questions))
    assert [turn.question for turn in engine.history.load(thread.id).turns] == questions
    assert engine.history.thread_count() == 1
