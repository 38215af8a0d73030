"""Every action of the app, in one table.

It feeds the keys, the footer, F1 help, the command palette, `[keys]` and the manual. The ids are
config keys, so they can never change. An action runs the nearest method named `do_<id>`.
"""

from typing import NamedTuple


class Action(NamedTuple):
    id: str
    keys: str
    """The default keys, with spaces between them."""
    description: str
    label: str = ""
    """Its name in the footer."""


ASKING = (
    Action("focus_search", "ctrl+l s", "Type a question or a follow-up", "Search"),
    Action("focus_sites", "S", "Filter the search by site"),
    Action("focus_fetch", "ctrl+o e", "Type a URL to fetch", "Fetch"),
    Action("cycle_mode", "f8 m", "Change the fetch mode", "Mode"),
    Action("follow_redirect", "F", "Follow the reported redirect"),
    Action("read_over_http", "U", "Try the failed page over plain http, unencrypted"),
    Action("toggle_offline", "f12", "Work offline, or go online again"),
    Action("cancel", "escape", "Close a dialog, or cancel the newest job"),
    Action("show_jobs", "J", "List the running jobs, to cancel one"),
)
PANES = (
    Action("next_pane", "tab", "Go to the next field or pane", "Next"),
    Action("previous_pane", "shift+tab", "Go to the previous field or pane"),
    Action("show_results", "f2 r", "Show the search results", "Results"),
    Action("show_answer", "f3 a", "Show the answer", "Answer"),
    Action("show_page", "f4 p", "Show the page"),
    Action("show_trace", "ctrl+t t", "Show the trace, with usage and cost", "Trace"),
    Action("focus_sources", "f5", "Go to the sources"),
    Action("zoom", "z", "Give the reader the whole window, or undo that", "Zoom"),
)
MOVING = (
    Action("line_down", "down j", "Go down a line, or recall a later input"),
    Action("line_up", "up k", "Go up a line, or recall an earlier input", "Recall"),
    Action("page_down", "pagedown space f ctrl+f", "Go down a screen"),
    Action("page_up", "pageup b", "Go up a screen"),
    Action("half_page_down", "d ctrl+d", "Go down half a screen"),
    Action("half_page_up", "u ctrl+u", "Go up half a screen"),
    Action("go_to_top", "g home", "Go to the top"),
    Action("go_to_bottom", "G end", "Go to the bottom"),
)
READING = (
    Action("open", "enter", "Open the chosen result, source, link or citation", "Open"),
    Action("next_link", "right l", "Choose the next link or citation", "Link"),
    Action("previous_link", "left h", "Choose the previous link or citation"),
    Action("go_back", "backspace alt+left H", "Go back", "Back"),
    Action("go_forward", "L alt+right", "Go forward"),
    Action("find", "/", "Find words", "Find"),
    Action("find_next", "n", "Go to the next match"),
    Action("find_previous", "N", "Go to the previous match"),
    Action("show_outline", "o", "Jump to a heading", "Outline"),
    Action("cycle_view", "v", "Switch view: main content, whole page, what the answerer saw", "View"),
    Action("reload", "ctrl+e", "Fetch the page again, skipping the cache"),
    Action("open_in_browser", "O", "Open the chosen link, or the page, in the browser"),
    Action("copy_url", "y", "Copy the URL of the chosen link, or of the page"),
    Action("copy_answer", "Y", "Copy the answer with its sources"),
    Action("copy_code", "c", "Copy the first code block in view; again for the next"),
    Action("copy_selection", "ctrl+c", "Copy the text selected with the mouse"),
)
THREADS = (
    Action("new_thread", "ctrl+n", "Start a new thread", "New"),
    Action("previous_turn", "[", "Show the previous turn of the thread"),
    Action("next_turn", "]", "Show the next turn of the thread"),
    Action("show_history", "ctrl+r", "Search and resume saved threads", "History"),
    Action("export_thread", "ctrl+s", "Export this thread, or the one chosen in history"),
    Action("delete_thread", "f9", "Delete this thread, or the one chosen in history"),
)
APP = (
    Action("switch_agent", "ctrl+g", "Switch agent", "Agent"),
    Action("show_rules", "R", "Show the rules in force, to remove a denied site"),
    Action("deny_site", "D", "Deny the site of the chosen result or source, or of the page"),
    Action("switch_theme", "T", "Switch theme"),
    Action("command_palette", "ctrl+p :", "List every action", "Commands"),
    Action("help", "f1 ?", "Show the keys", "Help"),
    Action("quit", "ctrl+q", "Quit", "Quit"),
)

GROUPS = {
    "Asking": ASKING,
    "Panes": PANES,
    "Moving": MOVING,
    "Reading": READING,
    "Threads": THREADS,
    "App": APP,
}
ACTIONS = {action.id: action for group in GROUPS.values() for action in group}
