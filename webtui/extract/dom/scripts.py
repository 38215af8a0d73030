"""Superscripts and subscripts in plain text, where 2<sup>32</sup> must not read as 232."""

import re

from selectolax.lexbor import LexborNode

from webtui.extract.dom.elements import opening_text
from webtui.extract.dom.formulas import grouped
from webtui.extract.flat import names

SLASHES = ("/", "⁄", "∕")

_ORDINALS = names("st nd rd th er re ère ème eme nde º ª")
_TRADE_MARKS = {"TM": "™", "SM": "℠"}
_PRICE = re.compile(r"[$€£¥₹] ?\d[\d,]*$")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_MAX_DEPTH = 4


def script_text(node: LexborNode, depth: int = 0) -> str:
    """The text of a script, with the scripts inside it marked."""
    if depth >= _MAX_DEPTH:
        return opening_text(node)
    parts = []
    for child in node.iter(include_text=True):
        text = script_text(child, depth + 1) if child.is_element_node else child.text_content or ""
        sign = {"sup": "^", "sub": "_"}.get(child.tag or "")
        parts.append(sign + grouped(text) if sign and text else text)
    return " ".join("".join(parts).split()) if depth == 0 else "".join(parts)


def superscript(before: str, text: str, after: str) -> str:
    """`before` and `after` are the text on either side."""
    if after.strip() in SLASHES and text.isalnum():
        return " " * before[-1:].isdigit() + text  # the numerator of a fraction
    if are_cents(text) and _PRICE.search(before[-20:]):
        return "." + text
    is_ordinal = text.lower() in _ORDINALS and before[-1:].isdigit()
    is_sign = not any(map(str.isalnum, text)) and text not in ("+", "-", "−")
    if is_ordinal or is_sign or text.startswith("[") or (text[0] in ".," and are_cents(text[1:])):
        return text
    if text in _TRADE_MARKS:
        return _TRADE_MARKS[text]
    if not before[-1:].strip() and text.isdecimal():
        return text.translate(_RAISED)
    return "^" + _closed(text, after)


def subscript(before: str, text: str, after: str) -> str:
    if before.rstrip().endswith(SLASHES) or not any(map(str.isalnum, text)):
        return text
    return text.translate(_LOWERED) if text.isascii() and text.isdecimal() else "_" + _closed(text, after)


def are_cents(text: str) -> bool:
    return len(text) == 2 and text.isdecimal()


def _closed(text: str, after: str) -> str:
    runs_on = after[:1].isalnum() and after[0].isascii()
    return f"({text})" if runs_on and not text.endswith(")") else grouped(text)
