"""One walk over the DOM, which turns all of it into blocks of markdown.

Pages can nest deeper than Python can recurse, so the walk keeps its own stack. The rule for an element is a
generator: what comes before its `yield` runs on the way in, and what comes after it on the way out. A rule
that returns without yielding skips the element's children.
"""

import re
from collections.abc import Callable, Generator, Iterator

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from webtui.core.markdown import fenced
from webtui.core.text import one_line
from webtui.extract import elements, syntax, tables
from webtui.extract.blocks import QUOTE, Block, Box, Container, Kind, Page, Table
from webtui.extract.elements import HEADINGS, Attributes
from webtui.extract.syntax import PLAIN, Run, Style

Visit = Iterator[None]

_NEVER_TEXT = (
    "script style svg template iframe object select datalist textarea canvas video audio rp title".split()
)
_BOXES = frozenset(
    """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav noscript ol p pre search
    section summary table td th tr ul xmp""".split()
)
_EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*", "del": "~~", "s": "~~", "strike": "~~"}
_FORUM_URL = re.compile(r"\b(?:forums?|boards?|discuss|discussions?|threads?|comments|issues|questions)[./]")
_FORUM_SCHEMAS = ("DiscussionForumPosting", "QAPage")
_MAX_INDENTS = 10
_MAX_LINES_IN_HEADING = 4


def read_page(html: str, url: str) -> Page:
    tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    title = tree.css_first("title:not(svg title)")
    base = tree.css_first("base[href]")
    reader = _Reader((base and elements.absolute_url(url, base.attributes["href"])) or url)
    page = Page(
        title=one_line(title.text()) if title else "",
        blocks=reader.blocks,
        boxes=reader.boxes,
        has_scripts=tree.css_first("script") is not None,
        asks_for_password=tree.css_first("input[type=password i]") is not None,
        is_discussion=bool(_FORUM_URL.search(url)) or any(name in html for name in _FORUM_SCHEMAS),
    )
    tree.strip_tags(_NEVER_TEXT)
    if tree.body:
        reader.walk(tree.body)
    return page


