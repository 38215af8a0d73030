"""Reading a TOML file into its schema, with errors that name the file, the line and the fix."""

import tomllib
from bisect import bisect_left
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from webtui.config.mistakes import KeyPath, explain
from webtui.core.errors import ConfigError

MAX_FILE_BYTES = 5_000_000
Schema = TypeVar("Schema")


class ConfigFile:
    def __init__(self, path: Path, text: str, kind: str = "config") -> None:
        self.path, self.text, self.kind = path, text, kind

    @classmethod
    def read(cls, path: Path, kind: str = "config", required: bool = False) -> "ConfigFile":
        """A file that is not there reads as empty. One that cannot be read is an error."""
        try:
            with path.open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
            if len(data) > MAX_FILE_BYTES:
                raise ConfigError(f"The {kind} {path} is over 5 MB.", "Check that it is the right file.")
            return cls(path, data.decode(), kind)
        except UnicodeDecodeError as error:
            raise ConfigError(f"The {kind} {path} is not UTF-8 text.", "Save it as UTF-8.") from error
        except OSError as error:
            absent = isinstance(error, FileNotFoundError | NotADirectoryError) and not path.is_symlink()
            if absent and not required:
                return cls(path, "", kind)
            message = f"Cannot read the {kind} {path}: {error.strerror}."
            raise ConfigError(message, "Check its path and permissions.") from error

    @cached_property
    def data(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text.removeprefix("\ufeff"))
        except (ValueError, RecursionError) as error:
            last_line = f"at line {len(self.text.splitlines())}"
            problem = str(error).replace("at end of document", last_line)
            hint = 'Fix that line. Text goes in straight quotes, as in match = ["example.com"].'
            raise ConfigError(f"The {self.kind} {self.path} is not valid TOML: {problem}.", hint) from error

    def load(self, schema: type[Schema]) -> Schema:
        data = self.data
        try:
            return msgspec.convert(data, schema)
        except msgspec.ValidationError as error:
            raise self.error(*explain(data, schema)) from error

    def error(self, key: KeyPath, problem: str, hint: str) -> ConfigError:
        line = self._line_of(key)
        where = f"{self.path}, line {line}" if line else str(self.path)
        return ConfigError(f"In the {self.kind} {where}: {key_name(key)}: {problem}.", hint)

    def _line_of(self, key: KeyPath) -> int | None:
        """The first line at which the file holds `key`, found by parsing ever shorter beginnings."""
        lines = self.text.removeprefix("\ufeff").split("\n")

        def holds_key(count: int) -> bool:
            # A beginning may stop inside an array; closing it makes it TOML again.
            for end in range(count, min(count + 3, len(lines) + 1)):
                for closing in ("\n", "\n]", "\n]}]"):
                    try:
                        node: Any = tomllib.loads("\n".join(lines[:end]) + closing)
                        for part in key:
                            node = node[part]
                    except tomllib.TOMLDecodeError:
                        continue
                    except (LookupError, TypeError):
                        return False
                    return True
            return False

        line = bisect_left(range(len(lines) + 1), True, key=holds_key)
        return line if 0 < line <= len(lines) else None


def key_name(key: KeyPath) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).removeprefix(".")
