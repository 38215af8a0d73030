"""A job: work that runs in the background, can be cancelled, and ends with exactly one `Done`."""

import asyncio
from collections.abc import Awaitable, Callable

from webtui.core.errors import WebtuiError, unexpected
from webtui.core.events import Done
from webtui.core.journal import Journal
from webtui.core.outcome import Outcome


class Job:
    def __init__(
        self,
        journal: Journal,
        work: Callable[[], Awaitable[object]],
        afterwards: Callable[[Outcome], Awaitable[object]] | None = None,
    ) -> None:
        """`afterwards` sees the outcome before the front does, even that of a cancelled job."""
        self._journal = journal

        async def start() -> None:
            await work()

        self._work = asyncio.create_task(start())
        self._ending = asyncio.create_task(self._end(afterwards))

    def cancel(self) -> None:
        if not self._work.cancelling():
            self._work.cancel()

    async def outcome(self) -> Outcome:
        """Cancelling the caller cancels the job."""
        try:
            return await asyncio.shield(self._ending)
        except asyncio.CancelledError:
            self.cancel()
            raise

    def when_done(self, callback: Callable[["Job"], object]) -> None:
        self._ending.add_done_callback(lambda _: callback(self))

    async def _end(self, afterwards: Callable[[Outcome], Awaitable[object]] | None) -> Outcome:
        await asyncio.wait([self._work])
        interrupted = self._work.cancelled()
        error = None if interrupted else self._work.exception()
        failure = error.failure if isinstance(error, WebtuiError) else error and unexpected(error)
        if afterwards:
            await afterwards(self._journal.outcome(failure=failure, interrupted=interrupted))
        outcome = self._journal.outcome(failure=failure, interrupted=interrupted)
        self._journal.emit(Done(outcome))
        return outcome
