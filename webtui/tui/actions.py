"""Every action of the app, in one table.

It feeds the keys, the footer, F1 help, the command palette, `[keys]` and the manual. An action's id is
its name in lower case. The ids are config keys, so they can never change.
"""

from collections.abc import Callable, Mapping
from enum import Enum, StrEnum, auto


class Group(StrEnum):
    ASKING = auto()
    PANES = auto()
    MOVING = auto()
    READING = auto()
    THREADS = auto()
    APP = auto()


class Action(Enum):
    def __init__(self, group: Group, keys: str, description: str, label: str = "") -> None:
        """`keys` are the default ones, with spaces between them. `label` is its name in the footer."""
        self.id = self.name.lower()
        self.group, self.keys, self.description, self.label = group, keys.split(), description, label

    FOCUS_SEARCH = Group.ASKING, "ctrl+l s", "Type a question or a follow-up", "Search"
    FOCUS_SITES = Group.ASKING, "S", "Filter the search by site"
    CYCLE_SINCE = Group.ASKING, "f6", "Search only the past day, week, month or year"
    CYCLE_DEPTH = Group.ASKING, "f7", "Change the depth: quick, normal or deep"
    TOGGLE_MODEL = Group.ASKING, "ctrl+y M", "Switch between the model's answers and excerpts"
    ASK_PAGE = Group.ASKING, "A", "Ask about this page", "Ask page"
    MORE_EXCERPTS = Group.ASKING, "+ =", "Show more excerpts", "More"
    FOCUS_FETCH = Group.ASKING, "ctrl+o e", "Type a URL to fetch", "Fetch"
    CYCLE_MODE = Group.ASKING, "f8 m", "Change the fetch mode", "Mode"
    FOLLOW_REDIRECT = Group.ASKING, "F", "Follow the reported redirect"
    READ_OVER_HTTP = Group.ASKING, "U", "Try the failed page over plain http, unencrypted"
    TOGGLE_OFFLINE = Group.ASKING, "f12", "Work offline, or go online again"
    CANCEL = Group.ASKING, "escape", "Close a dialog, cancel the newest job, or stop asking about a page"
    SHOW_JOBS = Group.ASKING, "J", "List the running jobs, to cancel one"

    NEXT_PANE = Group.PANES, "tab", "Go to the next field or pane", "Next"
    PREVIOUS_PANE = Group.PANES, "shift+tab", "Go to the previous field or pane"
    SHOW_RESULTS = Group.PANES, "f2 r", "Show the search results", "Results"
    SHOW_ANSWER = Group.PANES, "f3 a", "Show the answer", "Answer"
    SHOW_PAGE = Group.PANES, "f4 p", "Show the page"
    SHOW_TRACE = Group.PANES, "ctrl+t t", "Show the trace, with usage and cost", "Trace"
    FOCUS_SOURCES = Group.PANES, "f5", "List all the sources", "Sources"
    ZOOM = Group.PANES, "z", "Give the reader the whole window, or undo that", "Zoom"

    LINE_DOWN = Group.MOVING, "down j", "Go down a line, or recall a later input"
    LINE_UP = Group.MOVING, "up k", "Go up a line, or recall an earlier input", "Recall"
    PAGE_DOWN = Group.MOVING, "pagedown space f ctrl+f", "Go down a screen"
    PAGE_UP = Group.MOVING, "pageup b", "Go up a screen"
    HALF_PAGE_DOWN = Group.MOVING, "d ctrl+d", "Go down half a screen"
    HALF_PAGE_UP = Group.MOVING, "u ctrl+u", "Go up half a screen"
    GO_TO_TOP = Group.MOVING, "g home", "Go to the top"
    GO_TO_BOTTOM = Group.MOVING, "G end", "Go to the bottom"

    OPEN = Group.READING, "enter", "Open the chosen result, source, link or citation", "Open"
    NEXT_LINK = Group.READING, "right l", "Choose the next link or citation", "Link"
    PREVIOUS_LINK = Group.READING, "left h", "Choose the previous link or citation"
    GO_BACK = Group.READING, "backspace alt+left H", "Go back", "Back"
    GO_FORWARD = Group.READING, "L alt+right", "Go forward"
    FIND = Group.READING, "/", "Find words", "Find"
    FIND_NEXT = Group.READING, "n", "Go to the next match"
    FIND_PREVIOUS = Group.READING, "N", "Go to the previous match"
    SHOW_OUTLINE = Group.READING, "o", "Jump to a heading", "Outline"
    CYCLE_VIEW = Group.READING, "v", "Switch view: main content, whole page, what the answerer saw", "View"
    RELOAD = Group.READING, "ctrl+e", "Fetch the page again, skipping the cache"
    RENDER = Group.READING, "E", "Fetch the page again, running its JavaScript"
    OPEN_IN_BROWSER = Group.READING, "O", "Open the chosen link, or the page, in the browser"
    COPY_URL = Group.READING, "y", "Copy the chosen link, or else the page's URL or the answer", "Copy"
    COPY_ANSWER = Group.READING, "Y", "Copy the answer with its sources"
    COPY_CODE = Group.READING, "c", "Copy the first code block in view; again for the next"
    COPY_SELECTION = Group.READING, "ctrl+c", "Copy the text selected with the mouse"

    NEW_THREAD = Group.THREADS, "ctrl+n", "Start a new thread", "New"
    PREVIOUS_TURN = Group.THREADS, "[", "Show the previous turn of the thread"
    NEXT_TURN = Group.THREADS, "]", "Show the next turn of the thread"
    SHOW_HISTORY = Group.THREADS, "ctrl+r", "Search and resume saved threads", "History"
    EXPORT_THREAD = Group.THREADS, "ctrl+s", "Export this thread, or the one chosen in history"
    DELETE_THREAD = Group.THREADS, "f9", "Delete this thread, or the one chosen in history"

    SWITCH_AGENT = Group.APP, "ctrl+g", "Switch agent", "Agent"
    SHOW_RULES = Group.APP, "R", "Show the rules in force, to remove a denied site"
    DENY_SITE = Group.APP, "D", "Deny the site of the chosen result or source, or of the page"
    SWITCH_THEME = Group.APP, "T", "Switch theme"
    COMMAND_PALETTE = Group.APP, "ctrl+p :", "List every action", "Commands"
    HELP = Group.APP, "f1 ?", "Show the keys", "Help"
    QUIT = Group.APP, "ctrl+q q", "Quit", "Quit"


ACTIONS = {action.id: action for action in Action}
Handlers = Mapping[Action, Callable[[], object]]


class Performer:
    """A widget, a dialog or a set of commands. An action goes to the nearest one that handles it."""

    def handlers(self) -> Handlers:
        return {}
