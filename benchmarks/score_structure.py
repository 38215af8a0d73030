"""Measure how much of a documentation page's structure survives conversion to markdown.

    score_structure.py --data FOLDER [--func webtui:html_to_markdown] [--site python] [--misses]

The output is read by a real CommonMark + GFM-table parser, so broken syntax counts as a loss.

  code      <pre> blocks that come back as one code block with identical text and indentation
            (line-end spaces and blank first/last lines aside; <pre> in table cells is not counted)
  headings  <h1>-<h6> that come back as a heading, of any level, with the same letters and digits
  rows      table rows of 2+ filled cells that come back as one pipe-table row with those cells
  text      mean share of the main content's 3-word shingles that are in the output
  nav_leak  mean share of the 3-word shingles found only outside the main content that are in it

Sites: python, postgresql, sqlite, git (Debian's python3.11-doc, postgresql-doc-15, sqlite3-doc and
git-doc; main content is marked by a fixed selector per site) and "wild" (WCXB's documentation
pages; an element is main content when the labelled text contains it).
"""

import re
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from markdown_it import MarkdownIt
from scoring import (
    DOCS,
    Converter,
    Page,
    argument_parser,
    emit,
    load_function,
    load_pages,
    markdown_to_text,
    part_of,
    read_html,
    run_page,
    shingles,
    take,
    warm_up,
)
from selectolax.lexbor import LexborHTMLParser, LexborNode

# site: (folder, public address, main content, navigation inside it, parts that count neither way)
SITES = {
    "python": ("python3.11/html", "https://docs.python.org/3.11/", "div[role=main]", "", "a.headerlink"),
    "postgresql": (
        "postgresql-doc-15/html",
        "https://www.postgresql.org/docs/15/",
        "body",
        ".navheader, .navfooter",
        "div.toc",
    ),
    "sqlite": (
        "sqlite3",
        "https://www.sqlite.org/",
        "body",
        "body > div.nosearch:first-child",
        ".fancy_toc, a[href$='intro.html'] > h2",
    ),
    "git": ("git-doc", "https://git-scm.com/docs/", "body", "#footer", "#toc, div.toc"),
}
INDEX_PAGE = re.compile(r"genindex|py-modindex|bookindex|crossref|keyword_index|^search\.|^contents\.")
BLOCKS = re.compile(
    "address|article|aside|blockquote|br|caption|dd|details|div|dl|dt|figcaption|figure|footer|form|h[1-6]"
    "|header|hr|li|main|nav|ol|p|pre|section|summary|table|td|th|tr|ul"
)
PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").disable("inline")


def key(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).lower()


def code_key(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.replace("\xa0", " ").split("\n")).strip("\n")


def visible_text(node: LexborNode) -> str:
    """The node's text, with a line break wherever a browser would start a new line."""
    parts: list[str] = []
    stack: list[LexborNode | None] = [node]
    while stack:
        item = stack.pop()
        if item is not None and item.is_text_node:
            parts.append(item.text_content or "")
        elif item is not None and item.tag == "br":
            parts.append("\n")
        else:
            if item is None or BLOCKS.fullmatch(item.tag or ""):
                if parts and not parts[-1].endswith("\n"):
                    parts.append("\n")
                if item is None:
                    continue
                stack.append(None)
            stack.extend(reversed(list(item.iter(include_text=True))))
    return "".join(parts)


@dataclass
class Expected:
    code: list[str]
    headings: list[str]
    rows: list[list[str]]
    text: set[tuple[str, ...]]
    navigation: set[tuple[str, ...]]


def _shingle_set(text: str) -> set[tuple[str, ...]]:
    return set(shingles(text.lower(), 3))


def _remove(node: LexborHTMLParser, selector: str) -> None:
    for match in reversed(node.css(selector)) if selector else ():
        match.decompose()


def expect(site: str, page: Page, html: str) -> Expected:
    tree = LexborHTMLParser(html)
    _remove(
        tree,
        "script, style, noscript, svg, template, select, button, [hidden], "
        "[style*='display:none'], [style*='display: none']",
    )
    body = tree.body
    assert body is not None
    if site == "wild":
        root, main_text, whole = body, page.truth, visible_text(body)
    else:
        _, _, main, navigation, neutral = SITES[site]
        _remove(tree, neutral)
        whole = visible_text(body)
        _remove(tree, navigation)
        root = tree.css_first(main) or body
        main_text = visible_text(root)
    main_key, main_lines = key(main_text), {key(line) for line in main_text.split("\n")}
    in_cells = {node.mem_id for node in root.css("td pre, th pre, pre pre")}
    code = [code_key(visible_text(node)) for node in root.css("pre") if node.mem_id not in in_cells]
    headings = [key(node.text()) for node in root.css("h1, h2, h3, h4, h5, h6")]
    rows = [
        [k for cell in row.iter() if cell.tag in ("td", "th") and (k := key(cell.text()))]
        for row in root.css("tr")
        if row.css_first("table, pre") is None
    ]
    if site == "wild":
        code = [block for block in code if key(block) and key(block) in main_key]
        headings = [heading for heading in headings if heading in main_lines]
        rows = [row for row in rows if "".join(row) in main_key]
    text = _shingle_set(main_text)
    return Expected(
        [c for c in code if c],
        [h for h in headings if h],
        [r for r in rows if len(r) > 1],
        text,
        _shingle_set(whole) - text,
    )


