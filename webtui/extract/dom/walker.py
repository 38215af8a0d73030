"""One walk over the DOM, which turns all of it into blocks of markdown.

Pages can nest deeper than Python can recurse, so the walk keeps its own stack. The rule for a block element
is a generator: what comes before its `yield` runs on the way in, and what comes after it on the way out.
"""

import re
from collections.abc import Callable, Generator, Iterator

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode, SelectolaxError

from webtui.core.markdown import fenced
from webtui.core.text import one_line
from webtui.extract import tables
from webtui.extract.dom import elements
from webtui.extract.dom.elements import HEADINGS, NEVER_TEXT, Attributes
from webtui.extract.dom.inline import INLINE_RULES, Line
from webtui.extract.dom.links import Base
from webtui.extract.flat import QUOTE, Box, Container, FlatPage, Kind, Table, TextBlock, names
from webtui.extract.syntax import Style

Visit = Iterator[None]

_BOXES = names(
    """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav noscript ol p pre
    search section summary table td th tr ul xmp"""
)
_CODE = ("pre", "xmp")
_XHTML = "http://www.w3.org/1999/xhtml"
_SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe)\b([^<>]*)/>")
_SCRIPT = re.compile("<script", re.IGNORECASE)
_FORUM_URL = re.compile(
    r"\b(?:forums?|boards?|discuss(?:ions?)?|threads?|comments|issues|pull|questions)[./]"
)
_FORUM_SCHEMAS = ("DiscussionForumPosting", "QAPage")
_MAX_BLOCKS_IN_SHELL = 100
_MAX_INDENTS = 10
_MAX_LINES_IN_TITLE = 4


def flatten(html: str, url: str) -> FlatPage:
    if _XHTML in html[:2000]:
        # An HTML parser takes <script/> as an opening tag, and the rest of the page as its script.
        html = _SELF_CLOSED.sub(r"<\1\2></\1>", html)
    try:
        tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    except SelectolaxError as error:
        raise MemoryError from error  # any text parses as HTML, so nothing else can go wrong
    base = Base(url)
    if tree.head and (declared := tree.head.css_first("base[href]")):
        base = Base(base.absolute(declared.attributes["href"] or "") or url)
    walker = _Walker(Line(base))
    if tree.body:
        walker.walk(tree.body)
    title = (tree.head and tree.head.css_first("title")) or tree.css_first("title:not(svg title)")
    return FlatPage(
        title=one_line(title.text()) if title else "",
        blocks=walker.blocks,
        boxes=walker.boxes,
        has_scripts=bool(_SCRIPT.search(html)),
        has_empty_app=len(walker.blocks) < _MAX_BLOCKS_IN_SHELL and elements.has_empty_app(tree),
        asks_for_password=walker.saw_password_field,
        is_discussion=bool(_FORUM_URL.search(url)) or any(name in html for name in _FORUM_SCHEMAS),
    )


