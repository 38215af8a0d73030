import re
import subprocess
import sys
from pathlib import Path

import pytest

from webtui import html_to_markdown, select_passages
from webtui.core.page import Document
from webtui.passages.reading import read

FILLER = "\n\n".join(f"## Topic {n}\n\n{'Plain filler about gardens. ' * 12}".strip() for n in range(40))
FIRST_PART = FILLER[: FILLER.index("## Topic 22")]


def document(markdown, **fields):
    return Document("https://docs.test/", "Title", markdown, "text/html", **fields)


def buried(markdown):
    return f"{FILLER}\n\n{markdown}\n\n{FILLER}"


def test_full_is_exactly_the_text():
    reading = read(document(FILLER + "\n"), "full", limit=10)
    assert reading.text == FILLER + "\n"
    assert reading.chars_read == reading.chars_total


def test_a_selection_of_everything_counts_as_the_whole_page():
    reading = read(document("# Pools\n\nConnections are recycled.\n"), "selective", "recycled")
    assert reading.chars_read == reading.chars_total


def test_truncated_is_the_start():
    reading = read(document(FILLER), "truncated")
    assert (reading.text, reading.spans, reading.notes) == (FIRST_PART, ((0, len(FIRST_PART)),), ())


def test_truncated_starts_at_the_fragment():
    assert read(document(FILLER), "truncated", fragment="topic-30").text.startswith("## Topic 30\n")


def test_an_unknown_fragment_is_noted():
    reading = read(document(FILLER), "truncated", fragment="gone")
    assert reading.text == FIRST_PART
    assert "#gone was not found" in reading.notes[0]


def test_a_fragment_outside_the_main_content_is_read_from_the_whole_page():
    whole = document("Main.\n\n## Comments\n\nFirst!")
    reading = read(document("Main.", whole=whole), "truncated", fragment="comments")
    assert (reading.document, reading.text) == (whole, "## Comments\n\nFirst!")
    assert "whole page" in reading.notes[0]


def test_full_and_truncated_load_no_parser_or_stemmer():
    script = (
        "import sys; from webtui.passages.reading import Document, read;"
        "[read(Document('', '', '# a', ''), mode, 'a', 'a') for mode in ('full', 'truncated')];"
        "print({'markdown_it', 'Stemmer'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_passages_come_in_page_order_under_their_headings_with_gaps_marked():
    first = "# Limits\n\n## Seats\n\nA quota is set by the plan."
    second = "## Storage quota\n\nThe storage quota is 5 GB."
    page = document(f"{first}\n\n{FILLER}\n\n{second}\n\n{FILLER}")
    reading = read(page, "selective", "storage quota", limit=200)
    assert reading.text == f"{first}\n\n[…]\n\n{second}\n\n[…]"
    assert [page.markdown[start:end] for start, end in reading.spans] == [first, second]


@pytest.mark.parametrize("terms", ["zeppelin", "", "?!"])
def test_no_match_falls_back_to_truncated_and_says_so(terms):
    reading = read(document(FILLER), "selective", terms)
    assert (reading.mode, reading.text) == ("truncated", FILLER[:8000])
    assert "truncated" in reading.notes[0]


@pytest.mark.parametrize("terms", ["refund", "refund for gardens"])
def test_the_rest_of_the_page_is_searched_when_the_main_content_has_no_good_match(terms):
    whole = document(f"{FILLER}\n\n## Small print\n\nA refund takes 14 days.")
    reading = read(document(FILLER, whole=whole), "selective", terms)
    assert reading.document is whole
    assert "14 days" in reading.text
    assert "whole page" in reading.notes[0]


def test_the_main_content_is_enough_when_it_matches():
    page = document(FILLER, whole=document(f"Gardens menu\n\n{FILLER}"))
    reading = read(page, "selective", "gardens")
    assert (reading.document, reading.notes) == (page, ())


def test_rows_of_a_long_table_keep_their_header():
    rows = "\n".join(f"| part{n} | {n} |" for n in range(500))
    text = select_passages(f"| Name | Stock |\n| --- | --- |\n{rows}", "part250", 600)
    assert text.startswith("| Name | Stock |\n| --- | --- |\n[…]\n| part")
    assert "| part250 | 250 |" in text


def test_a_piece_of_long_code_is_fenced():
    lines = "\n".join(f"# step{n}" for n in range(900))
    text = select_passages(f"```sh\n{lines}\n```", "step450", 600)
    assert re.fullmatch(r"```sh\n\[…\]\n(# step\d+\n)+\[…\]\n```", text)
    assert "# step450\n" in text


def test_plain_text_has_no_headings():
    source = "# not a heading\n\n" + "x = 1\n" * 900 + "\nretries = 3"
    reading = read(document(source, verbatim=True), "selective", "retries", limit=100)
    assert "retries = 3" in reading.text
    assert "heading" not in reading.text


@pytest.mark.parametrize(
    ("query", "sentence"),
    [
        ("connecting", "Each connection is pooled."),
        ("delete a folder", "Removes the directory."),
        ("turn off", "This disables it."),
        ("task group", "Use `TaskGroup` instead."),
        ("cafe", "Le CAFÉ est fermé."),
        ("Wie hoch ist die Geschwindigkeit?", "Es gilt eine Höchstgeschwindigkeit von 80."),
        ("столица", "Москва стала столицей."),
        ("ما هي العاصمة؟", "القاهرة عَاصِمَة مصر."),
        ("राजधानी", "भारत की राजधानी दिल्ली है।"),
        ("默认超时是多少？", "连接的默认超时为三十秒。"),
        ("タイムアウトとは何ですか", "既定のタイムアウトは30秒です。"),
        ("수도", "한국의 수도는 서울이다."),
        ("แมว", "ฉันมีแมวสองตัว"),
    ],
)
def test_a_match_need_not_be_the_same_word_or_in_english(query, sentence):
    assert sentence in select_passages(buried(f"## Here\n\n{sentence}"), query, 300)


def test_link_targets_are_not_matched():
    page = document(buried("[Home](https://docs.test/zeppelin)"))
    assert read(page, "selective", "zeppelin").mode == "truncated"


def test_prose_is_preferred_to_a_table_of_contents():
    contents = "- [Retry policy](https://docs.test/#retry)"
    prose = "Under the retry policy, a failed call is tried twice."
    assert prose in select_passages(f"{contents}\n\n{FILLER}\n\n## More\n\n{prose}", "retry policy", 120)


@pytest.mark.real
def test_each_wal_setting_can_be_selected_by_name():
    html = Path("/usr/share/doc/postgresql-doc-15/html/runtime-config-wal.html").read_text()
    markdown = html_to_markdown(html, "https://docs.test/wal.html")
    settings = re.findall(r"^(\*\*`(\w+)[^\n]*\*\*\n\n[^\n]{40})", markdown, re.MULTILINE)
    assert len(settings) == 38
    missed = [name for opening, name in settings if opening not in select_passages(markdown, name, 1000)]
    assert missed == []
