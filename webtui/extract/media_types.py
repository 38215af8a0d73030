"""What a body is, from its Content-Type header and its first bytes."""

import re
from typing import Literal

from webtui.core.text import one_line

Format = Literal["html", "pdf", "markdown", "text", "unlabelled"]

_FORMATS: dict[str, Format] = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "application/pdf": "pdf",
    "application/x-pdf": "pdf",
    "application/acrobat": "pdf",
    "text/markdown": "markdown",
    "text/x-markdown": "markdown",
}
_TEXT_TYPE = re.compile(
    r"text/.+|application/(?:.+\+|x-)?(?:json|ndjson|jsonl|xml|yaml|toml|javascript|sh|sql|csv)"
)
# Types that say only "save this", headers that name no type at all, and what Windows calls a CSV file.
_GENERIC_TYPE = re.compile(
    r"[^/]*|\*/\*|.*(?:octet|download|unknown|binary|save|attachment|/file$|ms-excel).*"
)
_HTML_DOCUMENT = re.compile(rb"<(?:!doctype html|html)[\s>]", re.IGNORECASE)
_HTML_TAG = re.compile(rb"<(?:!doctype html|html|head|body|title|h1|div|p)[\s>]", re.IGNORECASE)
_PDF = re.compile(rb"%PDF-\d\.\d[ \t]*[\r\n%]")
_PDF_AFTER_JUNK = re.compile(rb"%PDF-[12]\.\d[\r\n]+%[\x80-\xff]")
_BEFORE_TEXT = b"\xef\xbb\xbf \t\r\n"
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_CONTROL_BYTE = re.compile(rb"[\x00-\x07\x0e-\x1a\x1c-\x1f]")
_NO_WORD = re.compile(rb"(?=...).*[^\s -~]", re.DOTALL)
_BINARY_SHARE = 0.05  # compressed data has twice this share of control bytes
_STRAY_BYTES = 2
_SNIFFED = 1024


def declared_type(content_type: str) -> str:
    """The media type in a raw Content-Type header."""
    return one_line(re.split("[;,]", content_type)[0]).lower().strip("\"'")


def format_of(media_type: str) -> Format | None:
    """How such a body is read, or None if it cannot be."""
    if media_type in _FORMATS:
        return _FORMATS[media_type]
    if _TEXT_TYPE.fullmatch(media_type):
        return "text"
    return "unlabelled" if _GENERIC_TYPE.fullmatch(media_type) else None


def real_type(body: bytes, content_type: str) -> str:
    """The declared type, unless it says nothing or the bytes plainly say otherwise."""
    declared, start = declared_type(content_type), body[:_SNIFFED]
    opening = start.lstrip(_BEFORE_TEXT)
    if _PDF.match(opening) or _PDF_AFTER_JUNK.search(start):
        return "application/pdf"
    is_wide = start.startswith(_UTF16_MARKS) or "utf-16" in content_type.lower()
    controls = 0 if is_wide else len(_CONTROL_BYTE.findall(start))
    is_binary = controls > max(_BINARY_SHARE * len(start), _STRAY_BYTES)
    if controls and (signed := _signed_type(start, is_binary)):
        return signed
    if format_of(declared) == "pdf" and _HTML_DOCUMENT.match(opening):
        return "text/html"
    if format_of(declared) != "unlabelled" or is_binary:
        return declared
    return "text/html" if opening.startswith(b"<") and _HTML_TAG.search(start) else "text/plain"


def _signed_type(start: bytes, is_binary: bool) -> str:
    """The type of a known signature. One that could be a word, such as BM, counts only in binary data."""
    from puremagic import PureError, magic_string

    try:
        matches = magic_string(start)
    except PureError:
        return ""
    types = [
        str(match.mime_type)
        for match in matches
        if match.offset >= 0
        and (is_binary or (match.offset == 0 and _NO_WORD.match(match.byte_match)))
        and format_of(match.mime_type) is None
    ]
    return min(types, key=len, default="")  # of the formats built on ZIP, say ZIP
