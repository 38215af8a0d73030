"""Questions about one HTML element."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from selectolax.lexbor import LexborNode

from webtui.extract.flat import STREAMED_ID, names

Attributes = Mapping[str, str | None]

HEADINGS = {f"h{level}": level for level in range(1, 7)}
NEVER_TEXT = names("-comment audio canvas datalist noembed noframes rp select style template title video")

_FOLDED_CLASS = re.compile(
    r"accordion|collaps|spoiler|faq|answer|\btabs?(?:\b|_|content|pane)", re.IGNORECASE
)
_PERMALINK_MARKS = {"#", "¶", "§", "🔗", "⚓", "\u200b", "↩", "↩\ufe0e"}
_CALL = re.compile(r"(?:[\w*&]+ ){0,3}[\w.:$*]+\(.*\)(?: ?(?:→|->|:).*)?")
_MAX_SIGNATURE = 500
_MAX_BUTTON_LABEL = 40


def is_folded(attributes: Attributes) -> bool:
    """Whether a hidden element is one click away, as a closed tab is, or is about to be moved into place."""
    return (
        attributes.get("role") in ("tabpanel", "region")
        or attributes.get("hidden") == "until-found"
        or bool(_FOLDED_CLASS.search(attributes.get("class") or ""))
        or (attributes.get("id") or "").startswith(STREAMED_ID)
    )


def is_permalink(link: LexborNode, attributes: Attributes) -> bool:
    return attributes.get("aria-hidden") == "true" or opening_text(link, 4) in _PERMALINK_MARKS


def is_caption_button(button: LexborNode) -> bool:
    """Whether it titles a folded section, as a question in a FAQ does, instead of naming an action."""
    label = opening_text(button)
    parent = button.parent
    if parent is not None and (parent.tag in HEADINGS or parent.tag == "dt"):
        return opening_text(parent).startswith(label)
    return label.endswith(("?", "？")) or len(label) > _MAX_BUTTON_LABEL


def is_signature(term: LexborNode, attributes: Attributes) -> bool:
    """Whether a <dt> declares part of an API: it is marked so, or it is a call that can be linked to."""
    if "sig" in (attributes.get("class") or "").split():
        return True
    if "id" not in attributes:
        return False
    is_named = any("descname" in classes_of(child) for child in term.iter())
    return is_named or bool(_CALL.fullmatch(opening_text(term).rstrip("¶# ")[:_MAX_SIGNATURE]))


def is_before_text(node: LexborNode) -> bool:
    return node.next is not None and bool((node.next.text_content or "").strip())


def text_after(node: LexborNode) -> str:
    """The text right after it on the same line, unless that is another script."""
    after = node.next
    if after is None or after.tag not in ("-text", "span", "i", "em", "b", "var"):
        return ""
    return after.text_content or opening_text(after, 4)


def opening_nodes(node: LexborNode, count: int = 60) -> Iterator[LexborNode]:
    """The first few nodes inside. Reading them all would take quadratic time in nested elements."""
    return islice(node.traverse(include_text=True), count)


def inner_nodes(node: LexborNode) -> list[LexborNode]:
    """Enough of what is inside to tell what kind of thing it holds."""
    return list(opening_nodes(node, 200))[1:]


def opening_text(node: LexborNode, count: int = 60) -> str:
    return " ".join("".join([inner.text_content or "" for inner in opening_nodes(node, count)]).split())


def children(node: LexborNode, most: int | None = None) -> list[LexborNode]:
    return list(islice((child for child in node.iter() if child.is_element_node), most))


def following(node: LexborNode, most: int) -> Iterator[LexborNode]:
    """The elements after it under the same parent."""
    sibling = node.next
    while most and sibling is not None:
        if sibling.is_element_node:
            most -= 1
            yield sibling
        sibling = sibling.next


def ancestors(node: LexborNode, most: int) -> Iterator[LexborNode]:
    parent = node.parent
    while most and parent is not None and parent.tag not in ("body", "html"):
        yield parent
        parent, most = parent.parent, most - 1


def classes_of(node: LexborNode) -> str:
    return node.attributes.get("class") or ""


def number(attributes: Attributes, name: str, limit: int, default: int = 1) -> int:
    """A count such as `colspan`: `default` when it is missing or nonsense, and never over `limit`."""
    value = (attributes.get(name) or "").strip()
    return min(int(value[:10]), limit) if value.isascii() and value.isdigit() else default
