"""Talking to the model's process.

In a thread, loading would hold the interpreter's lock against typing, and a runtime that meets an
instruction which the processor lacks would take webtui down with it.
"""

import asyncio
import json
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from webtui.core.text import shorten

_PATIENCE_SECONDS = 60
_MAX_CHARS = 4000  # of a question or a passage: far more than the tokens that the model reads


class ModelStopped(Exception):
    """The process gave up, died or hung. The argument says why."""


class ModelProcess:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._turn = asyncio.Lock()
        self._unread = 1
        """Replies still to come. A cancelled job leaves its own behind, and the model stays loaded."""

    @classmethod
    async def start(cls, task: Literal["build", "score"], *paths: Path) -> Self:
        """Returns once the graph is built or loaded."""
        command = (sys.executable, "-P", "-m", "webtui.ranker.child", task, *paths)
        try:
            process = await asyncio.create_subprocess_exec(
                *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, process_group=0, limit=1 << 24
            )
        except OSError as error:
            raise ModelStopped(f"its process cannot start: {error.strerror}") from error
        started = cls(process)
        try:
            await started._last_reply()
        except BaseException:
            await started.close()
            raise
        return started

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None

    async def score(self, question: str, passages: Sequence[str]) -> list[float]:
        request = [question[:_MAX_CHARS], [passage[:_MAX_CHARS] for passage in passages]]
        # The tokenizer refuses lone surrogates, so they are replaced.
        line = json.dumps(request, ensure_ascii=False).encode(errors="replace") + b"\n"
        assert self._process.stdin
        async with self._turn:
            try:
                self._process.stdin.write(line)
                self._unread += 1
                return await self._last_reply()
            except ModelStopped:
                await self.close()
                raise

    async def close(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()
        await self._process.wait()

    async def _last_reply(self) -> list[float]:
        assert self._process.stdout
        while True:
            try:
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    line = await self._process.stdout.readline()
                    if not line.endswith(b"\n"):
                        raise ModelStopped(f"its process ended with status {await self._process.wait()}")
            except TimeoutError:
                raise ModelStopped(f"it gave no answer in {_PATIENCE_SECONDS} s") from None
            self._unread -= 1
            reply: list[float] | str = json.loads(line)
            if isinstance(reply, str):
                raise ModelStopped(shorten(reply, 200))
            if not self._unread:
                return reply
