"""Themes are TOML files: ours, and those in the user's folder."""

import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from rich.errors import StyleSyntaxError
from rich.style import Style
from textual.color import Color, ColorParseError
from textual.theme import Theme

from webtui.config.mistakes import suggestion
from webtui.render.palette import DEFAULT_STYLES, Palette

DEFAULT_THEME = "webtui-dark"
_PACKAGE = Path(__file__).parent.parent
# A wheel holds the folder inside the package; a checkout, beside it.
_BUILT_IN = _PACKAGE / "themes" if (_PACKAGE / "themes").is_dir() else _PACKAGE.parent / "themes"
_TEXT_COLORS = ("primary", "accent", "success", "warning", "error")
_COLORS = ("background", "foreground", "surface", "muted", "border", "cursor", *_TEXT_COLORS)


class Themes:
    def __init__(self, user_folder: Path) -> None:
        self.themes: dict[str, Theme] = {}
        self.problems: list[str] = []
        self._styles: dict[str, dict[str, str]] = {}
        self._built_in = {
            path.stem: tomllib.loads(path.read_text()) for path in sorted(_BUILT_IN.glob("*.toml"))
        }
        for name, data in self._built_in.items():
            self._add(name, data)
        for path in sorted(user_folder.glob("*.toml")):
            try:
                self._add(path.stem, self._read(path))
            except (OSError, ValueError) as error:
                self.problems.append(f"The theme {path} was skipped: {error}")

    def palette(self, name: str, base: Style) -> Palette:
        return Palette(self._styles[name], base)

    def _read(self, path: Path) -> dict[str, Any]:
        """A user's theme, checked, with what it leaves out taken from the built-in theme of its kind."""
        if "," in path.stem:
            raise ValueError("its name has a comma.")
        data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        _check(data)
        kind = "terminal" if data.get("ansi") else "dark" if data.get("dark", True) else "light"
        base = self._built_in[f"webtui-{kind}"]
        return data | {table: base.get(table, {}) | data.get(table, {}) for table in ("colors", "reader")}

    def _add(self, name: str, data: dict[str, Any]) -> None:
        colors, ansi = data["colors"], data.get("ansi", False)
        self.themes[name] = Theme(
            name,
            **{key: colors[key] for key in (*_TEXT_COLORS, "background", "foreground", "surface")},
            dark=data.get("dark", True),
            ansi=ansi,
            text_alpha=1,
            variables={
                "text-disabled": colors["muted"],
                "text-muted": colors["muted"],
                "border-blurred": colors["border"],
                "input-selection-background": "ansi_blue" if ansi else colors["cursor"],
                "ansi-background": "ansi_black",
                "ansi-foreground": "ansi_white",
            },
        )
        # Lists and bars are painted like the reader, so the frame's colours are roles too.
        styles = {key: _rich_color(colors[key]) for key in _TEXT_COLORS}
        styles["cursor"] = "bold" if ansi else f"on {_rich_color(colors['cursor'])}"
        self._styles[name] = styles | data.get("reader", {})


def _rich_color(color: str) -> str:
    parsed = Color.parse(color)
    return color.removeprefix("ansi_") if parsed.ansi is not None else parsed.hex6


def _check(data: dict[str, Any]) -> None:
    _check_names("", data, ("dark", "ansi", "colors", "reader"))
    for key in ("dark", "ansi"):
        if not isinstance(data.get(key, True), bool):
            raise ValueError(f"{key} must be true or false.")
    for table, names, parse, example in (
        ("colors", _COLORS, Color.parse, '"#7db4f5"'),
        ("reader", DEFAULT_STYLES, Style.parse, '"bold #7db4f5 on #14171f"'),
    ):
        if not isinstance(values := data.get(table, {}), dict):
            raise ValueError(f"{table} must be a table, written [{table}].")
        _check_names(f"{table}.", values, names)
        for key, value in values.items():
            try:
                parse(value if isinstance(value, str) else "?")
            except (ColorParseError, StyleSyntaxError, ValueError) as error:
                raise ValueError(f"{table}.{key}: {value!r} should look like {example}.") from error


def _check_names(prefix: str, table: dict[str, Any], valid: Collection[str]) -> None:
    for key in table:
        if key not in valid:
            raise ValueError(f"{prefix}{key} is not a key. {suggestion(key, valid)}")
