"""What the app remembers between runs, apart from the config: the chosen theme and earlier inputs."""

import os
import tomllib
from contextlib import suppress
from pathlib import Path

import msgspec

from webtui.core.url import without_credentials

_INPUTS_KEPT = 200


class State(msgspec.Struct):
    theme: str = ""
    theme_in_config: str = ""
    """What the config said when `theme` was chosen. If it has changed since, the config wins."""
    inputs: dict[str, list[str]] = {}


class Memory:
    """None of this is worth an error: a file that cannot be read or written is done without."""

    def __init__(self, path: Path, keep_inputs: bool) -> None:
        self._path, self._keep_inputs = path, keep_inputs
        self._state = State()
        with suppress(OSError, ValueError, msgspec.ValidationError):
            self._state = msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8")), State)

    def theme(self, in_config: str) -> str:
        return self._state.theme if self._state.theme_in_config == in_config else in_config

    def choose_theme(self, name: str, in_config: str) -> None:
        self._state.theme, self._state.theme_in_config = name, in_config
        self._save()

    def inputs(self, field: str) -> list[str]:
        """Oldest first."""
        return self._state.inputs.get(field, [])

    def add_input(self, field: str, text: str) -> None:
        if text := without_credentials(text.strip()):
            others = [earlier for earlier in self.inputs(field) if earlier != text]
            self._state.inputs[field] = [*others, text][-_INPUTS_KEPT:]
            if self._keep_inputs:
                self._save()

    def forget_inputs(self, texts: set[str]) -> None:
        for earlier in self._state.inputs.values():
            earlier[:] = [text for text in earlier if text not in texts]
        self._save()

    def _save(self) -> None:
        import tomli_w

        state = self._state if self._keep_inputs else msgspec.structs.replace(self._state, inputs={})
        draft = self._path.with_suffix(f".{os.getpid()}.tmp")
        with suppress(OSError):
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft.touch(mode=0o600)
            draft.write_text(tomli_w.dumps(msgspec.to_builtins(state)), encoding="utf-8", errors="replace")
            draft.replace(self._path)
