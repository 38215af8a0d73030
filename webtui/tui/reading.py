"""The actions that work on whatever is being read: find, the outline, copying and the browser."""

from webtui.core.text import counted, shorten
from webtui.core.url import Url, absolute_url
from webtui.tui.desk import Desk
from webtui.tui.navigation import Navigator
from webtui.tui.research import Research
from webtui.tui.shell import Shell


class ReadingActions:
    def __init__(self, shell: Shell, desk: Desk, research: Research, navigator: Navigator) -> None:
        self._shell, self._desk, self._research, self._navigator = shell, desk, research, navigator

    def do_find(self) -> None:
        self._desk.start_finding()

    def do_show_outline(self) -> None:
        from webtui.tui.panes.outline import outline

        reader = self._desk.reader
        if picker := outline(reader):
            self._shell.pick(picker, lambda offset: self._navigator.jump(reader, offset))
        else:
            self._shell.tell("There are no headings here.")

    def do_cycle_view(self) -> None:
        self._shell.tell("Open a page first: the views are those of a page.")

    def do_copy_code(self) -> None:
        if (code := self._desk.reader.select_next_code()) is None:
            self._shell.tell("There is no code block in view.")
        else:
            self._shell.copy(code, counted(len(code.splitlines()), "line"))

    def do_copy_selection(self) -> None:
        reader, keymap = self._desk.reader, self._shell.keymap
        if reader.selection:
            text = reader.document.text(reader.selection)
            self._shell.copy(text, counted(len(text), "character"))
        else:
            self._shell.tell(f"Nothing is selected. To quit, press {keymap.hint('quit')}.")

    def do_copy_answer(self) -> None:
        from webtui.engine.formats import answer_markdown

        turn = self._research.turn
        if turn and turn.outcome and turn.outcome.answer:
            self._shell.copy(answer_markdown(turn.outcome), "the answer")
        else:
            self._shell.tell("There is no finished answer to copy.")

    def do_copy_url(self) -> None:
        if url := self._url_or_complaint():
            self._shell.copy(str(url), shorten(str(url), 60))

    def do_open_in_browser(self) -> None:
        if url := self._url_or_complaint():
            self._shell.browse(url)

    def chosen_url(self, *, links: bool = False) -> str:
        """That of the chosen result, source or citation, or else of the page. Empty if there is none."""
        desk, turn = self._desk, self._research.turn
        for rows in (desk.results, desk.sources):
            if desk.focused is rows and rows.current:
                return rows.current.url
        link = desk.reader.visible_link()
        if link and isinstance(link.target, int):
            return turn.sources[link.target].url if turn and link.target in turn.sources else ""
        if link and links:
            return str(self._navigator.resolve(desk.reader, str(link.target)) or "")
        if desk.last_reader == "page" and desk.page.page:
            return desk.page.page.url
        return turn.url if turn else ""

    def _url_or_complaint(self) -> Url | None:
        if not (url := absolute_url(self.chosen_url(links=True))):
            self._shell.tell("Choose a web link, a result or a source, or open a page.")
        return url
