"""What the scorers share: markdown to plain text, the page sets, and running a converter."""

import argparse
import gzip
import hashlib
import html as html_lib
import importlib
import json
import re
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DOCS = Path("/usr/share/doc")
Converter = Callable[[str, str], str]

WORD = re.compile(r"\w+")
_FENCE = re.compile(r"^[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)*(`{3,}(?=[^`]*$)|~{3,})(.*)$")
_TARGET = r"\((?:<[^<>\n]*>|(?:\\.|[^()\\\n]|\([^()\n]*\))*+)(?:\s+\"[^\"]*\")?\)"
_IMAGE = re.compile(r"!\[(?:\\.|[^\]\\])*+\]" + _TARGET)
_LINK_END = re.compile(r"(?<!\\)\]" + _TARGET)
_LINK_START = re.compile(r"(?<!\\)\[")
_CODE_SPAN = re.compile(r"(?<![`\\])(`+)(?!`)(.+?)(?<!`)\1(?!`)")
_MARKER = re.compile(r"^[ \t>]*(?:(?:[-*+]|\d{1,9}[.)]|#{1,6})[ \t]+)*", re.M)
_TAG = re.compile(
    r"(?<!\\)</?(br|p|div|table|thead|tbody|tr|td|th|ul|ol|li|a|span|b|i|u|em|strong"
    r"|sub|sup|code|img|iframe|video|audio|source|svg|path)\b[^<>]*>"
)
_INLINE_TAGS = {"a", "span", "b", "i", "u", "em", "strong", "sub", "sup", "code"}
_EMPHASIS = re.compile(r"(?<!\\)\*+|~~|(?<![\w\\])_+|(?<![\\_])_+(?!\w)")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


def _strip_prose(text: str) -> str:
    spans: list[str] = []

    def hold(match: re.Match[str]) -> str:
        spans.append(match[2])
        return f"\0{len(spans) - 1}\0"

    text = _CODE_SPAN.sub(hold, _MARKER.sub("", text))
    text = _LINK_START.sub("", _LINK_END.sub("", _IMAGE.sub(" ", text)))
    text = _TAG.sub(lambda m: "" if m[1] in _INLINE_TAGS else " ", text)
    text = html_lib.unescape(_ESCAPE.sub(r"\1", _EMPHASIS.sub("", text)))
    return re.sub("\0(\\d+)\0", lambda m: spans[int(m[1])], text)


def markdown_to_text(markdown: str) -> str:
    """Drop link targets, images and markup; leave the inside of code untouched."""
    parts: list[str] = []
    prose: list[str] = []
    fence = ""
    for line in markdown.replace("\0", "").split("\n"):
        match = _FENCE.match(line)
        if fence:
            if match and match[1].startswith(fence) and not match[2].strip():
                fence = ""
            else:
                parts.append(line)
        elif match:
            parts.append(_strip_prose("\n".join(prose)))
            prose, fence = [], match[1]
        else:
            prose.append(line)
    parts.append(_strip_prose("\n".join(prose)))
    return "\n".join(parts)


def shingles(text: str, size: int) -> Counter[tuple[str, ...]]:
    words = WORD.findall(text)
    if len(words) < size:
        return Counter([tuple(words)] if words else [])
    return Counter(zip(*(words[i:] for i in range(size)), strict=False))


@dataclass
class Page:
    id: str
    path: Path
    url: str
    truth: str = ""
    kind: str = ""


def read_html(path: Path) -> str:
    raw = path.read_bytes()
    if raw[:2] == b"\x1f\x8b":
        raw = gzip.decompress(raw)
    try:
        return raw.decode("utf-8")
    except UnicodeDecodeError:
        declared = re.search(rb"charset=[\"']?([\w-]+)", raw[:8192], re.I)
        try:
            return raw.decode(declared[1].decode() if declared else "cp1252", "replace")
        except LookupError:
            return raw.decode("cp1252", "replace")


def load_pages(root: Path) -> list[Page]:
    """Read a folder in WCXB's layout: html/ID.html.gz and ground-truth/ID.json."""
    pages = []
    for path in sorted((root / "ground-truth").glob("*.json")):
        item = json.loads(path.read_text(encoding="utf-8"))
        kind = (item.get("_internal") or {}).get("page_type") or {}
        kind = kind if isinstance(kind, str) else kind.get("primary", "article")
        pages.append(
            Page(
                path.stem,
                root / "html" / f"{path.stem}.html.gz",
                item.get("url") or "",
                item["ground_truth"].get("main_content") or "",
                "collection" if kind == "category" else kind,
            )
        )
    if not pages:
        sys.exit(f"no pages under {root}")
    return pages


def take(pages: list[Page], count: int | None) -> list[Page]:
    """A fixed pseudo-random sample; a smaller one is always part of a larger one."""
    return sorted(pages, key=lambda page: hashlib.sha256(page.id.encode()).digest())[:count]


def part_of(pages: list[Page], part: str) -> list[Page]:
    """The first two thirds of `take`'s order, or the rest.

    The kinds of page need not fall evenly between the two, so compare them by kind.
    """
    cut = len(pages) * 2 // 3
    return {"tuning": pages[:cut], "held-aside": pages[cut:], "all": pages}[part]


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds wcxb/")
    parser.add_argument("--part", choices=["tuning", "held-aside", "all"], default="all")
    return parser


def load_function(name: str) -> Callable[..., str]:
    module, _, function = name.partition(":")
    loaded: Callable[..., str] = getattr(importlib.import_module(module), function)
    return loaded


def run_page(convert: Converter, html: str, url: str) -> tuple[str, float, bool]:
    """Return the markdown, CPU milliseconds and whether the converter raised."""
    start = time.process_time()
    try:
        markdown, failed = convert(html, url) or "", False
    except Exception as error:  # noqa: BLE001 - a peer may raise anything, and it counts as an error
        print(f"{url}: {type(error).__name__}: {str(error)[:120]}", file=sys.stderr)
        markdown, failed = "", True
    return markdown, (time.process_time() - start) * 1000, failed


def warm_up(convert: Converter) -> None:
    run_page(convert, f"<h1>Warm</h1><p>{'Some words, again. ' * 40}</p>", "https://example.com/")


def emit(result: dict[str, Any]) -> None:
    print(json.dumps({k: round(v, 4) if isinstance(v, float) else v for k, v in result.items()}), flush=True)
