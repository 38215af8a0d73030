"""Questions about one HTML element."""

import re
from collections.abc import Mapping
from urllib.parse import quote, urljoin

from selectolax.lexbor import LexborNode

from webtui.core.text import clean

Attributes = Mapping[str, str | None]

HEADINGS = {f"h{level}": level for level in range(1, 7)}

_INVISIBLE_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_DECORATION = re.compile(
    r"(?:^| )(?:sr-only|visually-?hidden|screen-reader-text|headerlink|viewcode-link|mw-editsection"
    r"|katex-html|linenos?|line-?number|gutter-cell|material-(?:icons|symbols)\S*)(?: |$)"
)
_PERMALINK_MARKS = frozenset(["#", "¶", "§", "🔗", "⚓", "∞", ""])
_LANGUAGE_CLASS = re.compile(
    r"(?:^| )(?:language-|lang-|highlight-(?:source-|text-)?|brush: ?|sourceCode )([A-Za-z][\w+#-]{0,23})"
)
_LANGUAGE_NAME = re.compile(r"[\w+#-]{1,24}")
_NO_LANGUAGE = frozenset(["default", "none", "plain", "plaintext", "nohighlight", "undefined"])
_CALL = re.compile(r"(?:[\w*&]+ ){0,3}[\w.:$*]+\(.*\)(?: ?(?:→|->|:).*)?")
_UNSAFE_IN_URL = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069()<>\\`|\"]|&(?=#?\w+;)")
_MAX_URL = 2000


def is_hidden(tag: str, attributes: Attributes) -> bool:
    """Whether a browser with scripts would not show it. A closed tab is one click away, so it counts as shown."""
    if "hidden" in attributes or _INVISIBLE_STYLE.search(attributes.get("style") or ""):
        is_folded = (
            attributes.get("role") in ("tabpanel", "region") or attributes.get("hidden") == "until-found"
        )
        # React streams parts of a page in hidden elements, and a script moves them into place.
        return not is_folded and not (attributes.get("id") or "").startswith("S:")
    return tag == "noscript"


def is_decoration(classes: str) -> bool:
    """Icons, line numbers, edit links and labels for screen readers."""
    return bool(_DECORATION.search(classes))


def is_permalink(link: LexborNode, attributes: Attributes) -> bool:
    if "#" not in (attributes.get("href") or ""):
        return False
    return attributes.get("aria-hidden") == "true" or link.text(strip=True) in _PERMALINK_MARKS


def is_caption_button(button: LexborNode) -> bool:
    """Whether it titles a folded section, as a question in a FAQ does, instead of naming an action."""
    label = button.text().strip()
    parent = button.parent
    if parent is not None and (parent.tag in HEADINGS or parent.tag == "dt"):
        return label == parent.text().strip()
    return label.endswith(("?", "？")) or len(label) > 40


def is_signature(term: LexborNode, attributes: Attributes) -> bool:
    """Whether a <dt> declares part of an API: it is marked so, or it is a call that can be linked to."""
    if "sig" in (attributes.get("class") or "").split():
        return True
    if "id" not in attributes:
        return False
    return term.css_first(".descname") is not None or bool(
        _CALL.fullmatch(" ".join(term.text().split())[:500])
    )


def code_text(pre: LexborNode) -> str:
    """The text as a browser lays it out, for highlighters that make lines from <br> or <div>."""
    parts: list[str] = []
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
        elif node is pre or not (tag in ("button", "-comment") or _is_left_out_of_code(node.attributes)):
            children = list(node.iter(include_text=True))[::-1]
            pending += [None, *children, None] if tag in ("div", "p", "li", "tr", "pre") else children
    lines = clean("".join(parts)).replace("\xa0", " ").rstrip().split("\n")
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    return "\n".join(lines[first:])


def _is_left_out_of_code(attributes: Attributes) -> bool:
    return is_decoration(attributes.get("class") or "") or is_hidden("", attributes)


def code_language(pre: LexborNode) -> str:
    """Highlighters name the language on the <pre>, on its <code>, or on a wrapper."""
    parent = pre.parent
    for node in (next(pre.iter(), None), pre, parent, parent.parent if parent else None):
        if node is None or not node.is_element_node:
            continue
        attributes = node.attributes
        in_class = _LANGUAGE_CLASS.search(attributes.get("class") or "")
        name = (
            attributes.get("data-language")
            or attributes.get("data-lang")
            or (in_class[1] if in_class else "")
        )
        if _LANGUAGE_NAME.fullmatch(name):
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


def absolute_url(base: str, reference: str | None) -> str:
    """A web address that is safe between a link's parentheses, or "" for any other kind of target."""
    if reference is None or len(reference) > _MAX_URL:
        return ""
    url = reference.strip()
    if not url.startswith(("https://", "http://")):
        try:
            url = urljoin(base, url)
        except ValueError:
            return ""
        if not url.lower().startswith(("https://", "http://")):
            return ""
    return _UNSAFE_IN_URL.sub(lambda match: quote(match[0]), url)
