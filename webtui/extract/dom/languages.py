"""The language of a block of code, wherever its highlighter names it."""

import re

from selectolax.lexbor import LexborNode

from webtui.extract.dom import elements
from webtui.extract.flat import names

KNOWN = names(
    """apache asm awk bash bat c c# c++ clojure cmake coffeescript console cpp cs csharp css dart diff docker
    dockerfile elixir elm erlang fish fortran fsharp go golang graphql groovy haskell hcl html http ini java
    javascript js json jsx julia kotlin latex lisp lua makefile markdown matlab nginx nim nix objc objectivec
    ocaml perl php powershell protobuf py python python3 r rb ruby rust sass scala scheme scss sh shell
    solidity sql svelte swift terraform toml ts tsx typescript vb vim vue xml yaml yml zig zsh"""
)

_ATTRIBUTES = (
    *("data-language", "data-lang", "data-code-language", "data-enlighter-language", "data-tagsearch-lang"),
    *("data-mode-id", "data-lexer", "data-ext", "language", "syntax", "lang"),
)
_PREFIXED = re.compile(
    r"(?:^| |highlight-)(?:language-|lang[-:]|highlight-(?:source-|text-)?(?!lang)|brush: ?|sourceCode |src-)"
    r"([A-Za-z][\w+#-]{0,23})"
)
_NAME = re.compile(r"[\w+#-]{1,24}")
_NO_LANGUAGE = names("default none plain plaintext nohighlight undefined auto generic null")
_HUMAN = re.compile(
    r"(?:en|de|fr|es|it|pt|nl|ru|ja|zh|ko|ar|tr|sv)(?:[-_]\w+)?|lines?|wrap\w*|container|block"
)
_BESIDE_CODE = re.compile(r"high|code|syntax|hljs|blob|listing|pretty", re.IGNORECASE)
_WRAPPERS = 7
_NEAR = 2


def code_language(holder: LexborNode) -> str:
    """From the <code>, the element that holds it, or a wrapper."""
    inner = [node for node in elements.opening_nodes(holder, 40) if node.tag in ("code", "pre")]
    if holder.tag == "table":
        last_cell = holder.css_first("td:last-child")
        inner = [
            node for node in elements.opening_nodes(last_cell or holder, 8) if node.tag in ("code", "pre")
        ]
    own = [*reversed(inner[:2]), holder]
    for distance, node in enumerate([*own, *elements.ancestors(holder, _WRAPPERS)], start=1 - len(own)):
        if node.tag in ("article", "main", "section"):
            break
        name = _named_on(node, is_own=distance <= 0)
        if name in _NO_LANGUAGE:
            return ""
        if name in KNOWN or (name and distance <= _NEAR):
            return name
    return ""


def _named_on(node: LexborNode, is_own: bool) -> str:
    attributes = node.attributes
    classes = attributes.get("class") or ""
    prefixed = _PREFIXED.findall(f"{classes} {attributes.get('data-syntaxhighlighter-params') or ''}")
    for name in [*filter(None, map(attributes.get, _ATTRIBUTES)), *prefixed]:
        if _NAME.fullmatch(name) and not _HUMAN.fullmatch(name.lower()):
            return str(name.lower())
    if is_own or _BESIDE_CODE.search(classes):
        bare = (name.removeprefix("type-").removesuffix("high") for name in classes.lower().split())
        return next((name for name in bare if name in KNOWN), "")
    return ""
