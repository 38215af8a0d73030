"""Moving between answers and pages, and back again."""

from msgspec import Struct
from textual.widget import Widget

from webtui.core.anchors import find_fragment
from webtui.core.answer import Hit, Quote, Source
from webtui.core.errors import Failure, UsageError
from webtui.core.url import Url, absolute_url, parse_url
from webtui.tui.desk import Desk
from webtui.tui.floorplan import Tab
from webtui.tui.hints import needs_plain_http
from webtui.tui.job import Job
from webtui.tui.panes.page import Page, View
from webtui.tui.reader.links import PlacedLink
from webtui.tui.reader.widget import Bookmark, Reader
from webtui.tui.research import Research
from webtui.tui.shell import Shell

_STOPS_KEPT = 50
_MOST_REDIRECTS = 10


class _Stop(Struct):
    """What was on screen, enough to put it back."""

    tab: Tab
    focused: Widget | None
    turn: Job | None
    page: Page | None
    view: View
    bookmark: Bookmark


class _Failed(Struct):
    job: Job
    url: str
    failure: Failure


class Navigator:
    def __init__(self, shell: Shell, desk: Desk, research: Research) -> None:
        self._shell, self._desk, self._research = shell, desk, research
        self._back: list[_Stop] = []
        self._forward: list[_Stop] = []

    def remember(self) -> None:
        """Call before leaving a place that `go_back` should return to."""
        self._back = [*self._back[-_STOPS_KEPT:], self._here()]
        self._forward.clear()

    def forget(self) -> None:
        self._back.clear()
        self._forward.clear()

    def open_page(self, page: Page) -> None:
        self.remember()
        self._show(page)

    def open_source(self, job: Job, source: Source, quote: Quote | None = None, claim: str = "") -> None:
        if not quote and not claim and job.outcome and job.outcome.answer:
            quote = next((each for each in job.outcome.answer.quotes if each.source == source.n), None)
        self.open_page(Page(job, source.n, source.url.partition("#")[2], quote, claim))

    def open_hit(self, hit: Hit) -> None:
        turn, fragment = self._research.turn, hit.url.partition("#")[2]
        if turn and (source := turn.source_for(hit.url)) and source.reading:
            self.open_page(Page(turn, source.n, fragment))
        else:
            self.open_page(Page(self._research.follow(hit.url), fragment=fragment))

    def do_open_link(self, reader: Reader, link: PlacedLink) -> None:
        reader.link = link
        if isinstance(link.target, int):
            self._open_citation(link)
            return
        document = reader.document.source
        address, _, fragment = link.target.partition("#")
        is_same_page = address in ("", document.url.partition("#")[0])
        if is_same_page and (offset := find_fragment(document, fragment) if fragment else 0) is not None:
            self.jump(reader, offset)
        elif url := self.resolve(reader, link.target):
            self.open_page(Page(self._research.follow(str(url), document.url), fragment=url.fragment))

    def _open_citation(self, citation: PlacedLink) -> None:
        turn, answer = self._research.turn, self._desk.answer
        if turn and (source := turn.sources.get(int(citation.target))):
            self.open_source(turn, source, answer.quote_for(citation), answer.claim_before(citation))
        else:
            self._shell.tell(f"There is no source {citation.target}.")

    def resolve(self, reader: Reader, target: str) -> Url | None:
        """A link's address. Anything but http(s) is refused, with a message."""
        base = reader.document.source.url
        try:
            return parse_url(base or target).join(target)
        except UsageError as error:
            self._shell.tell(str(error))
            return None

    def jump(self, reader: Reader, offset: int) -> None:
        self.remember()
        self._desk.go_to(reader)
        reader.show_passage(offset)

    def do_go_back(self) -> None:
        self._travel(self._back, self._forward, "There is nothing to go back to.")

    def do_go_forward(self) -> None:
        self._travel(self._forward, self._back, "There is nothing to go forward to.")

    def do_follow_redirect(self) -> None:
        failed = self._failed()
        if not (failed and failed.failure.location):
            self._shell.tell("No redirect is waiting to be followed.")
        elif needs_plain_http(failed.failure):  # following would upgrade it, and end here again
            self._shell.tell(
                f"That page is unencrypted. {self._shell.keymap.hint('read_over_http')} reads it."
            )
        elif failed.job.redirects >= _MOST_REDIRECTS:
            self._shell.tell(f"This page has redirected {_MOST_REDIRECTS} times. Open it in a browser.")
        else:
            self._show_retry(self._research.follow_redirect(failed.job, failed.url, failed.failure.location))

    def do_read_over_http(self) -> None:
        failed = self._failed()
        url = failed and absolute_url(
            (needs_plain_http(failed.failure) and failed.failure.location) or failed.url
        )
        if failed and url:
            self._show_retry(self._research.read_over_http(failed.job, url))
            self._shell.tell(f"Until you quit, http links to {url.authority} are read unencrypted.")
        else:
            self._shell.tell("Plain http is only for a page that could not be read.")

    def do_reload(self) -> None:
        if not (page := self._page_in_view):
            self._shell.tell("Open a page first, to fetch it again.")
            return
        self._show(Page(self._research.reload(page.job, page.url), fragment=page.fragment))
        if self._research.offline:
            self._shell.tell(
                f"Offline, so nothing is fetched. {self._shell.keymap.hint('toggle_offline')} goes online."
            )

    @property
    def _page_in_view(self) -> Page | None:
        return self._desk.page.page if self._desk.last_reader == "page" else None

    def _failed(self) -> _Failed | None:
        """The failure that the reader shows."""
        if page := self._page_in_view:
            return _Failed(page.job, page.url, page.failure) if page.failure else None
        turn = self._research.turn
        return _Failed(turn, turn.url, turn.failure) if turn and turn.failure else None

    def _show_retry(self, job: Job) -> None:
        """It takes the place of the failure, which is not worth going back to."""
        if job.question:
            self._desk.show("answer")
        else:
            self._show(Page(job, fragment=job.url.partition("#")[2]))

    def _show(self, page: Page) -> None:
        page.refusal = self._research.refusal(page.url) if page.source else None
        self._desk.page.show_page(page)
        self._desk.show("page")

    def _here(self) -> _Stop:
        desk, page = self._desk, self._page_in_view
        view = page.view if page else "main content"
        bookmark = (desk.page if page else desk.answer).bookmark()
        return _Stop(desk.tab, desk.focused, self._research.turn, page, view, bookmark)

    def _travel(self, source: list[_Stop], other: list[_Stop], at_the_end: str) -> None:
        if not source:
            self._shell.tell(at_the_end)
            return
        other.append(self._here())
        stop, desk = source.pop(), self._desk
        if stop.turn in self._research.turns:
            self._research.turn = stop.turn
        if stop.page:
            stop.page.view = stop.view
            self._show(stop.page)
        else:
            desk.show("answer")
        (desk.page if stop.page else desk.answer).restore(stop.bookmark)
        desk.show(stop.tab)
        if stop.focused in (desk.results, desk.sources, desk.trace):
            desk.go_to(stop.focused)
