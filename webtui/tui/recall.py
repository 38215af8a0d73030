"""Earlier inputs, for the up key. They outlast the run unless history is switched off."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec

_INPUTS_KEPT = 200


class Recall:
    """None of this is worth an error: a file that cannot be read or written is done without."""

    def __init__(self, path: Path | None) -> None:
        self._path = path

    def inputs(self, field: str) -> list[str]:
        """Oldest first."""
        return self._by_field.get(field, [])

    def add(self, field: str, text: str) -> None:
        if text and self.inputs(field)[-1:] != [text]:
            others = [earlier for earlier in self.inputs(field) if earlier != text]
            self._by_field[field] = [*others, text][-_INPUTS_KEPT:]
            self._save()

    def forget(self, texts: set[str]) -> None:
        for earlier in self._by_field.values():
            earlier[:] = [text for text in earlier if text not in texts]
        self._save()

    @cached_property
    def _by_field(self) -> dict[str, list[str]]:
        with suppress(OSError, ValueError, msgspec.DecodeError):
            if self._path:
                return msgspec.json.decode(self._path.read_bytes(), type=dict[str, list[str]])
        return {}

    def _save(self) -> None:
        if self._path:
            draft = self._path.with_suffix(f".{os.getpid()}.tmp")
            with suppress(OSError):
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                draft.touch(mode=0o600)
                draft.write_bytes(msgspec.json.encode(self._by_field))
                draft.replace(self._path)
