"""Turning msgspec's refusal into the key at fault and the nearest valid name."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec

from webtui.config.schema import Config

KeyPath = tuple[str | int, ...]

_PLAIN_WORDS = {
    " | null": "",
    "`str`": "text in quotes",
    "`int`": "a whole number",
    "`float`": "a number",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "a table",
    "`array | str`": "a list of strings",
    "`str | array`": "a list of strings",
    "Object missing required field": "it needs the key",
}


def explain(value: Any, expected: Any, key: KeyPath = ()) -> tuple[KeyPath, str, str]:
    """The key, problem and hint for the innermost part of `value` that does not fit."""
    if isinstance(value, dict) and isinstance(expected, type) and issubclass(expected, msgspec.Struct):
        types = {field.encode_name: field.type for field in msgspec.structs.fields(expected)}
        if unknown := [name for name in value if name not in types]:
            return (*key, unknown[0]), "unknown key", _key_hint(unknown[0], list(types), key)
        parts: list[tuple[str | int, Any, Any]] = [(name, item, types[name]) for name, item in value.items()]
    elif isinstance(value, dict) and get_origin(expected) is dict:
        parts = [(name, item, get_args(expected)[1]) for name, item in value.items()]
    elif isinstance(value, list):
        lists = [option for option in _options(expected) if get_origin(option) is list]
        parts = [(index, item, get_args(option)[0]) for option in lists for index, item in enumerate(value)]
    else:
        parts = []
    for part, item, item_type in parts:
        if _problem(item, item_type):
            return explain(item, item_type, (*key, part))

    names = [
        name for option in _options(expected) if get_origin(option) is Literal for name in get_args(option)
    ]
    if names and isinstance(value, str | bool):
        return key, f'"{value}" is not a valid value', _value_hint(str(value), names, key)
    if value == []:
        return key, "the list is empty", "Add an entry, or remove the key."
    if key[-1:] == ("rules",) and isinstance(value, dict):
        return key, "a rule's header has two brackets", "Write [[rules]], not [rules]."
    return (
        key,
        _problem(value, expected),
        "`webtui config init --config FILE` writes an example of every key.",
    )


def suggestion(name: str, valid: Iterable[str]) -> str:
    from difflib import get_close_matches

    names = {candidate.lower(): candidate for candidate in valid}
    nearest = get_close_matches(name.lower(), names, n=1, cutoff=0.5)
    guess = f'Did you mean "{names[nearest[0]]}"? ' if nearest else ""
    return f"{guess}Valid here: {', '.join(names.values())}."


def _key_hint(name: str, valid: list[str], table: KeyPath) -> str:
    if table and name in ("default_agent", "theme", "web_tools"):
        return "Move it to the top of the file, above the first [table]."
    if table[:1] == ("prices",) and name[:1].isdecimal():
        return f'A model id with a dot goes in quotes: "{table[1]}.{name}".'
    if name.lower().endswith(("api_key", "token")):
        return "Keys live in the environment, never in this file. `webtui doctor` names the variables."
    tables = {
        each.name: getattr(each.default, "__struct_fields__", ()) for each in msgspec.structs.fields(Config)
    }
    homes = [f"[{each}]" for each, keys in tables.items() if name in keys]
    if name == "prices" and table:
        return "Write it as a table of its own, [prices]."
    return f"It belongs under {' or '.join(homes)}." if homes else suggestion(name, valid)


def _value_hint(value: str, valid: list[str], key: KeyPath) -> str:
    servers = ' For Ollama, LM Studio or OpenRouter, use "openai" with model.base_url.'
    return suggestion(value, valid) + (servers if key == ("model", "provider") else "")


def _problem(value: Any, expected: Any) -> str:
    try:
        msgspec.convert(value, expected)
    except msgspec.ValidationError as error:
        text = str(error)
        for theirs, ours in _PLAIN_WORDS.items():
            text = text.replace(theirs, ours)
        return text[0].lower() + text[1:]
    return ""


def _options(expected: Any) -> Iterator[Any]:
    """The members of a union, without their constraints."""
    if get_origin(expected) is Annotated:
        yield from _options(get_args(expected)[0])
    elif get_origin(expected) in (None, list, dict, Literal):
        yield expected
    else:
        for member in get_args(expected):
            yield from _options(member)
