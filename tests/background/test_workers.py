import os
import time
from functools import partial

import pytest

from webtui.background.deadline import Deadline
from webtui.background.workers import Workers
from webtui.core.errors import Unreadable, UsageError
from webtui.core.url import parse_url


@pytest.fixture
async def run():
    workers = Workers(interactive=False)
    yield lambda call, size=10**6, seconds=60: workers.run(call, size, Deadline(seconds))
    await workers.close()


async def test_small_work_is_done_in_place_and_a_process_is_used_again(run):
    assert await run(os.getpid, size=9) == os.getpid()
    assert await run(os.getpid) == await run(os.getpid) != os.getpid()


async def test_an_error_comes_back_as_itself(run):
    with pytest.raises(UsageError, match="only http"):
        await run(partial(parse_url, "ftp://a.test"))


async def test_a_process_past_its_deadline_is_killed(run):
    child = await run(os.getpid)
    with pytest.raises(TimeoutError):
        await run(partial(time.sleep, 600), seconds=0.05)
    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)


async def test_a_process_that_dies_is_reported_and_replaced(run):
    with pytest.raises(Unreadable):
        await run(partial(os._exit, 1))
    assert await run(partial(abs, -1)) == 1
