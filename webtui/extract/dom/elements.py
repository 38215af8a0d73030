"""Questions about one HTML element."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from webtui.core.text import clean
from webtui.extract.flat import STREAMED_ID, names

Attributes = Mapping[str, str | None]

HEADINGS = {f"h{level}": level for level in range(1, 7)}
NEVER_TEXT = names(
    """-comment audio canvas datalist iframe noembed noframes object rp script select style svg template
    textarea title video"""
)

_INVISIBLE_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_FOLDED_CLASS = re.compile(r"accordion|collaps|spoiler|faq|answer|\btabs?(?:\b|_)", re.IGNORECASE)
_DECORATIONS = names(
    """sr-only visually-hidden visuallyhidden screen-walker-text headerlink viewcode-link mw-editsection
    katex-html lineno linenos line-number linenumber material-icons material-symbols-outlined"""
)
_PERMALINK_MARKS = {"#", "¶", "§", "🔗", "⚓", "\u200b"}
_LANGUAGE_CLASS = re.compile(
    r"(?:^| )(?:language-|lang-|highlight-(?:source-|text-)?|brush: ?|sourceCode )([A-Za-z][\w+#-]{0,23})"
)
_LANGUAGE_NAME = re.compile(r"[\w+#-]{1,24}")
_NO_LANGUAGE = names("default none plain plaintext nohighlight undefined")
_CALL = re.compile(r"(?:[\w*&]+ ){0,3}[\w.:$*]+\(.*\)(?: ?(?:→|->|:).*)?")
_APP_ELEMENTS = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, app-root"
_MAX_SIGNATURE = 500
_MAX_BUTTON_LABEL = 40


def is_hidden(attributes: Attributes) -> bool:
    if "hidden" in attributes or (
        "style" in attributes and _INVISIBLE_STYLE.search(attributes["style"] or "")
    ):
        return not _is_folded(attributes) and not (attributes.get("id") or "").startswith(STREAMED_ID)
    return False


def _is_folded(attributes: Attributes) -> bool:
    """A closed tab or accordion, which is one click away."""
    return (
        attributes.get("role") in ("tabpanel", "region")
        or attributes.get("hidden") == "until-found"
        or bool(_FOLDED_CLASS.search(attributes.get("class") or ""))
    )


@lru_cache(maxsize=1024)
def is_decoration(classes: str) -> bool:
    """Icons, line numbers, edit links and labels for screen readers."""
    return not _DECORATIONS.isdisjoint(classes.split())


def is_permalink(link: LexborNode, attributes: Attributes) -> bool:
    return attributes.get("aria-hidden") == "true" or _opening_text(link, 4) in _PERMALINK_MARKS


def is_caption_button(button: LexborNode) -> bool:
    """Whether it titles a folded section, as a question in a FAQ does, instead of naming an action."""
    label = _opening_text(button)
    parent = button.parent
    if parent is not None and (parent.tag in HEADINGS or parent.tag == "dt"):
        return _opening_text(parent).startswith(label)
    return label.endswith(("?", "？")) or len(label) > _MAX_BUTTON_LABEL


def is_signature(term: LexborNode, attributes: Attributes) -> bool:
    """Whether a <dt> declares part of an API: it is marked so, or it is a call that can be linked to."""
    if "sig" in (attributes.get("class") or "").split():
        return True
    if "id" not in attributes:
        return False
    is_named = any("descname" in (child.attributes.get("class") or "") for child in term.iter())
    return is_named or bool(_CALL.fullmatch(_opening_text(term).rstrip("¶# ")[:_MAX_SIGNATURE]))


def has_empty_app(tree: LexborHTMLParser) -> bool:
    return any(
        _opening_text(node).lower().rstrip(".…") in ("", "loading") for node in tree.css(_APP_ELEMENTS)
    )


def _opening_text(node: LexborNode, nodes: int = 60) -> str:
    """The text in the first few nodes. Reading it all would take quadratic time in nested elements."""
    texts = (inner.text_content or "" for inner in islice(node.traverse(include_text=True), nodes))
    return " ".join("".join(texts).split())


def code_and_ids(pre: LexborNode) -> tuple[str, list[str]]:
    """The text as a browser lays it out, even where <br> or <div> makes the lines, and the ids in it."""
    parts: list[str] = []
    ids: list[str] = []
    pending: list[LexborNode | None] = [pre]  # None stands for the edge of a block
    while pending:
        node = pending.pop()
        if node is None:
            if parts and not parts[-1].endswith("\n"):
                parts.append("\n")
        elif (tag := node.tag) == "-text":
            parts.append(node.text_content or "")
        elif tag == "br":
            parts.append("\n")
        elif tag != "button" and tag not in NEVER_TEXT:
            attributes = node.attributes
            if node is not pre and (is_decoration(attributes.get("class") or "") or is_hidden(attributes)):
                continue
            if name := attributes.get("id") or attributes.get("name"):
                ids.append(name)
            children = list(node.iter(include_text=True))[::-1]
            pending += [None, *children, None] if tag in ("div", "p", "li", "tr", "pre") else children
    lines = clean("".join(parts)).replace("\xa0", " ").rstrip().split("\n")
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    return "\n".join(lines[first:]), ids


def code_language(pre: LexborNode) -> str:
    """Highlighters name the language on the <code>, on its <pre>, or on a wrapper."""
    parent = pre.parent
    code = next((child for child in pre.iter() if child.tag == "code"), None)
    for node in (code, pre, parent, parent.parent if parent else None):
        if node is None or node.tag not in ("code", "pre", "div", "figure"):
            continue
        attributes = node.attributes
        in_class = _LANGUAGE_CLASS.search(attributes.get("class") or "")
        name = attributes.get("data-language") or attributes.get("data-lang") or (in_class and in_class[1])
        if name and _LANGUAGE_NAME.fullmatch(name):
            return "" if name.lower() in _NO_LANGUAGE else name.lower()
    return ""


def formula(math: LexborNode) -> str:
    """MathML as the TeX it was made from, when the page keeps that."""
    source = math.css_first("annotation")
    return math.attributes.get("alttext") or (source or math).text()


def number(attributes: Attributes, name: str, limit: int) -> int:
    """A count such as `colspan`: 1 when it is missing or nonsense, and never over `limit`."""
    value = (attributes.get(name) or "").strip()
    return min(int(value[:10]), limit) if value.isascii() and value.isdigit() else 1
