"""The `webtui` command. A command imports what it needs when it runs, so that the others start fast."""

import os
import sys

import click

from webtui.cli import output
from webtui.cli.commands import webtui
from webtui.core.errors import EXIT_INTERRUPTED, Failure, UsageError, WebtuiError, unexpected
from webtui.core.secrets import without_credentials


def run(arguments: list[str]) -> int:
    """Run a command to its exit code. A user never sees a traceback."""
    output.prepare_streams()
    try:
        try:
            return int(webtui.main(arguments, "webtui", standalone_mode=False) or 0)
        except click.exceptions.NoArgsIsHelpError as error:
            output.say(error.format_message())
            return 2
        except (click.Abort, KeyboardInterrupt):
            return EXIT_INTERRUPTED
        except output.ReaderGone:
            raise
        except Exception as error:  # noqa: BLE001 - the last stop before the user
            failure = _as_failure(error)
            output.report_failure(failure, as_json="--json" in arguments)
            return failure.exit_code
    except output.ReaderGone:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
        return 0


def _as_failure(error: Exception) -> Failure:
    if isinstance(error, click.NoSuchOption) and error.ctx and not error.ctx.parent:
        hint = "Options go after the command. `webtui --help` lists the commands."
        error = UsageError(f"webtui itself has no option {error.option_name}.", hint)
    elif isinstance(error, click.UsageError):
        command = error.ctx.command_path if error.ctx else "webtui"
        error = UsageError(
            without_credentials(error.format_message()), f"`{command} --help` shows how to use it."
        )
    return error.failure if isinstance(error, WebtuiError) else unexpected(error)
