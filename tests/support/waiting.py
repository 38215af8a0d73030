"""Waiting for a state. The limit only turns a hang into a failure."""

import asyncio
import time

_PATIENCE_SECONDS = 60


def wait_for(condition):
    give_up = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < give_up, "the awaited state never came"
        time.sleep(0.005)


async def until(condition):
    async with asyncio.timeout(_PATIENCE_SECONDS):
        while not condition():
            await asyncio.sleep(0.005)
