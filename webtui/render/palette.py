"""What each role looks like."""

from collections.abc import Mapping

from rich.style import Style

from webtui.render.flow import Roles

DEFAULT_STYLES = {
    "title": "bold blue",
    "heading": "bold blue",
    "subheading": "bold",
    "strong": "bold",
    "emphasis": "italic",
    "struck": "strike",
    "muted": "dim",
    "marker": "blue",
    "rule": "dim",
    "link": "underline blue",
    "citation": "bold cyan",
    "warning": "yellow",
    "code": "cyan",
    "code_block": "none",
    "comment": "dim italic",
    "keyword": "magenta",
    "string": "green",
    "number": "yellow",
    "function": "blue",
    "type": "cyan",
    "quote": "black on yellow",
    "match": "black on cyan",
    "current_match": "bold black on green",
    "current_link": "reverse",
    "selection": "reverse",
}
"""Every role, in the terminal's own colours. A theme overrides any of them."""


class Palette:
    def __init__(self, styles: Mapping[str, str] | None = None, base: Style | None = None) -> None:
        self._styles = {**DEFAULT_STYLES, **(styles or {})}
        self._combined: dict[Roles, Style] = {(): base or Style()}

    def style(self, roles: Roles) -> Style:
        if roles not in self._combined:
            self._combined[roles] = self.style(roles[:-1]) + Style.parse(self._styles[roles[-1]])
        return self._combined[roles]
