"""Keeping a job's turn in its thread and in history."""

import asyncio
from bisect import insort

from webtui.core.errors import StorageError
from webtui.core.journal import Journal
from webtui.core.outcome import Outcome, Thread
from webtui.store.history import History


class Turn:
    """A store that fails costs a note, never the answer."""

    def __init__(
        self, thread: Thread, journal: Journal, history: History | None, max_megabytes: float | None = None
    ) -> None:
        self._thread, self._journal, self._history = thread, journal, history
        self._max_megabytes = max_megabytes
        self._saving: asyncio.Task[int | None] | None = None

    def begin(self) -> None:
        self._saving = asyncio.create_task(self._save_question())

    async def end(self, outcome: Outcome) -> None:
        if self._saving is None:  # the input was refused before anything happened
            return
        insort(self._thread.turns, outcome, key=lambda turn: turn.started_at)
        if not self._history:
            return
        self._journal.progress("saving the turn")
        if not (turn_id := await self._saving):
            return
        try:
            await asyncio.to_thread(self._history.end_turn, turn_id, outcome)
        except StorageError as error:
            self._warn("this turn was not saved", error)
        if self._max_megabytes and self._history.megabytes() > self._max_megabytes:
            await self._make_room(self._history, self._max_megabytes)

    async def _save_question(self) -> int | None:
        if not self._history:
            return None
        asked = self._journal.outcome()
        try:
            return await asyncio.to_thread(
                self._history.begin_turn, self._thread, asked.question, asked.started_at
            )
        except StorageError as error:
            self._warn("this turn was not saved", error)
            return None

    async def _make_room(self, history: History, limit: float) -> None:
        self._journal.progress("dropping the oldest page copies from history")
        try:
            fits = await asyncio.to_thread(history.trim, limit)
        except StorageError as error:
            self._warn("history was not brought within history.max_megabytes", error)
            return
        if not fits:
            self._journal.note(
                "history keeps no page copies: its threads and added sites alone take "
                f"{history.megabytes():,.1f} MB, and history.max_megabytes is {limit:g}"
            )

    def _warn(self, consequence: str, error: StorageError) -> None:
        self._journal.note(f"{consequence}. {error} {error.failure.hint}")
