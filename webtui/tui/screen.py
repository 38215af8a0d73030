"""The main screen. It only wires the panes to the research."""

import gc

from textual.app import ComposeResult
from textual.screen import Screen

from webtui.core.url import looks_like_url
from webtui.engine.requests import Ask, Fetch
from webtui.tui.desk import Desk
from webtui.tui.job import Job
from webtui.tui.menus import Menus
from webtui.tui.navigation import Navigator
from webtui.tui.panes.inputs import FetchPane, SearchPane
from webtui.tui.panes.lists import SPINNER_SECONDS, job_entry
from webtui.tui.panes.page import Page
from webtui.tui.presenter import Presenter
from webtui.tui.reader.widget import Reader
from webtui.tui.reading import ReadingActions
from webtui.tui.research import Research
from webtui.tui.rules import ApprovalPrompt, Rules
from webtui.tui.shell import Shell
from webtui.tui.threads import Threads
from webtui.tui.widgets.dialogs import Picker
from webtui.tui.widgets.rows import Rows


class MainScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = "#question"

    def __init__(self, shell: Shell, start: str | None) -> None:
        super().__init__()
        self._shell, self._start = shell, start
        self.desk = desk = Desk(shell.size)
        self.research = research = Research(shell.settings, ApprovalPrompt(shell), self._draw)
        self._presenter = Presenter(shell, desk, research)
        self._navigator = navigator = Navigator(shell, desk, research)
        reading = ReadingActions(shell, desk, research, navigator)
        threads = Threads(shell, desk, research, navigator)
        self._performers = (
            navigator,
            reading,
            threads,
            Rules(shell, research, reading.chosen_url),
            Menus(shell),
        )

    @property
    def performers(self) -> tuple[object, ...]:
        return (self.desk, self.desk.fetch, self.desk.reader, *self._performers)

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
            self._fetch(Fetch(self._start))
        else:
            self.desk.search.question.fill(self._ask(Ask(self._start)).question)

    def _draw(self) -> None:
        self._presenter.draw()
        (self._clock.resume if self.research.running else self._clock.pause)()

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    def on_descendant_focus(self) -> None:
        self._presenter.draw_bars()

    def on_desk_switched(self) -> None:
        self._draw()

    def on_search_pane_asked(self, event: SearchPane.Asked) -> None:
        self._ask(Ask(event.question, tuple(event.allowed), tuple(event.blocked)))

    def on_fetch_pane_fetched(self, event: FetchPane.Fetched) -> None:
        self._fetch(Fetch(event.url, event.prompt, mode=event.mode))

    def _ask(self, request: Ask) -> Job:
        self._navigator.remember()
        job = self.research.ask(request)
        self._presenter.show_results_first(job)
        return job

    def _fetch(self, request: Fetch) -> None:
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

    def on_reader_link_chosen(self, event: Reader.LinkChosen) -> None:
        self._navigator.open_link(event.reader, event.link)

    def on_rows_chosen(self, event: Rows.Chosen) -> None:
        if event.rows is self.desk.results:
            self._navigator.open_hit(event.value)
        elif event.rows is self.desk.jobs:
            event.value.cancel()
        elif self._presenter.subject:
            self._navigator.open_source(self._presenter.subject, event.value)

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

    def do_show_jobs(self) -> None:
        entries = [job_entry(job) for job in self.research.running]
        picker = Picker(
            "Jobs", entries, hint="enter cancels the job · esc closes", empty="Nothing is running."
        )
        self._shell.pick(picker, lambda job: job.cancel())
