"""A time budget that runs only while a job is working."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Deadline:
    """Waiting for a free slot or for the person's approval happens outside `running`, and costs nothing."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._spent = 0.0
        self._started = 0.0
        self._timer: asyncio.Timeout | None = None

    @property
    def left(self) -> float:
        return self.seconds - self._spent - (time.monotonic() - self._started if self._timer else 0)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Raises TimeoutError when the budget is used up."""
        if self.left <= 0:
            raise TimeoutError
        async with asyncio.timeout(self.left) as timer:
            self._timer, self._started = timer, time.monotonic()
            try:
                yield
            finally:
                self._timer = None
                self._spent += time.monotonic() - self._started

    def expire(self) -> None:
        self._spent = self.seconds
        if self._timer and not self._timer.expired():
            self._timer.reschedule(0)
