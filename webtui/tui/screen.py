"""The main screen. It only wires the panes to the research."""

import asyncio
import gc
from functools import cached_property
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.events import ScreenResume
from textual.screen import Screen

from webtui.core.answer import Hit, Source
from webtui.core.events import Approval, Choice
from webtui.core.url import looks_like_url
from webtui.engine.requests import Ask, Fetch
from webtui.tui.desk import Desk
from webtui.tui.job import Job
from webtui.tui.panes.lists import SPINNER_SECONDS
from webtui.tui.panes.page import Page
from webtui.tui.presenter import Presenter
from webtui.tui.research import Research
from webtui.tui.shell import Shell

if TYPE_CHECKING:
    from webtui.tui.navigation import Navigator


class MainScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = "#question"

    def __init__(self, shell: Shell, start: str | None, offline: bool) -> None:
        super().__init__()
        self._shell, self._start = shell, start
        self.desk = desk = Desk(shell.size, self._draw)
        self.research = research = Research(shell.settings, self._approve, self._draw, offline)
        self._presenter = Presenter(shell, desk, research)
        self._approving = asyncio.Lock()

    @cached_property
    def _navigator(self) -> "Navigator":
        from webtui.tui.navigation import Navigator

        return Navigator(self._shell, self.desk, self.research)

    @cached_property
    def _performers(self) -> tuple[object, ...]:
        """Loaded at the first action, since the first frame needs none of them."""
        from webtui.tui.menus import Menus
        from webtui.tui.reading import ReadingActions
        from webtui.tui.rules import Rules
        from webtui.tui.threads import Threads

        parts = self._shell, self.desk, self.research, self._navigator
        reading = ReadingActions(*parts)
        rules = Rules(self._shell, self.research, reading.chosen_url)
        return self._navigator, reading, Threads(*parts), rules, Menus(self._shell, self.research)

    @property
    def performers(self) -> tuple[object, ...]:
        return (self.desk, self.desk.fetch, self.desk.reader, *self._performers)

    async def _approve(self, approval: Approval) -> Choice:
        from webtui.tui.rules import ask_approval

        async with self._approving:  # a second prompt must not slide under the key meant for the first
            return await ask_approval(self._shell, approval)

    def compose(self) -> ComposeResult:
        self._presenter.draw()
        yield self.desk

    def on_mount(self) -> None:
        self._clock = self.set_interval(SPINNER_SECONDS, self._draw, pause=True)
        self.call_after_refresh(self._after_first_frame)

    def _after_first_frame(self) -> None:
        if not gc.isenabled():
            gc.freeze()  # so that no later collection walks through all that was imported
            gc.enable()
        if not self._start:
            self.run_worker(self.research.warm_up())
            return
        for problem in self._shell.problems:  # the welcome text, which lists them, will not be seen
            self._shell.notify(problem, markup=False, severity="warning")
        if looks_like_url(self._start):
            self.do_fetch(Fetch(self._start))
        else:
            self.desk.search.question.fill(self.do_ask(Ask(self._start)).question)

    def _draw(self) -> None:
        self._presenter.draw()
        (self._clock.resume if self.research.running else self._clock.pause)()

    def on_screen_resume(self, event: ScreenResume) -> None:
        if not self.stack_updates:  # at the start, every widget has only just been styled
            event.refresh_styles = False

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    def on_descendant_focus(self) -> None:
        self._presenter.draw_bars()

    def do_ask(self, request: Ask) -> Job:
        self._navigator.remember()
        job = self.research.ask(request)
        self._presenter.show_results_first(job)
        return job

    def do_fetch(self, request: Fetch) -> None:
        if request.prompt:
            self._navigator.remember()
            job = self.research.fetch(request)
            self.desk.show("answer")
        else:
            job = self.research.fetch(request)
            page = Page(job, fragment=job.url.partition("#")[2])
            if request.mode in ("selective", "truncated"):
                page.view = "what the answerer saw"
            self._navigator.open_page(page)
        self.desk.fetch.url.fill(job.url)

    def do_choose(self, chosen: Hit | Source | Job) -> None:
        if isinstance(chosen, Hit):
            self._navigator.open_hit(chosen)
        elif isinstance(chosen, Job):
            chosen.cancel()
        elif self._presenter.subject:
            self._navigator.open_source(self._presenter.subject, chosen)

    def do_toggle_offline(self) -> None:
        research = self.research
        research.offline = not research.offline
        self._draw()
        if not research.offline:
            self._shell.tell("Online.")
        elif research.running:
            self._shell.tell("Offline from the next job on. Those that are running stay online.")
        else:
            self._shell.tell("Offline: only the cache and the library are read.")

    def do_cancel(self) -> None:
        desk, running = self.desk, self.research.running
        if self.focused is desk.find:
            desk.stop_finding()
        elif running:
            (desk.jobs.current if self.focused is desk.jobs and desk.jobs.current else running[-1]).cancel()
        elif self._shell.typing:
            desk.go_to(desk.reader)
        else:
            self._shell.clear_notifications()
            desk.reader.clear_marks()