class _Walker:
    def __init__(self, line: Line) -> None:
        self.blocks: list[TextBlock] = []
        self.boxes: list[Box] = []
        self.saw_password_field = False
        # What the next block will be made of.
        self.line = line
        self.ids: list[str] = []
        # Where in the page the walk is.
        self.inside: tuple[Container, ...] = ()
        self.item_number: int | None = None
        self.heading_level = 1
        self.after_signature = False
        self.table = Table()
        self.cells: list[tables.Cell] = []

    def walk(self, body: LexborNode) -> None:
        """This loop is most of the cost of a conversion, so it calls out only when there is work to do."""
        line, blocks, boxes = self.line, self.blocks, self.boxes
        stack: list[tuple[LexborNode, Style, Box | None, Visit | None]] = []
        node: LexborNode | None = body
        while True:
            if node is None:
                node, line.style, box, visit = stack.pop()
                if box:
                    if line.runs:
                        self.end_paragraph()
                    if visit:
                        next(visit, None)
                    box.end = len(blocks)
                    if box.start == box.end:
                        boxes.pop()
                if not stack:
                    return
            elif (tag := node.tag or "") == "-text":
                text = node.text_content or ""
                if line.runs or not text.isspace():
                    line.runs.append((line.style, text))
            elif tag not in NEVER_TEXT:
                attributes, style = node.attributes, line.style
                classes, name = attributes.get("class") or "", attributes.get("id") or ""
                hidden = ("style" in attributes or "hidden" in attributes) and elements.is_hidden(attributes)
                if classes and stack and elements.is_decoration(classes):
                    pass
                # A custom element is a block, unless it comes in the middle of a sentence.
                elif tag in _BOXES or ("-" in tag and not line.runs):
                    if line.runs:
                        self.end_paragraph()
                    if name:
                        self.ids.append(name)
                    box = Box(tag, len(blocks), 0, name, classes, attributes.get("role") or "", hidden)
                    boxes.append(box)
                    if visit := (_RULES[tag](self, node, attributes) if tag in _RULES else None):
                        next(visit)
                    stack.append((node, style, box, visit))
                    node = None if tag in _CODE else node.first_child
                    continue
                elif not hidden and self.enter_inline(node, tag, name, attributes):
                    stack.append((node, style, None, None))
                    node = node.first_child
                    continue
            node = node.next

    def enter_inline(self, node: LexborNode, tag: str, name: str, attributes: Attributes) -> bool:
        """Returns whether to read the element's children."""
        if name or (tag == "a" and (name := attributes.get("name") or "")):
            self.ids.append(name)
        if tag in INLINE_RULES:
            return INLINE_RULES[tag](self.line, node, attributes)
        if tag == "br" and self.line.is_title:
            self.line.runs.append((self.line.style, " "))
        elif tag == "br":
            self.end_paragraph()
        elif tag == "input" and (attributes.get("type") or "").lower() == "password":
            self.saw_password_field = True
        return True

    def end_paragraph(self) -> None:
        text, size, linked = self.line.take()
        if text:
            self.add("paragraph", text, size, linked)

    def add(self, kind: Kind, text: str, size: int, linked: int = 0) -> None:
        self.blocks.append(TextBlock(kind, text, size, linked, self.inside, tuple(self.ids)))
        self.ids.clear()

    def heading(self, node: LexborNode, attributes: Attributes) -> Visit:
        if block := (yield from self.title()):
            self.heading_level = HEADINGS[node.tag or ""]
            block.become_heading(self.heading_level)

    def term(self, node: LexborNode, attributes: Attributes) -> Visit:
        self.after_signature = is_signature = elements.is_signature(node, attributes)
        block = yield from self.title(as_code=is_signature)
        if block and is_signature:
            block.become_heading(min(self.heading_level + 1, 6))
        elif block:
            block.kind, block.text = "term", f"**{block.text}**"

    def title(self, as_code: bool = False) -> Generator[None, None, TextBlock | None]:
        """Read a heading or a term as one line without emphasis."""
        line, start, boxes = self.line, len(self.blocks), len(self.boxes)
        was_title, line.is_title, line.style = line.is_title, True, Style(line.style.link, code=as_code)
        yield
        line.is_title = was_title
        if len(self.blocks) == start or self.blocks[start].kind != "paragraph":
            return None
        first, *rest = self.blocks[start : start + _MAX_LINES_IN_TITLE + 1]
        # More than a few lines means that the tag was never closed, and only the first is the title.
        if len(rest) < _MAX_LINES_IN_TITLE and all(block.kind == "paragraph" for block in rest):
            for block in rest:
                first.append(block)
            del self.blocks[start + 1 :], self.boxes[boxes:]
        return first

    def definition(self, node: LexborNode, attributes: Attributes) -> Visit:
        level = self.heading_level
        self.heading_level += self.after_signature  # methods go under their class
        yield
        self.heading_level, self.after_signature = level, False

    def preformatted(self, node: LexborNode, attributes: Attributes) -> Visit:
        code, ids = elements.code_and_ids(node)
        self.ids += ids
        if code:
            self.add("code", fenced(code, elements.code_language(node)), len(code))
        yield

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
        colspan = elements.number(attributes, "colspan", tables.MAX_COLSPAN)
        rowspan = elements.number(attributes, "rowspan", tables.MAX_ROWSPAN)
        self.cells.append(tables.Cell(start, len(self.blocks), node.tag == "th", colspan, rowspan))


_RULES: dict[str, Callable[[_Walker, LexborNode, Attributes], Visit]] = {
    **dict.fromkeys(HEADINGS, _Walker.heading),
    **dict.fromkeys(_CODE, _Walker.preformatted),
    **dict.fromkeys(("ul", "ol", "menu"), _Walker.item_list),
    **dict.fromkeys(("td", "th"), _Walker.cell),
    "blockquote": _Walker.quotation,
    "dd": _Walker.definition,
    "dt": _Walker.term,
    "li": _Walker.item,
    "table": _Walker.new_table,
    "tr": _Walker.row,
}
