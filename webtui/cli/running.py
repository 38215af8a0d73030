"""Running a command's jobs on an engine."""

import asyncio
from collections.abc import Callable, Sequence

from webtui.cli import output
from webtui.cli.terminal import Terminal
from webtui.config.settings import Settings
from webtui.core.errors import EXIT_INTERRUPTED
from webtui.core.events import Listener
from webtui.core.outcome import Outcome
from webtui.engine.engine import Engine
from webtui.engine.formats import trace_text, usage_line
from webtui.engine.jobs import Job


def run_jobs(
    settings: Settings,
    start: Callable[[Engine, Listener], Sequence[Job]],
    show: Callable[[int, Outcome], object],
    as_json: bool = False,
    trace: bool = False,
) -> int:
    """Run jobs side by side and show each outcome in order. The exit code is that of the first failure."""

    async def run() -> int:
        terminal = Terminal(notes=not as_json)
        engine = Engine(settings, terminal.ask if terminal.can_ask() else None)
        codes: list[int] = []
        try:
            jobs = start(engine, terminal.show)
            for index, job in enumerate(jobs):
                try:
                    outcome = await job.outcome()
                except asyncio.CancelledError:  # Ctrl+C
                    for each in jobs:
                        each.cancel()
                    outcome = await job.outcome()
                    codes.insert(0, EXIT_INTERRUPTED)
                terminal.clear()
                show(index, outcome)
                _report(outcome, as_json, trace)
                codes.append(outcome.exit_code)
        finally:
            await engine.close()
            terminal.clear()
        return next(filter(None, codes), 0)

    return asyncio.run(run())


def _report(outcome: Outcome, as_json: bool, trace: bool) -> None:
    if not as_json:
        if trace:
            output.say(trace_text(outcome.trace))
        for model, usage in outcome.usage.items():
            output.say(usage_line(model, usage))
    if outcome.failure:
        output.report_failure(outcome.failure)
    if outcome.interrupted:
        output.say("interrupted")
