"""Which key runs which action, once the user's `[keys]` are laid over the defaults."""

import re
from collections.abc import Mapping
from pathlib import Path

from textual.keys import REPLACED_KEYS, Keys, format_key, key_to_character

from webtui.config.mistakes import suggestion
from webtui.core.markdown import escape
from webtui.tui.actions import ACTIONS, Action, Group

_NAMED_KEYS = {key.value for key in Keys} | {"alt+left", "alt+right", "alt+up", "alt+down"}
# A terminal sends these as another key, or not at all.
_LOST_KEYS = re.compile(r"ctrl\+[him\d]|(?:ctrl|shift|alt)\+enter|alt\+.|ctrl\+shift\+.")
_EDITING_KEYS = re.compile(r"enter|backspace|delete|left|right|home|end|ctrl\+[acdekuvwx]")
_SPELLINGS = {"esc": "escape", "return": "enter", "pgup": "pageup", "pgdn": "pagedown", "del": "delete"}


class Keymap:
    def __init__(self, rebound: Mapping[str, list[str] | str], config_path: Path) -> None:
        self.problems: list[str] = []
        """Bindings that were skipped. The action then keeps its default keys."""
        self._actions: dict[str, Action] = {}
        chosen = set()
        for name, written in rebound.items():
            try:
                self._bind(name, written)
                chosen.add(name)
            except ValueError as error:
                self.problems.append(f"In the config {config_path}: keys.{name}: {error}")
        # A key that the user gave to one action leaves the action that had it by default.
        for action in Action:
            for key in () if action.id in chosen else action.keys:
                self._actions.setdefault(key, action)

    def _bind(self, action_id: str, written: list[str] | str) -> None:
        if action_id not in ACTIONS:
            guess = suggestion(action_id, ACTIONS).partition("Valid here")[0]
            raise ValueError(f"there is no such action. {guess}F1 lists them all.")
        names = re.split(r"(?<=\S), *| +", written) if isinstance(written, str) else written
        keys = [_normal_key(name) for name in names if name]
        for key in keys:
            if key in self._actions:
                raise ValueError(f'"{key}" is already bound to {self._actions[key].id}.')
        self._actions.update(dict.fromkeys(keys, ACTIONS[action_id]))

    def action(self, key: str, typing: bool) -> Action | None:
        """In a text field, characters and editing keys belong to the field."""
        action = self._actions.get(key)
        if action and typing:
            is_for_reading = action.group in (Group.MOVING, Group.READING)
            if _is_character(key) or (is_for_reading and _EDITING_KEYS.fullmatch(key)):
                return None
        return action

    def keys(self, action: Action) -> list[str]:
        return [key for key, bound in self._actions.items() if bound is action]

    def label(self, action: Action, typing: bool = False) -> str:
        """The action's first key that works now, written short; empty if it has none."""
        key = next((key for key in self.keys(action) if self.action(key, typing)), "")
        return key.upper() if re.fullmatch(r"f\d+", key) else _short(key)

    def hint(self, action: Action, typing: bool = False) -> str:
        """How to run an action, for use in a sentence."""
        working = (key for key in self.keys(action) if self.action(key, typing))
        return next(working, f'the command "{action.description}"')

    def reference(self) -> str:
        """Every action as markdown tables."""
        sections = []
        for group in Group:
            rows = [
                f"| {' '.join(f'`{key}`' for key in self.keys(action))} | {escape(action.description)} "
                f"| `{action.id}` |".replace("`|`", r"`\|`")
                for action in Action
                if action.group is group
            ]
            sections.append(
                "\n".join([f"### {group.title()}\n", "| Keys | Action | Id |\n|---|---|---|", *rows])
            )
        return "\n\n".join(sections)


def _is_character(key: str) -> bool:
    return len(key) == 1 or key == "space"


def _short(key: str) -> str:
    return key if len(key) < 2 or key == "enter" else format_key(key).replace("ctrl+", "^")


def _normal_key(name: str) -> str:
    if len(name) == 1 and name.isprintable():
        return "space" if name == " " else name
    key = _SPELLINGS.get(name.lower(), name.lower())
    if re.fullmatch(r"shift\+[a-z]", key):
        return key[-1].upper()
    if _LOST_KEYS.fullmatch(key):
        raise ValueError(f'terminals cannot send "{name}". Choose another key.')
    if key in _NAMED_KEYS:
        return key
    if character := key_to_character(REPLACED_KEYS.get(key, key)):
        return character
    raise ValueError(f'"{name}" is not a key. Keys look like "x", "ctrl+g", "f5" or "pagedown".')
