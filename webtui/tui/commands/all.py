"""Every set of commands, built on the same app, panes and session."""

from webtui.tui.base_app import BaseApp
from webtui.tui.commands.asking import AskingCommands
from webtui.tui.commands.choices import ChoiceCommands
from webtui.tui.commands.focus import FocusCommands
from webtui.tui.commands.menus import MenuCommands
from webtui.tui.commands.navigation import Navigator
from webtui.tui.commands.reading import ReadingCommands
from webtui.tui.commands.rules import RuleCommands
from webtui.tui.commands.threads import ThreadCommands
from webtui.tui.panes.container import Panes
from webtui.tui.session import Session


class Commands:
    def __init__(self, app: BaseApp, panes: Panes, session: Session) -> None:
        self.navigator = Navigator(app, panes, session)
        self.asking = AskingCommands(app, panes, session, self.navigator)
        reading = ReadingCommands(app, panes, session, self.navigator)
        self.performers = (
            FocusCommands(panes),
            self.navigator,
            self.asking,
            ChoiceCommands(app, session),
            reading,
            ThreadCommands(app, panes, session, self.navigator),
            RuleCommands(app, session, reading.chosen_url),
            MenuCommands(app, session),
        )
