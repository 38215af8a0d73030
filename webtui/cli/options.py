"""The options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]

config_option = click.option(
    "--config",
    "config_file",
    type=click.Path(path_type=Path, readable=False),
    metavar="FILE",
    help="Use this config file.",
)
agent_option = click.option("--agent", metavar="NAME", help="Use this agent's rules.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON on one line.")
trace_option = click.option(
    "--trace", is_flag=True, help="Show how each page was read and what each model saw."
)
offline_option = click.option(
    "--offline", is_flag=True, help="Open no connection: use the cache and the library."
)
allow_http_option = click.option("--allow-http", is_flag=True, help="Do not upgrade http to https.")


def with_settings(command: Command) -> Command:
    """Add --agent and --config, and pass the command the settings that they name."""

    @wraps(command)
    def load_then_run(agent: str | None, config_file: Path | None, **others: Any) -> Any:
        from webtui.config.settings import load_settings

        return command(settings=load_settings(config_file, agent), **others)

    return agent_option(config_option(load_then_run))


def with_output_options(command: Command) -> Command:
    return json_option(trace_option(offline_option(command)))


def with_domain_options(command: Command) -> Command:
    allow = click.option(
        "--allow-domain", "allowed", metavar="D", multiple=True, help="Only this site. Repeatable."
    )
    block = click.option(
        "--block-domain", "blocked", metavar="D", multiple=True, help="Not this site. Repeatable."
    )
    return allow(block(command))
