"""Finding words on a page, whatever their markup, spacing, case and quote style."""

import html
import re
import unicodedata
from bisect import bisect_right
from itertools import accumulate

from msgspec import Struct

from webtui.core.page import Document

# A number is one token, so "5" is not found in "50" or "5.5". Unspaced scripts go by character.
_TOKEN = re.compile(
    r"(?P<markup>\]\([^()\s]*\)|^[\s>]*(?:(?:[-+*]|\d{1,3}[.)]|#{1,6})\s+)?|[*`~\\|\[\]_\u00ad\u200b])"
    r"|&#?\w{2,8};|\d+(?:[.,]\d+)+|(?:[^\W_\u0e00-\u0eff\u3040-\u9fff]|`(?=\w))+|\S",
    re.MULTILINE,
)
_SAME = str.maketrans(dict.fromkeys('“”„«»‘’‚"「」', "'") | dict.fromkeys("‐‑–—−", "-") | {"`": ""})


class Token(Struct, frozen=True, gc=False):
    text: str
    start: int
    end: int


def tokens(text: str) -> list[Token]:
    return [
        Token(_plain(found[0]), *found.span()) for found in _TOKEN.finditer(text) if found["markup"] is None
    ]


def _plain(token: str) -> str:
    token = html.unescape(token) if token[0] == "&" else token
    return (token if token.isascii() else unicodedata.normalize("NFKC", token)).casefold().translate(_SAME)


def phrase(words: list[Token]) -> str:
    return f" {' '.join(word.text for word in words)} "


class PageWording:
    """A document's words, with the way back to the lines that they stand on."""

    def __init__(self, document: Document) -> None:
        lines = document.markdown.splitlines(keepends=True)
        plain = [
            " ".join([*(_plain(found[0]) for found in _TOKEN.finditer(line) if found["markup"] is None), ""])
            for line in lines
        ]
        self._text = " " + "".join(plain) + phrase(tokens(document.title))
        self._plain_starts = list(accumulate(map(len, plain), initial=0))
        self._line_starts = list(accumulate(map(len, lines), initial=0))
        self._found: dict[str, bool] = {}

    def holds(self, words: list[Token]) -> bool:
        # A streamed answer is checked again with each new piece, so the same phrases keep coming.
        if (text := phrase(words)) not in self._found:
            self._found[text] = text in self._text
        return self._found[text]

    def offset_of(self, parts: list[list[Token]]) -> int | None:
        """Where the line with the first part starts, if every part is on the page, in order."""
        position, first = 0, None
        for part in parts:
            if not self.holds(part) or (position := self._text.find(phrase(part), position)) < 0:
                return None
            first = position if first is None else first
            position += len(phrase(part)) - 1
        line = bisect_right(self._plain_starts, first or 0) - 1
        return self._line_starts[line] if line < len(self._line_starts) - 1 else 0
