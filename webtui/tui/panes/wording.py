"""The app's own messages, as markdown for a viewer."""

import re
from collections.abc import Iterable, Iterator

from webtui.core.errors import Failure
from webtui.core.markdown import escape
from webtui.core.text import one_line
from webtui.tui.actions import Action
from webtui.tui.keymap import Keymap
from webtui.tui.remedies import next_step


def as_text(text: str) -> str:
    """Any text as one paragraph that shows exactly that text."""
    return re.sub(r"^(\d*)([#>+=.)-])", r"\1\\\2", escape(one_line(text)))


def key(keymap: Keymap, action: Action) -> str:
    return f"`{keymap.hint(action)}`"


def failure_markdown(failure: Failure, keymap: Keymap) -> str:
    return f"**✗** {as_text(failure.message)}\n\n{_with_code(next_step(failure, keymap))}"


def notes_markdown(notes: Iterable[str]) -> Iterator[str]:
    return (f"*Note:* {_with_code(note)}" for note in notes)


def _with_code(text: str) -> str:
    """A key or a command keeps its backticks, unless escaping has changed what is between them."""
    return re.sub(r"\\`([\w +=]+)\\`", r"`\1`", as_text(text))
