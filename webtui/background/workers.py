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
from typing import Self, TypeVar, cast

from webtui.background.child import LENGTH_BYTES
from webtui.background.deadline import Deadline
from webtui.background.lifeline import Lifeline
from webtui.core.errors import Unreadable

Result = TypeVar("Result")
PROCESSES = 2
LARGE = 500_000  # characters; from here on, work always gets a process


class Workers:
    def __init__(self, interactive: bool) -> None:
        """An interactive front has keys to answer meanwhile. A command has nothing else to do."""
        self._interactive = interactive
        # Below this many characters, working in place beats starting a process.
        self._inline_below = 20_000 if interactive else LARGE
        self._idle: list[Worker] = []
        self._slots = asyncio.Semaphore(PROCESSES)

    async def run(
        self, call: Callable[[], Result], size: float, deadline: Deadline, max_memory: int | None = None
    ) -> Result:
        """`call` must pickle, as a `partial` of a module's function does. May raise `MemoryError`."""
        if size < self._inline_below:
            return call()
        async with self._slots, deadline.running():
            worker = await self._free_worker()
            worker.leave_a_core_free(self._interactive and size >= LARGE)
            try:
                return await worker.call(call, max_memory)
            finally:
                if worker.is_alive:
                    self._idle.append(worker)

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().kill()

    async def _free_worker(self) -> "Worker":
        while self._idle:
            if (worker := self._idle.pop()).is_alive:
                return worker
            await worker.kill()
        return await Worker.start()


class Worker:
    """One process, which runs one call at a time and never outlives webtui."""

    def __init__(self, process: Process, lifeline: Lifeline) -> None:
        self._process, self._lifeline = process, lifeline
        self._was_killed = False

    @classmethod
    async def start(cls) -> Self:
        # -P keeps the working folder off the import path, and a process group of its own keeps Ctrl+C away.
        command = (sys.executable, "-P", "-m", "webtui.background.child")
        lifeline = Lifeline()
        try:
            process = await asyncio.create_subprocess_exec(
                *command,
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                process_group=0,
                pass_fds=lifeline.inherited,
            )
            with suppress(ProcessLookupError, PermissionError):  # it died at once, as `call` will find
                lifeline.tie(process.pid)
        except BaseException:
            lifeline.cut()
            raise
        return cls(process, lifeline)

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None and not self._was_killed

    def leave_a_core_free(self, wanted: bool) -> None:
        """Keep long work from taking every core from the keys.

        A low priority would do that too, but it starves while other programs are busy, and only root
        can raise it again.
        """
        if sys.platform == "linux":
            with suppress(OSError):
                cores = sorted(os.sched_getaffinity(0))
                spared = 1 if wanted and 1 < len(cores) <= PROCESSES else 0
                os.sched_setaffinity(self._process.pid, cores[spared:])

    async def call(self, call: Callable[[], Result], max_memory: int | None = None) -> Result:
        """Raises what `call` raised. Cancelling it kills the process."""
        try:
            result, error = await self._exchange((call, max_memory))
            if isinstance(error, MemoryError):
                raise error  # a process does not give such a heap back
        except BaseException as stop:
            await self.kill()
            if isinstance(stop, asyncio.IncompleteReadError | ConnectionError):
                message = "The process that was reading the page stopped without a result."
                raise Unreadable(message, "The page may be damaged, or memory short.") from stop
            raise
        if error:
            raise error
        return cast(Result, result)

    async def _exchange(self, request: object) -> tuple[object, Exception | None]:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        requests.write(pickle.dumps(request))
        await requests.drain()
        length = int.from_bytes(await replies.readexactly(LENGTH_BYTES))
        return cast(tuple[object, Exception | None], pickle.loads(await replies.readexactly(length)))

    async def kill(self) -> None:
        self._was_killed = True
        with suppress(ProcessLookupError):
            self._process.kill()
        self._lifeline.cut()
        await self._process.communicate()
