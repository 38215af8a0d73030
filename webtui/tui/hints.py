"""The engine's hints name flags and commands. In the app, each becomes a key."""

import re

from webtui.core.errors import Failure
from webtui.tui.keymap import Keymap

_PLAIN_HTTP = "If the site has no https, press `{read_over_http}` to read it unencrypted."
# By a failure's code, and then by what a sentence of its hint mentions.
_BY_CODE = {
    "redirected": "Press `{follow_redirect}` to follow it.",
    "offline": "Press `{toggle_offline}` to go online, then try again.",
}
_BY_MENTION = {
    "--allow-http": _PLAIN_HTTP,
    "--offline": "Press `{toggle_offline}` to work offline, from the library.",
    "webtui rules list": "`{show_rules}` shows the rules, and `{switch_agent}` switches agent.",
    "truncated mode": "Choose the truncated mode with `{cycle_mode}`, or raise fetch.timeout_seconds.",
}
_UNREACHED = ("network", "tls", "timeout", "proxy")


def next_step(failure: Failure, keymap: Keymap, was_upgraded: bool = False) -> str:
    """Plain text, with keys in backticks. `was_upgraded` is for an http URL that was tried as https."""

    def with_keys(sentence: str) -> str:
        return re.sub(r"{(\w+)}", lambda action: keymap.hint(action[1]), sentence)

    def reworded(sentence: str) -> str:
        return next((with_keys(ours) for flag, ours in _BY_MENTION.items() if flag in sentence), sentence)

    if failure.code == "redirected" and needs_plain_http(failure):
        return with_keys("The site has it only over http. Press `{read_over_http}` to read it unencrypted.")
    if failure.code in _BY_CODE:
        return with_keys(_BY_CODE[failure.code])
    sentences = [reworded(sentence) for sentence in re.split(r"(?<=\.) ", failure.hint)]
    if was_upgraded and failure.code in _UNREACHED and not needs_plain_http(failure):
        sentences.append(with_keys(_PLAIN_HTTP))
    return " ".join(sentences)


def needs_plain_http(failure: Failure) -> bool:
    return "--allow-http" in failure.hint
