"""The app's own messages, as markdown for a reader."""

import re
from collections.abc import Iterable, Iterator

from webtui.core.answer import LOCAL
from webtui.core.errors import Failure
from webtui.core.markdown import escape
from webtui.core.text import one_line
from webtui.tui.keymap import Keymap


def as_text(text: str) -> str:
    """Any text as one paragraph that shows exactly that text."""
    return re.sub(r"^(\d*)([#>+=.)-])", r"\1\\\2", escape(one_line(text)))


def key(keymap: Keymap, action: str) -> str:
    return f"`{keymap.hint(action)}`"


def failure_markdown(failure: Failure, keymap: Keymap) -> str:
    hint = as_text(failure.hint)
    if failure.code == "redirected":
        hint = f"Press {key(keymap, 'follow_redirect')} to follow it."
    return f"**✗** {as_text(failure.message)}\n\n{hint}"


def notes_markdown(notes: Iterable[str]) -> Iterator[str]:
    return (f"*Note:* {as_text(note)}" for note in notes)


def welcome_markdown(keymap: Keymap, searchers: list[str], answerer: str, problems: list[str]) -> str:
    fallbacks = f"; if that fails, to {', then '.join(searchers[1:])}" if searchers[1:] else ""
    if answerer == LOCAL:
        answerer = "the pages themselves, as excerpts. Set ANTHROPIC_API_KEY for answers written by Claude"
    paragraphs = [
        "## Ask the web, and see the evidence",
        *(f"**✗** {as_text(problem)}" for problem in problems),
        f"Type a question and press Enter. To read one page, press {key(keymap, 'focus_fetch')}.",
        f"- **Your question goes to** {as_text(searchers[0] + fallbacks)}.\n- **Answers come from** {as_text(answerer)}.",
        f"In an answer, {key(keymap, 'open')} opens the cited page at the passage, "
        f"{key(keymap, 'next_link')} chooses another citation, and {key(keymap, 'go_back')} comes back.",
    ]
    return "\n\n".join(paragraphs)
