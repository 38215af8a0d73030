"""The `webtui` command. A command imports what it needs when it runs, so that the others start fast."""

import os
import sys

from webtui.cli import output
from webtui.cli.app import start_app
from webtui.config.settings import load_settings
from webtui.core.errors import EXIT_INTERRUPTED, WebtuiError, unexpected


def run(arguments: list[str]) -> int:
    """Run a command to its exit code. A user never sees a traceback."""
    output.prepare_streams()
    try:
        return _run(arguments)
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except output.ReaderGone:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
        return 0


def _run(arguments: list[str]) -> int:
    try:
        # With nothing to parse, the app's first frame need not wait for the parser to load.
        if not arguments and "_WEBTUI_COMPLETE" not in os.environ:
            start_app(load_settings())
            return 0
        from webtui.cli.commands import dispatch

        return dispatch(arguments)
    except output.ReaderGone:
        raise
    except Exception as error:  # noqa: BLE001 - the last stop before the user
        failure = error.failure if isinstance(error, WebtuiError) else unexpected(error)
        output.report_failure(failure, as_json="--json" in arguments)
        return failure.exit_code
