"""The line of text being gathered, and what inline elements do to it."""

from collections.abc import Callable

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from webtui.core.text import one_line
from webtui.extract.dom import elements
from webtui.extract.dom.elements import Attributes
from webtui.extract.dom.links import Base
from webtui.extract.syntax import PLAIN, Run, Style, inline

_EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*", "del": "~~", "s": "~~", "strike": "~~"}


class Line:
    """Each rule says whether to read the element's children. The walk restores `style` after them."""

    def __init__(self, base: Base) -> None:
        self.base = base
        self.runs: list[Run] = []
        self.style = PLAIN
        self.is_title = False
        self._card_link = ""

    def take(self) -> tuple[str, int, int]:
        """End the line. Returns its markdown, the size of its text, and the size of its links."""
        runs, self.runs = self.runs, []
        # A link that is still open wraps a card of several lines. Its address is worth giving once.
        link = self.style.link
        if link and link == self._card_link and not self.is_title:
            text, size, _ = inline([(replace(style, link=""), text) for style, text in runs])
            return text, size, size
        text, size, linked = inline(runs)
        self._card_link = link if size else ""
        return text, size, linked

    def link(self, node: LexborNode, attributes: Attributes) -> bool:
        href = attributes.get("href")
        if href is None:
            return True
        if "#" in href and elements.is_permalink(node, attributes):
            return False
        emphasis, code = self.style.emphasis, self.style.code
        # A heading reads better without a link to itself, and a signature without links to its types.
        if not (self.is_title and (code or href.startswith("#"))):
            self.style = Style(self.base.absolute(href), emphasis, code)
        return True

    def emphasis(self, node: LexborNode, attributes: Attributes) -> bool:
        marker = _EMPHASIS[node.tag or ""]
        # Markers are never nested. Striking out changes the meaning, so it wins.
        if not (self.style.code or self.is_title) and (not self.style.emphasis or marker == "~~"):
            self.style = Style(self.style.link, marker)
        return True

    def code(self, node: LexborNode, attributes: Attributes) -> bool:
        self.style = Style(self.style.link, self.style.emphasis, code=True)
        return True

    def superscript(self, node: LexborNode, attributes: Attributes) -> bool:
        # Without a mark, 2<sup>32</sup> would read as 232.
        follows_word = self.runs and self.runs[-1][1][-1:].isalnum()
        if follows_word and node.text(deep=False).lstrip("-−").isdigit():
            self.runs.append((self.style, "^"))
        return True

    def span(self, node: LexborNode, attributes: Attributes) -> bool:
        # A style sheet often sets neighbouring spans apart: "Acme" and "Kettle" are not "AcmeKettle".
        if self.runs and self.runs[-1][1][-1:].islower() and not self.style.code:
            before = node.prev
            if before and before.tag == "span" and node.text(deep=False)[:1].isupper():
                self.runs.append((self.style, " "))
        return True

    def image(self, node: LexborNode, attributes: Attributes) -> bool:
        if description := one_line(attributes.get("alt") or ""):
            reference = attributes.get("data-src") or attributes.get("src")
            source = self.base.absolute(reference) if reference else ""
            self.runs.append((Style(self.style.link, image=source), f" {description} "))
        return False

    def math(self, node: LexborNode, attributes: Attributes) -> bool:
        self.runs.append((Style(self.style.link, code=True), elements.formula(node)))
        return False

    def button(self, node: LexborNode, attributes: Attributes) -> bool:
        return elements.is_caption_button(node)


INLINE_RULES: dict[str, Callable[[Line, LexborNode, Attributes], bool]] = {
    **dict.fromkeys(_EMPHASIS, Line.emphasis),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), Line.code),
    "a": Line.link,
    "button": Line.button,
    "img": Line.image,
    "math": Line.math,
    "span": Line.span,
    "sup": Line.superscript,
}