class _Reader:
    def __init__(self, base_url: str) -> None:
        self.base_url = base_url
        self.blocks: list[Block] = []
        self.boxes: list[Box] = []
        # The paragraph being gathered.
        self.runs: list[Run] = []
        self.ids: list[str] = []
        # Where in the page the walk is.
        self.style = PLAIN
        self.inside: tuple[Container, ...] = ()
        self.item_number: int | None = None
        self.heading_level = 1
        self.in_title = False
        self.after_signature = False
        self.table = Table()
        self.cells: list[tables.Cell] = []

    def walk(self, body: LexborNode) -> None:
        open_elements: list[tuple[LexborNode, Visit | None]] = []
        node: LexborNode | None = body
        while True:
            if node is None:
                node, visit = open_elements.pop()
                if visit:
                    next(visit, None)
                if not open_elements:
                    return
            elif (tag := node.tag or "") == "-text":
                text = node.text_content or ""
                if self.runs or not text.isspace():
                    self.runs.append((self.style, text))
            elif node.is_element_node:
                visit = self.visit(node, tag)
                if visit is None or next(visit, True) is None:
                    open_elements.append((node, visit))
                    node = node.first_child
                    continue
            node = node.next

    def visit(self, node: LexborNode, tag: str) -> Visit | None:
        attributes = node.attributes
        if tag != "body" and elements.is_decoration(attributes.get("class") or ""):
            return iter(())
        if tag in _BOXES or "-" in tag:
            return self.box(node, tag, attributes)
        if name := attributes.get("id") or (tag == "a" and attributes.get("name")):
            self.ids.append(name)
        if attributes and elements.is_hidden(tag, attributes):
            return iter(())
        rule = _RULES.get(tag)
        return rule(self, node, attributes) if rule else None

    def end_paragraph(self) -> None:
        if not self.runs:
            return
        runs, self.runs = self.runs, []
        if text := syntax.inline(runs):
            linked = [run for run in runs if run[0].link]
            self.add("paragraph", text, _size(runs), _size(linked) if linked else 0)

    def add(self, kind: Kind, text: str, size: int, linked: int = 0) -> None:
        self.blocks.append(Block(kind, text, size, linked, self.inside, tuple(self.ids)))
        self.ids.clear()

    # Block elements

    def box(self, node: LexborNode, tag: str, attributes: Attributes) -> Visit:
        if "-" in tag and self.runs:  # a custom element in the middle of a sentence
            yield
            return
        self.end_paragraph()
        box = Box(tag, len(self.blocks), len(self.blocks))
        if attributes or tag == "noscript":
            box.id = attributes.get("id") or ""
            box.classes = attributes.get("class") or ""
            box.role = attributes.get("role") or ""
            box.hidden = elements.is_hidden(tag, attributes)
            if box.id:
                self.ids.append(box.id)
        self.boxes.append(box)
        if rule := _RULES.get(tag):
            yield from rule(self, node, attributes)
        else:
            yield
        self.end_paragraph()
        box.end = len(self.blocks)
        if box.start == box.end and tag != "body":
            self.boxes.pop()

    def heading(self, node: LexborNode, attributes: Attributes) -> Visit:
        block = yield from self.title()
        if block:
            self.heading_level = HEADINGS[node.tag or ""]
            self.make_heading(block, self.heading_level)

    def term(self, node: LexborNode, attributes: Attributes) -> Visit:
        self.after_signature = is_signature = elements.is_signature(node, attributes)
        block = yield from self.title(as_code=is_signature)
        if block and is_signature:
            self.make_heading(block, min(self.heading_level + 1, 6))
        elif block:
            block.kind, block.text = "term", f"**{block.text}**"

    def title(self, as_code: bool = False) -> Generator[None, None, Block | None]:
        """Read a heading or a term as one line without emphasis."""
        start, boxes, outer = len(self.blocks), len(self.boxes), (self.style, self.in_title)
        self.style, self.in_title = Style(self.style.link, code=as_code), True
        yield
        self.end_paragraph()
        self.style, self.in_title = outer
        if len(self.blocks) == start or self.blocks[start].kind != "paragraph":
            return None
        first, *rest = self.blocks[start : start + _MAX_LINES_IN_HEADING + 1]
        # More than a few lines means that the tag was never closed, and only the first is the title.
        if len(rest) < _MAX_LINES_IN_HEADING and all(block.kind == "paragraph" for block in rest):
            for block in rest:
                first.text += " " + block.text
                first.size += block.size
                first.linked += block.linked
                first.ids += block.ids
            del self.blocks[start + 1 :], self.boxes[boxes:]
        return first

    def make_heading(self, block: Block, level: int) -> None:
        block.kind, block.level = "heading", level
        # A list whose items have headings is a row of sections, and reads better unindented.
        for container in block.inside:
            container.marker = ""

    def definition(self, node: LexborNode, attributes: Attributes) -> Visit:
        level = self.heading_level
        self.heading_level += self.after_signature  # methods go under their class
        yield
        self.heading_level, self.after_signature = level, False

    def preformatted(self, node: LexborNode, attributes: Attributes) -> Visit:
        if code := elements.code_text(node):
            self.ids += [
                inner.id or inner.attributes.get("name") or "" for inner in node.css("[id], a[name]")
            ]
            self.add("code", fenced(code, elements.code_language(node)), len(code))
        return iter(())

    def item_list(self, node: LexborNode, attributes: Attributes) -> Visit:
        outer = self.item_number
        self.item_number = elements.number(attributes, "start", 10**6) if node.tag == "ol" else None
        yield
        self.item_number = outer

    def item(self, node: LexborNode, attributes: Attributes) -> Visit:
        if self.item_number is None:
            return self.indented("- ")
        self.item_number += 1
        return self.indented(f"{self.item_number - 1}. ")

    def quotation(self, node: LexborNode, attributes: Attributes) -> Visit:
        return self.indented(QUOTE)

    def indented(self, marker: str) -> Visit:
        outer = self.inside
        self.inside = (*outer[: _MAX_INDENTS - 1], Container(marker))
        yield
        self.end_paragraph()
        self.inside = outer

    def new_table(self, node: LexborNode, attributes: Attributes) -> Visit:
        outer, self.table = self.table, Table()
        yield
        self.table = outer

    def row(self, node: LexborNode, attributes: Attributes) -> Visit:
        start, boxes, outer = len(self.blocks), len(self.boxes), self.cells
        self.cells = []
        yield
        if row := tables.data_row(self.cells, self.blocks, self.table):
            row.inside = self.inside
            self.blocks[start:] = [row]
            del self.boxes[boxes:]
        self.cells = outer

    def cell(self, node: LexborNode, attributes: Attributes) -> Visit:
        start = len(self.blocks)
        yield
        self.end_paragraph()
        colspan = elements.number(attributes, "colspan", tables.MAX_COLSPAN)
        rowspan = elements.number(attributes, "rowspan", tables.MAX_ROWSPAN)
        self.cells.append(tables.Cell(start, len(self.blocks), node.tag == "th", colspan, rowspan))

    # Inline elements

    def styled(self, style: Style) -> Visit:
        outer, self.style = self.style, style
        yield
        self.style = outer

    def link(self, node: LexborNode, attributes: Attributes) -> Visit:
        if elements.is_permalink(node, attributes):
            return iter(())
        href = attributes.get("href")
        if self.in_title and (self.style.code or (href or "").startswith("#")):
            href = None
        return self.styled(Style(elements.absolute_url(self.base_url, href), *self.style[1:]))

    def emphasis(self, node: LexborNode, attributes: Attributes) -> Visit:
        link, outer, code, _ = self.style
        marker = _EMPHASIS[node.tag or ""]
        if code or self.in_title or (outer and marker != "~~"):
            marker = outer
        return self.styled(Style(link, marker, code))

    def code(self, node: LexborNode, attributes: Attributes) -> Visit:
        return self.styled(Style(self.style.link, self.style.emphasis, code=True))

    def superscript(self, node: LexborNode, attributes: Attributes) -> Visit:
        # Without a mark, 2<sup>32</sup> would read as 232.
        if self.runs and self.runs[-1][1][-1:].isalnum() and node.text().lstrip("-−").isdigit():
            self.runs.append((self.style, "^"))
        yield

    def image(self, node: LexborNode, attributes: Attributes) -> Visit:
        if description := one_line(attributes.get("alt") or ""):
            source = elements.absolute_url(self.base_url, attributes.get("data-src") or attributes.get("src"))
            self.runs.append(
                (Style(self.style.link, image=source), description if source else f" {description} ")
            )
        return iter(())

    def math(self, node: LexborNode, attributes: Attributes) -> Visit:
        self.runs.append((self.style._replace(code=True), elements.formula(node)))
        return iter(())

    def line_break(self, node: LexborNode, attributes: Attributes) -> Visit:
        if self.in_title:
            self.runs.append((self.style, " "))
        else:
            self.end_paragraph()
        return iter(())

    def button(self, node: LexborNode, attributes: Attributes) -> Visit:
        if elements.is_caption_button(node):
            yield


def _size(runs: list[Run]) -> int:
    return len(" ".join("".join([text for style, text in runs if not style.image]).split()).encode())


_RULES: dict[str, Callable[[_Reader, LexborNode, Attributes], Visit]] = {
    **dict.fromkeys(HEADINGS, _Reader.heading),
    **dict.fromkeys(_EMPHASIS, _Reader.emphasis),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), _Reader.code),
    **dict.fromkeys(("pre", "xmp"), _Reader.preformatted),
    **dict.fromkeys(("ul", "ol", "menu"), _Reader.item_list),
    **dict.fromkeys(("td", "th"), _Reader.cell),
    "a": _Reader.link,
    "blockquote": _Reader.quotation,
    "br": _Reader.line_break,
    "button": _Reader.button,
    "dd": _Reader.definition,
    "dt": _Reader.term,
    "img": _Reader.image,
    "li": _Reader.item,
    "math": _Reader.math,
    "sup": _Reader.superscript,
    "table": _Reader.new_table,
    "tr": _Reader.row,
}
