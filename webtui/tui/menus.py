"""The command palette, help, the list of jobs and the choice of theme."""

from textual.app import ComposeResult

from webtui.tui.actions import ACTIONS
from webtui.tui.panes.lists import job_entry
from webtui.tui.reader.document import LazyDocument
from webtui.tui.reader.pager import plain_document
from webtui.tui.reader.widget import Reader
from webtui.tui.research import Research
from webtui.tui.shell import Shell
from webtui.tui.widgets.dialogs import Dialog, Picker
from webtui.tui.widgets.painted import span
from webtui.tui.widgets.rows import Entry

_ABOUT_KEYS = "Letters are text in a field, and keys everywhere else. To rebind an id, set it under `[keys]`."


class Help(Dialog[None]):
    DEFAULT_CSS = "Help Reader { height: 100vh; max-height: 100%; } Help > Vertical { height: 92%; }"

    def __init__(self, markdown: str) -> None:
        super().__init__("Keys", "↑ ↓ and space scroll · esc closes")
        self.reader = Reader(LazyDocument(plain_document(markdown)))

    def compose(self) -> ComposeResult:
        yield self.box(self.reader)

    def do_help(self) -> None:
        self.close()


class Menus:
    def __init__(self, shell: Shell, research: Research) -> None:
        self._shell, self._research = shell, research

    def do_help(self) -> None:
        self._shell.push_screen(Help(f"{_ABOUT_KEYS}\n\n{self._shell.keymap.reference()}"))

    def do_command_palette(self) -> None:
        shell = self._shell
        entries = [
            Entry(
                action.id,
                [span(action.description)],
                [span("  ".join(shell.keymap.keys(action.id)), "accent")],
            )
            for action in ACTIONS.values()
        ]
        shell.pick(Picker("Commands", entries), shell.perform)

    def do_show_jobs(self) -> None:
        entries = [job_entry(job) for job in self._research.running]
        picker = Picker(
            "Jobs", entries, hint="enter cancels the job · esc closes", empty="Nothing is running."
        )
        self._shell.pick(picker, lambda job: job.cancel())

    def do_switch_theme(self) -> None:
        names = list(self._shell.themes.themes)
        entries = [Entry(name, [span(name)]) for name in names]
        self._shell.pick(Picker("Theme", entries, cursor=names.index(self._shell.theme)), self._use_theme)

    def _use_theme(self, name: str) -> None:
        from webtui.config.edit import save_theme

        self._shell.theme = name
        with self._shell.reporting():
            save_theme(self._shell.settings.path, name)
