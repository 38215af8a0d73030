"""The next steps that depend on the front: a flag in a command is a key in the app."""

from enum import StrEnum, auto


class Remedy(StrEnum):
    TRY_HTTP = auto()
    ONLY_HTTP = auto()
    FOLLOW_REDIRECT = auto()
    GO_ONLINE = auto()
    WORK_OFFLINE = auto()
    SHOW_RULES = auto()
    TRUNCATE = auto()
    RENDER = auto()


# The commands' wording is here, below the fronts, because the JSON and history's exports use it too.
IN_A_COMMAND = {
    Remedy.TRY_HTTP: "If the site has no https, give its http:// URL with --allow-http.",
    Remedy.ONLY_HTTP: "The site has it only over http. Fetch that URL with --allow-http.",
    Remedy.FOLLOW_REDIRECT: "Add --follow to read it, or fetch that URL.",
    Remedy.GO_ONLINE: "Fetch it again without --offline.",
    Remedy.WORK_OFFLINE: "With --offline, the library answers.",
    Remedy.SHOW_RULES: "`webtui rules list` shows the rules in force.",
    Remedy.TRUNCATE: "Or use the truncated mode.",
    Remedy.RENDER: "Add --render to read it with your browser.",
}
