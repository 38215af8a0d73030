"""Colouring code with Pygments, in the few roles that a theme defines."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

from webtui.render.flow import Flow, Roles

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_ROLE_OF_TOKEN = {
    "Comment": "comment",
    "Keyword": "keyword",
    "Keyword.Constant": "number",
    "Keyword.Type": "type",
    "Operator.Word": "keyword",
    "Literal.String": "string",
    "Literal.Number": "number",
    "Name.Attribute": "function",
    "Name.Builtin": "type",
    "Name.Class": "type",
    "Name.Decorator": "function",
    "Name.Exception": "type",
    "Name.Function": "function",
    "Name.Tag": "keyword",
    "Generic.Deleted": "keyword",
    "Generic.Inserted": "string",
    "Generic.Prompt": "comment",
}


def coloured(code: str, language: str) -> Flow:
    """`code` as a flow of its own. An unknown language is left plain."""
    flow = Flow()
    if code.startswith(">>> "):
        language = "pycon"
    if lexer := _lexer(language.lower()):
        for _, token, text in lexer.get_tokens_unprocessed(code + "\n"):
            flow.append(text, _roles(token))
    # A lexer may drop or add characters, and then its colours would be misplaced.
    return flow if flow.text == code + "\n" else Flow(code, runs=[(0, ())])


@lru_cache(maxsize=64)
def _lexer(language: str) -> "Lexer | None":
    if not language:
        return None
    from pygments.lexers import get_all_lexers, get_lexer_by_name

    # Asking for an unknown name would search every installed package for plugins.
    known = any(language in aliases for _, aliases, _, _ in get_all_lexers(plugins=False))
    return get_lexer_by_name(language) if known else None


@cache
def _roles(token: tuple[str, ...]) -> Roles:
    for length in range(len(token), 0, -1):
        if role := _ROLE_OF_TOKEN.get(".".join(token[:length])):
            return (role,)
    return ()
