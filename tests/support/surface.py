"""What the code offers to users, read from the code."""

import click
import msgspec

from webtui.cli.commands import webtui
from webtui.config.schema import AgentConfig, Config, RuleConfig, Table
from webtui.core import errors


def commands(command=webtui, name="webtui"):
    """Each command that can be run, with its flags."""
    flags = {flag for option in command.params if isinstance(option, click.Option) for flag in option.opts}
    children = getattr(command, "commands", {})
    found = {name: flags} if not children or command.invoke_without_command else {}
    for word, child in children.items():
        found |= commands(child, f"{name} {word}")
    return found


def config_keys():
    def names(table):
        return [field.encode_name for field in msgspec.structs.fields(table)]

    keys = {f"rules.{name}" for name in names(RuleConfig)} | {f"agents.{name}" for name in names(AgentConfig)}
    for name in names(Config):
        value = getattr(Config(), name)
        keys |= {f"{name}.{inner}" for inner in names(value)} if isinstance(value, Table) else {name}
    return keys


def error_codes():
    """Each error code with its exit code."""
    codes = [
        value.code
        for value in vars(errors).values()
        if isinstance(value, type) and "code" in vars(value) and issubclass(value, Exception)
    ]
    return {code: errors.Failure(code, "", "").exit_code for code in codes}