def observe(markdown: str) -> tuple[Counter[str], Counter[str], list[list[str]]]:
    code: Counter[str] = Counter()
    headings: Counter[str] = Counter()
    rows: list[list[str]] = []
    previous = ""
    for token in PARSER.parse(markdown):
        if token.type in ("fence", "code_block"):
            code[code_key(token.content)] += 1
        elif token.type == "tr_open":
            rows.append([])
        elif token.type == "inline" and previous in ("heading_open", "td_open", "th_open"):
            # The leading dot keeps "1. Title" from being read as a list marker.
            text = key(markdown_to_text(". " + token.content))
            if previous == "heading_open":
                headings[text] += 1
            else:
                rows[-1].append(text)
        previous = token.type
    return code, headings, rows


def missing_rows(wanted: list[list[str]], found: list[list[str]]) -> list[list[str]]:
    """Each output row can match once; it may hold extra cells, since spans get filled in."""
    by_cell, used, missing = defaultdict(list), set(), []
    for index, row in enumerate(found):
        for cell in set(row):
            by_cell[cell].append(index)
    for row in wanted:
        for index in min((by_cell[cell] for cell in row), key=len):
            cells = iter(found[index])
            if index not in used and all(cell in cells for cell in row):
                used.add(index)
                break
        else:
            missing.append(row)
    return missing


def load_site(site: str, data: Path, sample: int | None, part: str) -> list[Page]:
    if site == "wild":
        pages = part_of(take(load_pages(data / "wcxb"), None), part)
        return [page for page in pages if page.kind == "documentation" and page.truth]
    root = DOCS / SITES[site][0]
    pages = []
    for path in root.rglob("*.html"):
        if not path.is_symlink() and not INDEX_PAGE.search(path.name):
            name = path.relative_to(root).as_posix()
            pages.append(Page(name, path, SITES[site][1] + name))
    if not pages:
        sys.exit(f"no pages under {root}: install the Debian documentation package")
    return part_of(take(pages, sample), part)


def score(convert: Converter, site: str, pages: list[Page], misses: bool) -> dict[str, Any]:
    total: Counter[str] = Counter()
    lost: Counter[str] = Counter()
    recalls, leaks, millis, errors = [], [], [], 0
    warm_up(convert)
    for page in pages:
        html = read_html(page.path)
        want = expect(site, page, html)
        markdown, ms, failed = run_page(convert, html, page.url)
        code, headings, rows = observe(markdown)
        gone: dict[str, list[Any]] = {
            "code": list((Counter(want.code) - code).elements()),
            "headings": list((Counter(want.headings) - headings).elements()),
            "rows": missing_rows(want.rows, rows),
        }
        for name, items in gone.items():
            total[name] += len(getattr(want, name))
            lost[name] += len(items)
            if misses and items:
                print(f"{page.id}: {len(items)} {name} lost, first: {items[0]!r:.140}", file=sys.stderr)
        got = _shingle_set(markdown_to_text(markdown))
        if want.text:
            recalls.append(len(want.text & got) / len(want.text))
        if want.navigation:
            leaks.append(len(want.navigation & got) / len(want.navigation))
        millis.append(ms)
        errors += failed
    return {
        "site": site,
        "pages": len(millis),
        **{name: 1 - lost[name] / count if count else None for name, count in total.items()},
        "counts": {name: [count - lost[name], count] for name, count in total.items()},
        "text": fmean(recalls),
        "nav_leak": fmean(leaks or [0]),
        "errors": errors,
        "cpu_ms": fmean(millis),
    }


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--func", default="webtui:html_to_markdown")
    parser.add_argument("--site", action="append", choices=[*SITES, "wild"], dest="sites")
    parser.add_argument("--sample", type=int, default=225, help="pages per site (0: all)")
    parser.add_argument("--misses", action="store_true", help="list what was lost on standard error")
    args = parser.parse_args()
    for site in args.sites or [*SITES, "wild"]:
        pages = load_site(site, args.data, args.sample or None, args.part)
        emit(score(load_function(args.func), site, pages, args.misses))


if __name__ == "__main__":
    main()
