"""Drawing the state of the research on the desk."""

from webtui.core.answer import LOCAL
from webtui.core.text import counted
from webtui.engine.services import answerer_name
from webtui.tui.desk import Desk
from webtui.tui.job import Job
from webtui.tui.panes import lists
from webtui.tui.panes.page import Page
from webtui.tui.panes.welcome import welcome
from webtui.tui.research import Research
from webtui.tui.shell import Shell
from webtui.tui.widgets.painted import span


class Presenter:
    def __init__(self, shell: Shell, desk: Desk, research: Research) -> None:
        self._shell, self._desk, self._research = shell, desk, research
        self._turn: Job | None = None
        self._page: Page | None = None
        self._awaiting_answer: Job | None = None
        self.subject: Job | None = None
        """The job behind the answer or page in the reader. Sources and the trace are its."""

    def show_results_first(self, job: Job) -> None:
        """Where results and answer share a place, the results hold it until the answer starts."""
        self._awaiting_answer = job if self._desk.is_tab("results") else None
        self._desk.show("results" if self._awaiting_answer else "answer")

    def draw(self) -> None:
        desk, research = self._desk, self._research
        if page := desk.page.page:
            page.refusal = research.refusal(page.url) if page.source else None
            desk.page.show_page(page)
        self._draw_turn(research.turn)
        self._draw_sources(page if desk.last_reader == "page" else None)
        desk.jobs.show([lists.job_entry(job) for job in research.running])
        self.draw_bars()
        desk.arrange_panes()
        if desk.shows(desk.trace):
            desk.trace.show_job(self.subject)

    def _draw_turn(self, turn: Job | None) -> None:
        desk, research = self._desk, self._research
        hits = [hit for hit in turn.hits.values() if not research.hides(hit.url)] if turn else []
        desk.results.show([lists.result_entry(turn, hit) for hit in hits] if turn else [])
        desk.results.say_when_empty(_no_results(turn))
        desk.results.set_caption(lists.results_caption(turn, len(turn.hits) - len(hits)) if turn else "")
        desk.badges["results"] = str(len(hits) or "")
        if turn is not self._turn:
            desk.results.move_to(0)
        self._turn = turn

        if turn is None:
            desk.answer.show_welcome(
                welcome(research.settings.config, self._shell.keymap, self._shell.problems, research.offline)
            )
        else:
            desk.answer.show_job(turn)
        turns = research.turns
        desk.badges["answer"] = f"{turns.index(turn) + 1}/{len(turns)}" if turn and len(turns) > 1 else ""

        if turn and turn is self._awaiting_answer and (turn.text or not turn.is_running):
            self._awaiting_answer = None
            is_browsing_results = desk.results.cursor > 0
            if desk.tab == "results" and not is_browsing_results:
                desk.show("answer", focus=desk.focused is desk.results)

    def _draw_sources(self, page: Page | None) -> None:
        job = page.job if page else self._research.turn
        sources = [job.sources[n] for n in sorted(job.sources)] if job else []
        self._desk.sources.show(lists.source_entries(sources))
        if page and page is not self._page and page.source:  # the footer may be too short for them all
            self._desk.sources.move_to(sources.index(page.source))
        elif job is not self.subject:
            self._desk.sources.move_to(0)
        self.subject, self._page = job, page

    def draw_bars(self) -> None:
        desk, research, keymap = self._desk, self._research, self._shell.keymap
        answerer = LOCAL if research.offline else answerer_name(research.settings.config)
        left = [span(" webtui ", "title"), *[span(" offline ", "warning", "strong")] * research.offline]
        left += [span(" agent ", "muted"), span(research.agent)]
        left += [span("  answers ", "muted"), span("local excerpts" if answerer == LOCAL else answerer)]
        running = research.running
        desk.header.show(
            left, [span(f"{counted(len(running), 'job')} running ", "accent")] if running else []
        )
        focused = desk.focused
        desk.footer.offer_for(str(focused.id) if focused else "question")
        if running:
            cancel = span(f"  {keymap.label('cancel')} cancels ", "muted")
            desk.status.show([span(" "), lists.spinner(), span(running[-1].progress.text)], [cancel])
        elif focused is desk.search.sites:
            desk.status.show([span(" python.org searches only there; -medium.com leaves it out.", "muted")])
        elif focused is desk.search.question and research.turns:
            hint = f" This will be a follow-up. {keymap.hint('new_thread')} starts a new thread."
            desk.status.show([span(hint, "muted")])
        elif self.subject and not self.subject.question and self.subject.notes:
            desk.status.show([span(" Note: ", "warning"), span(" · ".join(self.subject.notes))])
        else:
            desk.status.show([])


def _no_results(turn: Job | None) -> str:
    if turn is None or turn.url:
        return "Results of a search appear here."
    if turn.is_running:
        return "Searching…"
    return "The search failed; the answer says why." if turn.failure else "No results. Try other words."
