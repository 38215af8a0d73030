"""A child process that cannot outlive this one, however this one ends.

The child cannot be left to notice: it may be deep in C code that holds the interpreter's lock. So this
process holds one end of a pipe, the system closes that end when it dies, and the closing kills the child.
"""

import os
import signal
import subprocess
import sys

CLOSING_CAN_SIGNAL = sys.platform == "linux"


class Lifeline:
    """Start the child with `process_group=0, pass_fds=lifeline.inherited`, and then `tie` it."""

    def __init__(self) -> None:
        # Windows passes no files to a child. There, a worker ends when it next finds its input closed.
        self._ends = [] if sys.platform == "win32" else list(os.pipe())
        self.inherited = self._ends[:1]
        self._watcher: subprocess.Popen[bytes] | None = None

    def tie(self, pid: int) -> None:
        if not self._ends:
            return
        if CLOSING_CAN_SIGNAL:
            import fcntl

            fcntl.fcntl(self._ends[0], fcntl.F_SETOWN, pid)
            fcntl.fcntl(self._ends[0], fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(self._ends[0], fcntl.F_SETFL, os.O_ASYNC)
        else:
            self._watcher = subprocess.Popen(
                ["/bin/sh", "-c", "read -r _; kill -KILL 0"],  # 0 is its process group, which is the child's
                stdin=self._ends[0],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=pid,
            )

    def cut(self) -> None:
        """Call this when the child has ended, or is to end."""
        if self._watcher:
            self._watcher.kill()
            self._watcher.wait()
        while self._ends:
            os.close(self._ends.pop())
