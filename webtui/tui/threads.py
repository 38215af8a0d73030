"""Threads: moving through their turns, and finding, resuming, exporting and deleting saved ones."""

import asyncio
import textwrap
import time
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import count
from pathlib import Path

from webtui.core.errors import StorageError, WebtuiError
from webtui.core.outcome import Thread, ThreadSummary
from webtui.core.text import counted, duration, shorten
from webtui.tui.desk import Desk
from webtui.tui.navigation import Navigator
from webtui.tui.research import Research
from webtui.tui.shell import Shell
from webtui.tui.widgets.dialogs import Picker, Question, confirmation
from webtui.tui.widgets.painted import span
from webtui.tui.widgets.rows import Entry

_MOST_LISTED = 200


class Threads:
    def __init__(self, shell: Shell, desk: Desk, research: Research, navigator: Navigator) -> None:
        self._shell, self._desk, self._research, self._navigator = shell, desk, research, navigator

    def do_new_thread(self) -> None:
        self._use(Thread())
        self._desk.search.question.fill("")
        self._desk.do_focus_search()

    def do_previous_turn(self) -> None:
        self._step(-1)

    def do_next_turn(self) -> None:
        self._step(1)

    def do_show_history(self) -> None:
        self._shell.pick(
            HistoryPicker(self._shell, self), lambda chosen: self._attempt(self._resume(chosen.id))
        )

    def do_export_thread(self) -> None:
        if self._research.thread.turns:
            self.export(None)
        else:
            self._shell.tell("There is no answer to export yet.")

    def do_delete_thread(self) -> None:
        thread = self._research.thread
        if thread.id is None or not thread.turns:
            self._shell.tell("This thread is not saved, so there is nothing to delete.")
        else:
            self.delete(thread.id, thread.turns[0].question)

    async def matching(self, words: str) -> list[ThreadSummary]:
        history = self._research.engine.history
        if words.strip():
            return await asyncio.to_thread(history.search, words, _MOST_LISTED)
        return await asyncio.to_thread(history.recent, _MOST_LISTED)

    def export(self, thread_id: int | None) -> None:
        """None is the current thread, which need not be saved."""
        choices = [Entry("md", [span("Markdown")]), Entry("json", [span("JSON, with the trace")])]
        question = Question("Export", f"A new file will be written in {Path.cwd()}.", choices)
        self._shell.pick(question, lambda suffix: self._attempt(self._export(thread_id, suffix)))

    def delete(self, thread_id: int, title: str, then: Callable[[], object] = lambda: None) -> None:
        text = f"Delete “{shorten(title, 200)}”, and the pages that only it kept?"
        self._shell.pick(
            confirmation("Delete thread", text), lambda _: self._attempt(self._delete(thread_id, then))
        )

    def _step(self, direction: int) -> None:
        turns, turn = self._research.turns, self._research.turn
        if turn and 0 <= (index := turns.index(turn) + direction) < len(turns):
            self._research.turn = turns[index]
        self._desk.show("answer")

    def _use(self, thread: Thread) -> None:
        self._navigator.forget()
        self._desk.show("answer", focus=False)
        self._research.use_thread(thread)

    async def _load(self, thread_id: int) -> Thread:
        return await asyncio.to_thread(self._research.engine.history.load, thread_id)

    async def _resume(self, thread_id: int) -> None:
        if thread_id != self._research.thread.id:
            self._use(await self._load(thread_id))
        self._desk.show("answer")

    async def _export(self, thread_id: int | None, suffix: str) -> None:
        from webtui.engine.formats import thread_json, thread_markdown

        thread = self._research.thread if thread_id is None else await self._load(thread_id)
        text = thread_markdown(thread) if suffix == "md" else thread_json(thread) + "\n"
        stem = "webtui-thread" if thread.id is None else f"webtui-thread-{thread.id}"
        self._shell.tell(f"Exported to {_write_new_file(stem, suffix, text)}")

    async def _delete(self, thread_id: int, then: Callable[[], object]) -> None:
        questions = {turn.question for turn in (await self._load(thread_id)).turns}
        await asyncio.to_thread(self._research.engine.history.delete, thread_id)
        self._shell.recall.forget(questions)
        if thread_id == self._research.thread.id:
            self._use(Thread())
        self._shell.tell("The thread was deleted.")
        then()

    def _attempt(self, work: Awaitable[None]) -> None:
        async def guarded() -> None:
            with self._shell.reporting():
                await work

        self._shell.run_worker(guarded())


class HistoryPicker(Picker[ThreadSummary]):
    """The store does the searching, since it looks through answers too."""

    def __init__(self, shell: Shell, threads: Threads) -> None:
        export, delete = (shell.keymap.label(action, True) for action in ("export_thread", "delete_thread"))
        hint = f"enter resumes · {export} exports · {delete} deletes · esc closes"
        super().__init__("History", [], hint=hint, empty="Loading…")
        self._threads = threads
        self._is_enabled = shell.settings.config.history.enabled

    def on_mount(self) -> None:
        self.narrow("")

    def narrow(self, text: str) -> None:
        self.run_worker(partial(self._search, text), exclusive=True)  # type: ignore[arg-type]

    async def _search(self, words: str) -> None:
        try:
            found = await self._threads.matching(words)
            nothing = (
                "Threads are saved here as you ask." if self._is_enabled else "history.enabled is false."
            )
            self.rows.say_when_empty("No thread matches." if words.strip() else nothing)
        except WebtuiError as error:
            found = []
            self.rows.say_when_empty("\n".join(textwrap.wrap(f"{error} {error.failure.hint}", 70)))
        self.rows.show([_entry(summary) for summary in found])
        self.rows.move_to(0)

    def do_export_thread(self) -> None:
        if chosen := self.rows.current:
            self._threads.export(chosen.id)

    def do_delete_thread(self) -> None:
        if chosen := self.rows.current:
            self._threads.delete(chosen.id, chosen.title, then=lambda: self.narrow(self.field.value))


def _entry(summary: ThreadSummary) -> Entry[ThreadSummary]:
    about = f"{counted(summary.turns, 'turn')} · {duration(time.time() - summary.updated_at)} ago"
    return Entry(summary, [span(summary.title)], [span(about, "muted")])


def _write_new_file(stem: str, suffix: str, text: str) -> Path:
    names = (f"{stem}.{suffix}" if number == 1 else f"{stem}-{number}.{suffix}" for number in count(1))
    path = next(path for name in names if not (path := Path(name).absolute()).exists())
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise StorageError(
            f"Cannot write {path}: {error.strerror}.", "Start webtui in another folder."
        ) from error
    return path
