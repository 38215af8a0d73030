"""Error messages in a question. A page about something else has their words too, but not in their order."""

import re

from webtui.passages.copies import tokens

_NAMES = re.compile(
    r"\b(?:[A-Z]\w+(?:Error|Exception)|E[A-Z]{4,12}|[A-Z]{1,3}-?\d{4,5}|[A-Z]{3,}(?:_[A-Z]+)+)\b"
)
_MESSAGE = re.compile(r"(?:\b(?i:error|fatal|panic|exception)(?:\[\w+\])?|\w(?:Error|Exception)|ERR!): +(.+)")
_RUN = 4
_SEARCHED_CHARACTERS = 1_000_000


def lacks_the_error(question: str, markdown: str) -> bool:
    """Whether `question` holds an error message of which a page has no run of words, nor its name or code."""
    if not (message := _MESSAGE.search(question)):
        return False
    markdown = markdown[:_SEARCHED_CHARACTERS]
    if any(name in markdown for name in _NAMES.findall(question)):
        return False
    # A message starts with its fixed words, and goes on with the particulars.
    words, page = tokens(message[1])[: _RUN + 2], f" {' '.join(tokens(markdown))} "
    runs = (words[at : at + _RUN] for at in range(max(len(words) - _RUN + 1, 1)))
    return not any(f" {' '.join(run)} " in page for run in runs)
