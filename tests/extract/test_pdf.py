import pytest

from tests.support.pdf import make_pdf
from webtui.core.errors import Unreadable
from webtui.core.page import Document
from webtui.extract.convert import to_document


def read(body: bytes) -> Document:
    return to_document(body, "application/pdf", "https://site.test/My%20study.pdf")


def test_text_comes_under_its_page_number() -> None:
    document = read(make_pdf(["Methods", "The sample size was 412."]))
    assert document.markdown == "## Page 1\n\nMethods\n\n## Page 2\n\nThe sample size was 412.\n"
    assert document.markdown[document.anchors["page=2"] :].startswith("## Page 2")
    assert (document.title, document.notes) == ("My study.pdf", ())


def test_title_comes_from_the_metadata() -> None:
    assert read(make_pdf(["Text"], title="A study")).title == "A study"


def test_printed_lines_become_paragraphs() -> None:
    lines = [
        "Results",
        "The first paragraph runs to the margin and has a hyphen-",
        "ated word, and then it runs right up to the margin again",
        "before it ends.",
        "• A point",
        "# is *not* markup",
    ]
    assert read(make_pdf(["\n".join(lines)])).markdown.strip().split("\n\n")[1:] == [
        "Results",
        "The first paragraph runs to the margin and has a hyphenated word, and then it runs right up to the"
        " margin again before it ends.",
        "- A point",
        r"\# is \*not\* markup",
    ]


def test_pages_without_text_are_counted_in_a_note() -> None:
    document = read(make_pdf(["", "Text", ""]))
    assert document.markdown == "## Page 2\n\nText\n"
    assert document.notes == ("no text could be read on 2 of the PDF's 3 pages",)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (make_pdf([""]), "scan"),
        (make_pdf(["Secret"], encrypted=True), "encrypted"),
        (make_pdf(["Text"])[:60], "damaged"),
        (b"<p>Not a PDF</p>", "damaged"),
        (b"", "damaged"),
    ],
    ids=["scanned", "encrypted", "cut off", "something else", "empty"],
)
def test_bad_pdf_is_unreadable(body: bytes, cause: str) -> None:
    with pytest.raises(Unreadable, match=cause):
        read(body)
