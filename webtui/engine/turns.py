"""Keeping a job's turn in its thread and in history."""

import asyncio

from webtui.core.errors import StorageError
from webtui.core.journal import Journal
from webtui.core.outcome import Outcome, Thread
from webtui.store.history import History


class Turn:
    """A store that fails costs a note, never the answer."""

    def __init__(self, thread: Thread, journal: Journal, history: History | None) -> None:
        self._thread, self._journal, self._history = thread, journal, history
        self._saving: asyncio.Task[int | None] | None = None

    def begin(self) -> None:
        self._saving = asyncio.create_task(self._save_question())

    async def end(self, outcome: Outcome) -> None:
        if self._saving is None:  # the input was refused before anything happened
            return
        self._thread.turns.append(outcome)
        if self._history and (turn_id := await self._saving):
            try:
                await asyncio.to_thread(self._history.end_turn, turn_id, outcome)
            except StorageError as error:
                self._warn(error)

    async def _save_question(self) -> int | None:
        if not self._history:
            return None
        try:
            return await asyncio.to_thread(self._history.begin_turn, self._thread, self._journal.question)
        except StorageError as error:
            self._warn(error)
            return None

    def _warn(self, error: StorageError) -> None:
        self._journal.note(f"this turn was not saved. {error} {error.failure.hint}")
