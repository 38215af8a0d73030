"""Pages from Debian's postgresql-doc-15 and python3.11-doc."""

import re
from pathlib import Path

import pytest

from webtui import select_passages
from webtui.core.blocks import headings
from webtui.core.page import Document
from webtui.extract.convert import to_document

pytestmark = pytest.mark.real
DOCS = Path("/usr/share/doc")


def read(path: str) -> Document:
    return to_document((DOCS / path).read_bytes(), "text/html", f"https://docs.test/{path}")


def test_every_postgresql_setting_keeps_its_default_and_can_be_selected() -> None:
    path = "postgresql-doc-15/html/runtime-config-wal.html"
    markdown = read(path).markdown
    settings = list(re.finditer(r"^\*\*`(\w+).*\*\*\n\n.+", markdown, re.MULTILINE))
    assert len(settings) == 38
    assert markdown.count("default") == (DOCS / path).read_text().count("default")
    for setting in settings:
        assert setting[0] in select_passages(markdown, setting[1], 2000)


def test_postgresql_functions_keep_their_signatures() -> None:
    assert (
        "`bit_length` ( `text` ) → `integer`" in read("postgresql-doc-15/html/functions-string.html").markdown
    )


def test_python_signatures_are_sections_with_prose() -> None:
    document = read("python3.11/html/library/os.html")
    outline = {heading.start: heading.title for heading in headings(document.markdown)}
    start = document.anchors["os.getcwd"]
    assert outline[start] == "`os.getcwd()`"
    assert (
        document.markdown[start:].split("\n\n")[1]
        == "Return a string representing the current working directory."
    )
    assert sum(title.startswith("`os.") for title in outline.values()) > 300
