import threading
import time
from email.utils import formatdate

import pytest

from tests.support.model import STREAM_START, events, fails, says, text
from tests.support.waiting import until
from webtui.core.events import Note, Progress
from webtui.engine.requests import Ask

OVERLOAD = (
    'event: error\ndata: {"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}\n\n'
)


@pytest.mark.parametrize(
    "header",
    [
        lambda: {"Retry-After": "60"},
        lambda: {"Retry-After": formatdate(time.time() + 50, usegmt=True)},
        lambda: {"Retry-After": "3600", "retry-after-ms": "45000"},
    ],
)
async def test_a_long_wait_is_shown_and_can_be_cancelled(start_engine, search, model, header):
    model.main(lambda exchange: fails(429, "rate_limit_error", headers=header())(exchange))
    seen = []
    job = start_engine().ask(Ask("widgets"), seen.append)
    await until(lambda: any(isinstance(each, Progress) and "again in" in each.text for each in seen))
    job.cancel()
    assert (await job.outcome()).interrupted and len(model.seen) == 1
    assert any(isinstance(each, Note) and "waiting" in each.text for each in seen)


def test_the_wait_is_not_taken_from_the_calls_deadline(webtui, search, model, home):
    home.configure(model={"timeout_seconds": 2})
    model.main(fails(429, "rate_limit_error", headers={"Retry-After": "2"}), says("Fine."))
    assert webtui("ask", "widgets").code == 0


def test_an_overload_inside_a_stream_is_retried_without_its_text(webtui, search, model):
    begun = "".join(events([text("Half an ans")])[:3]) + OVERLOAD
    model.main(lambda exchange: exchange.raw(STREAM_START + begun.encode()), says("Fine."))
    assert webtui("ask", "widgets", "--json").json["answer"]["text"] == "Fine."


def test_calls_in_a_servers_moving_queue_do_not_time_out(webtui, site, model, home):
    home.configure(model={"timeout_seconds": 2, "reader_chars": 1000})
    one_at_a_time = threading.Lock()

    def slowly(exchange):
        with one_at_a_time:
            time.sleep(0.4)
            says("So.")(exchange)

    model.reader(slowly)
    url = site.serve("/", "A widget holds seats.\n" * 300, content_type="text/plain")
    assert webtui("fetch", url, "--prompt", "Seats?", "--mode", "full").code == 0
