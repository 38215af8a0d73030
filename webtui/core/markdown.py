"""The one markdown dialect that the converter writes and everything else reads.

It is CommonMark with pipe tables and strikethrough, and no raw HTML.
"""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_INLINE_SYNTAX = re.compile(r"[\\`*\[\]]|(?<![^\W_])_|_(?![^\W_])|<(?=[A-Za-z/!?])|&(?=#?\w+;)|~(?=~)")
_BLOCK_START = re.compile(r"^(?P<number>\d*)(?P<mark>(?<=\d)[.)](?=\s|$)|^[-+#>=|~])")
_BACKTICKS = re.compile(r"`+")
_CODE_ESCAPE_OR_TARGET = r"(?<!`)(?P<ticks>`++)(?P<code>.+?)(?P=ticks)|\\(?P<escaped>\W|_)|\]\([^()\s]*\)"
_UNSAFE_IN_TARGET = str.maketrans({"(": "%28", ")": "%29", " ": "%20", "<": "%3C", ">": "%3E", "\\": "%5C"})


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # 30 ms, which a cached fetch does not need

    return MarkdownIt("commonmark", {"html": False, "maxNesting": 40}).enable(["table", "strikethrough"])


def escape(text: str) -> str:
    """Keep `text` from being read as inline markup."""
    return _INLINE_SYNTAX.sub(r"\\\g<0>", text)


def escape_line(text: str) -> str:
    """Like `escape`, for text that starts a line, where it could also open a block."""
    return _BLOCK_START.sub(r"\g<number>\\\g<mark>", escape(text))


def without_markup(markdown: str, marks: str = "*[") -> str:
    """Roughly the plain text, where a full parse is too slow. Each of `marks` is dropped outside code."""
    markup = re.compile(f"{_CODE_ESCAPE_OR_TARGET}|[{re.escape(marks)}]", re.DOTALL)
    return markup.sub(lambda found: found["code"] or found["escaped"] or "", markdown)


def link(label: str, url: str) -> str:
    return f"[{escape(label)}]({url.translate(_UNSAFE_IN_TARGET)})"


def fenced(code: str, language: str = "") -> str:
    """A code block that `code` cannot close."""
    fence = "`" * max(3, 1 + max(map(len, _BACKTICKS.findall(code)), default=0))
    return f"{fence}{language}\n{code}\n{fence}"
