"""Running a program in a pseudo-terminal and timing what it paints. Linux and macOS only."""

import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import time
from collections.abc import Mapping, Sequence
from typing import Self

_STYLING = re.compile(rb"\x1b\[[0-9;:<=>?]*[ -/]*[@-~]")
_OVERLAP = 4096


class Terminal:
    def __init__(
        self, command: Sequence[str], env: Mapping[str, str], size: tuple[int, int] = (160, 45)
    ) -> None:
        self.transcript = bytearray()
        self._screen, program_side = os.openpty()
        self._is_open = True
        self.resize(*size)
        inherited = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
        self.process = subprocess.Popen(
            command,
            stdin=program_side,
            stdout=program_side,
            stderr=program_side,
            env={**inherited, "TERM": "xterm-256color", "COLORTERM": "truecolor", **env},
            start_new_session=True,
            # Only a controlling terminal tells its program of a resize.
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        self._acted_at = time.perf_counter()
        os.close(program_side)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.process.poll() is None and self._is_open:
            self.press("\x11")  # ctrl+q, so that the program ends its own children
            self.settle()
        self.process.kill()
        self.process.wait()
        self.close()

    def close(self) -> None:
        """As when the window is closed."""
        if self._is_open:
            self._is_open = False
            os.close(self._screen)

    @property
    def echoes(self) -> bool:
        """False while the terminal is in raw mode."""
        return bool(termios.tcgetattr(self._screen)[3] & termios.ECHO)

    def press(self, keys: str) -> None:
        self._acted_at = time.perf_counter()
        os.write(self._screen, keys.encode())

    def resize(self, columns: int, rows: int) -> None:
        self._acted_at = time.perf_counter()
        fcntl.ioctl(self._screen, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def seconds_until(self, text: str, timeout: float = 120) -> float:
        """From the start, or the last key or resize, until `text` is painted."""
        recent = b""
        while text.encode() not in _STYLING.sub(b"", recent):
            painted = self._read(self._acted_at + timeout - time.perf_counter())
            if not painted:
                raise TimeoutError(
                    f"{text!r} was not painted. Last output: {_STYLING.sub(b'', recent)[-600:]!r}"
                )
            recent = recent[-_OVERLAP:] + painted
        return time.perf_counter() - self._acted_at

    def settle(self, quiet: float = 0.3, at_most: float = 30) -> float:
        """Wait for painting to stop. Returns the seconds from the last key or resize to the last paint."""
        last_paint = self._acted_at
        give_up = time.perf_counter() + at_most
        while time.perf_counter() < give_up and self._read(quiet):
            last_paint = time.perf_counter()
        return last_paint - self._acted_at

    def peak_megabytes(self) -> float:
        """Quit, and return the most memory that the program, or any one child of it, held."""
        self.press("\x11")
        self.settle()
        _, status, usage = os.wait4(self.process.pid, 0)
        self.process.returncode = status
        return usage.ru_maxrss / (1024 if os.uname().sysname == "Linux" else 1024**2)

    def _read(self, timeout: float) -> bytes:
        try:
            is_ready = select.select([self._screen], [], [], max(timeout, 0))[0]
            painted = os.read(self._screen, 1 << 16) if is_ready else b""
        except OSError:  # the program has ended
            return b""
        self.transcript += painted
        return painted
