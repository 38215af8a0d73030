"""Subprocesses for heavy, pure functions.

Threads would hold the interpreter's lock against typing, and cannot be stopped. `multiprocessing` pools
do not start inside a Textual app.
"""

import asyncio
import os
import pickle
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

from webtui.background.child import LENGTH_BYTES
from webtui.background.deadline import Deadline
from webtui.core.errors import Unreadable

Result = TypeVar("Result")
PROCESSES = 2
LARGE = 500_000  # characters; from here on, work always gets a process
_LOWEST_PRIORITY = 19


class Workers:
    def __init__(self, interactive: bool) -> None:
        """An interactive front has keys to answer meanwhile. A command has nothing else to do."""
        # Below this many characters, working in place beats starting a process.
        self._inline_below = 20_000 if interactive else LARGE
        self._yields_processor = interactive and sys.platform != "win32"
        self._idle: list[Process] = []
        self._slots = asyncio.Semaphore(PROCESSES)

    async def run(
        self, call: Callable[[], Result], size: float, deadline: Deadline, max_memory: int | None = None
    ) -> Result:
        """`call` must pickle, as a `partial` of a module's function does. May raise `MemoryError`."""
        if size < self._inline_below:
            return call()
        async with self._slots, deadline.running():
            process = await self._free_process()
            try:
                result, error = await _exchange(process, (call, max_memory))
                if isinstance(error, MemoryError):
                    raise error  # a process does not give such a heap back
            except BaseException as stop:
                await _kill(process)
                if isinstance(stop, asyncio.IncompleteReadError | ConnectionError):
                    message = "The process that was reading the page stopped without a result."
                    raise Unreadable(message, "The page may be damaged, or memory short.") from stop
                raise
        self._idle.append(process)
        if error:
            raise error
        return cast(Result, result)

    async def close(self) -> None:
        while self._idle:
            await _kill(self._idle.pop())

    async def _free_process(self) -> Process:
        while self._idle:
            if (process := self._idle.pop()).returncode is None:
                return process
        # -P keeps the working folder off the import path. A process group of its own keeps Ctrl+C
        # from it; a session would too, but Linux then schedules it apart and ignores its priority.
        command = (sys.executable, "-P", "-m", "webtui.background.child")
        process = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, process_group=0
        )
        if self._yields_processor:
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, process.pid, _LOWEST_PRIORITY)
        return process


async def _exchange(process: Process, request: object) -> tuple[object, Exception | None]:
    assert process.stdin and process.stdout
    process.stdin.write(pickle.dumps(request))
    await process.stdin.drain()
    length = int.from_bytes(await process.stdout.readexactly(LENGTH_BYTES))
    return cast(tuple[object, Exception | None], pickle.loads(await process.stdout.readexactly(length)))


async def _kill(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
    await process.communicate()
