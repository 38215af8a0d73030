"""A PDF's text, as paragraphs under one heading a page."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing

import pypdfium2
import pypdfium2.raw

from webtui.core.errors import Unreadable
from webtui.core.markdown import escape
from webtui.core.page import Document
from webtui.core.text import clean, counted, one_line
from webtui.extract.syntax import paragraph

_PDFIUM = threading.Lock()  # the library is not thread-safe
_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
_HYPHEN_AT_LINE_END = re.compile("[\x02\ufffe](?:\r\n)?")
_BULLET = re.compile(r"[•◦▪‣●■]\s*")
_SENTENCE_ENDS = tuple(".!?:。！？")


def pdf_document(body: bytes, url: str) -> Document:
    title, pages = _read(body)
    sections: list[str] = []
    anchors: dict[str, int] = {}
    offset = 0
    for number, text in enumerate(pages, start=1):
        if blocks := [_block(lines) for lines in _paragraphs(text)]:
            anchors[f"page={number}"] = offset
            sections.append("\n\n".join([f"## Page {number}", *blocks]))
            offset += len(sections[-1]) + len("\n\n")
    if not sections:
        raise Unreadable(
            "The PDF has no text; it is probably a scan.",
            "Open it in a PDF viewer, or run it through an OCR tool such as ocrmypdf.",
        )
    unread = len(pages) - len(sections)
    notes = (f"no text could be read on {unread:,} of the PDF's {counted(len(pages), 'page')}",)
    return Document(
        url,
        title,
        "\n\n".join(sections) + "\n",
        "application/pdf",
        anchors=anchors,
        notes=notes if unread else (),
    )


def _read(body: bytes) -> tuple[str, list[str]]:
    """The title, and the text of each page."""
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(body)) as pdf:
            return _title(pdf), [_page_text(pdf, index) for index in range(len(pdf))]
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise Unreadable("The PDF is encrypted.", "Open it in a PDF viewer with its password.") from error
        raise Unreadable("The PDF is damaged.", "Fetch it again, or try it in a PDF viewer.") from error


def _title(pdf: pypdfium2.PdfDocument) -> str:
    try:
        return one_line(pdf.get_metadata_value("Title"))
    except UnicodeDecodeError:
        return ""


def _page_text(pdf: pypdfium2.PdfDocument, index: int) -> str:
    try:
        with closing(pdf[index]) as page:
            return clean(_HYPHEN_AT_LINE_END.sub("", page.get_textpage().get_text_bounded()))
    except pypdfium2.PdfiumError:
        return ""  # one damaged page should not cost the others; a note counts it


def _paragraphs(text: str) -> Iterator[list[str]]:
    """Group printed lines. A PDF marks no paragraphs, but their last lines fall short of the margin."""
    lines = [line for raw in text.split("\n") if (line := one_line(raw))]
    widths = sorted(map(len, lines))
    full_width = widths[len(widths) * 4 // 5] if widths else 0
    group: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        group.append(line)
        short = len(line) < full_width * (0.9 if line.endswith(_SENTENCE_ENDS) else 0.6)
        if short or not following or _BULLET.match(following):
            yield group
            group = []


def _block(lines: list[str]) -> str:
    text = " ".join(lines)
    bullet = _BULLET.match(text)
    return "- " + paragraph(escape(text[bullet.end() :])) if bullet else paragraph(escape(text))
