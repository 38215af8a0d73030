"""HTML to markdown."""

from selectolax.lexbor import LexborHTMLParser

from webtui.core.errors import Unreadable
from webtui.core.markdown import escape, fenced
from webtui.core.page import Document
from webtui.core.text import clean, one_line


def main_markdown(html: str, url: str) -> str:
    blocks = []
    for node in LexborHTMLParser(html).css("h1, h2, h3, h4, h5, h6, p, pre, dt"):
        tag, text = node.tag or "", escape(one_line(node.text()))
        if tag == "pre":
            blocks.append(fenced(clean(node.text()).strip("\n")))
        elif text:
            blocks.append(
                f"{'#' * int(tag[1])} {text}" if tag[0] == "h" else f"**{text}**" if tag == "dt" else text
            )
    return "\n\n".join(blocks)


def html_document(html: str, url: str, media_type: str, fallback_title: str) -> Document:
    title = LexborHTMLParser(html).css_first("title")
    if not (markdown := main_markdown(html, url)):
        raise Unreadable("The page needs JavaScript to show its content.", "Open it in a browser.")
    return Document(url, one_line(title.text()) if title else fallback_title, markdown, media_type)
