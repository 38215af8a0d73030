"""A failure's next step, as the app words it: with a key where a command names a flag."""

from webtui.core.errors import Failure
from webtui.core.remedies import Remedy
from webtui.tui.actions import Action
from webtui.tui.keymap import Keymap

_IN_THE_APP: dict[Remedy, tuple[str, *tuple[Action, ...]]] = {
    Remedy.TRY_HTTP: ("If the site has no https, press {} to read it unencrypted.", Action.READ_OVER_HTTP),
    Remedy.ONLY_HTTP: (
        "The site has it only over http. Press {} to read it unencrypted.",
        Action.READ_OVER_HTTP,
    ),
    Remedy.FOLLOW_REDIRECT: ("Press {} to follow it.", Action.FOLLOW_REDIRECT),
    Remedy.GO_ONLINE: ("Press {} to go online, then try again.", Action.TOGGLE_OFFLINE),
    Remedy.WORK_OFFLINE: ("Press {} to work offline, from the library.", Action.TOGGLE_OFFLINE),
    Remedy.SHOW_RULES: ("{} shows the rules, and {} switches agent.", Action.SHOW_RULES, Action.SWITCH_AGENT),
    Remedy.TRUNCATE: ("Or choose the truncated mode with {}.", Action.CYCLE_MODE),
    Remedy.RENDER: ("Press {} to read it with your browser.", Action.RENDER),
}


def next_step(failure: Failure, keymap: Keymap) -> str:
    """Plain text, with keys in backticks."""
    if failure.remedy not in _IN_THE_APP:
        return failure.hint
    sentence, *actions = _IN_THE_APP[failure.remedy]
    keys = (f"`{keymap.hint(action)}`" for action in actions)
    return f"{failure.advice} {sentence.format(*keys)}".strip()
