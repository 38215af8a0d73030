"""`doctor`."""

import click

from webtui.cli import output
from webtui.cli.options import offline_option, with_settings
from webtui.config.settings import Settings


@click.command()
@offline_option
@with_settings
def doctor(settings: Settings, offline: bool) -> int:
    """Check the config, credentials, proxy and back ends.

    It sends one test query to each back end, and one short prompt to each model.
    """
    import asyncio

    from webtui.engine.health import examine

    findings = asyncio.run(examine(settings, offline))
    for finding in findings:
        output.write(f"{finding.state:<8}{finding.subject}: {finding.text}")
        if finding.hint:
            output.write(f"{'':<8}{finding.hint}")
    return int(any(finding.state == "problem" for finding in findings))
