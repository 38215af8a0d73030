"""What an icon or a tick box says, where that may be all that tells yes from no."""

import re
from functools import lru_cache
from itertools import chain

from selectolax.lexbor import LexborNode

from webtui.core.text import one_line
from webtui.extract.dom.elements import Attributes, ancestors, opening_nodes, opening_text
from webtui.extract.flat import class_words, names

YES, NO = "✓", "✗"

_YES = names("check checkmark checked tick yes done included supported ok true marked")
_NO = names("times xmark cross no not unchecked excluded unsupported unavailable false ban")
# Elsewhere these close a dialog or fold a section.
_NO_IN_A_LIST = _NO | names("blank x close cancel clear remove minus dash")
_NAMING_ATTRIBUTES = ("class", "data-icon", "data-testid", "data-lucide", "data-feather", "icon", "name")
_NOT_A_SHAPE = re.compile(r"-x-\d|-no-|twitter|social|brand|scale|overflow|\dx")
_LIGATURE = re.compile("[a-z_]+")
_MAX_LABEL = 60
_PROBED = 8


def label(node: LexborNode) -> str:
    """The name that a screen reader would give it."""
    for inner in opening_nodes(node, _PROBED):
        if inner.is_element_node:
            attributes = inner.attributes
            name = attributes.get("aria-label") or attributes.get("title")
            if name := one_line(name or (inner.text() if inner.tag == "title" else "")):
                return name if len(name) <= _MAX_LABEL else ""
    return ""


def is_also_written(icon: LexborNode, name: str) -> bool:
    """Whether the text beside the icon says the same."""
    for around in ancestors(icon, 2):
        for inner in opening_nodes(around, 20):
            parent = inner.parent
            if name in (inner.text_content or "") and parent is not None and parent.tag != "title":
                return True
        if around.tag in ("li", "dd"):
            break
    return False


def mark(node: LexborNode, in_list: bool) -> str:
    """A tick or a cross, if that is what the icon is called."""
    called = [ligature(node)]
    for inner in opening_nodes(node, 3):
        if inner.is_element_node:
            attributes = inner.attributes
            called += filter(None, map(attributes.get, _NAMING_ATTRIBUTES))
            source = attributes.get("src") or attributes.get("href") or attributes.get("xlink:href") or ""
            if not source.startswith("data:"):
                called.append(source.rpartition("/")[2].rpartition("#")[2])
    words = set(chain.from_iterable(map(_shape_words, " ".join(called).split())))
    if not words.isdisjoint(_NO_IN_A_LIST if in_list else _NO):
        return NO
    return "" if words.isdisjoint(_YES) else YES


def ligature(node: LexborNode) -> str:
    """An icon font draws a word, such as `check_circle`, as its picture."""
    is_font = "material-" in (node.attributes.get("class") or "") or node.tag in ("mat-icon", "md-icon")
    return text if is_font and _LIGATURE.fullmatch(text := opening_text(node, 3)) else ""


def tick_box(attributes: Attributes, in_list: bool) -> str:
    """A box that shows a state. One in a form, which waits to be ticked, says nothing."""
    if "aria-checked" in attributes:
        return "[x]" if attributes["aria-checked"] == "true" else "[ ]"
    if (attributes.get("type") or "").lower() not in ("checkbox", "radio"):
        return ""
    is_switch = "toggle" in (attributes.get("class") or "")
    if "disabled" in attributes or "readonly" in attributes or (in_list and not is_switch):
        return "[x]" if "checked" in attributes else "[ ]"
    return ""


@lru_cache(maxsize=4096)
def _shape_words(name: str) -> tuple[str, ...]:
    """None in `translate-x-1`, `text-no-wrap` or the logo of X."""
    return () if _NOT_A_SHAPE.search(name) else class_words(name)
