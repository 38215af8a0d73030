import random

import pytest
from rich.cells import cell_len

from webtui.render.layout import lay_out
from webtui.render.parse import parse, parse_verbatim

PROSE = "The group cancels its children and then waits for every one of them."


def shown(markdown: str, width: int = 40) -> list[str]:
    return [line.text.rstrip() for line in lay_out(parse(markdown), width)]


def test_prose_wraps_between_words() -> None:
    assert shown(PROSE) == ["The group cancels its children and then", "waits for every one of them."]


def test_lists_and_quotes_become_margins() -> None:
    markdown = f"1. one\n1. two\n   - {PROSE}\n\n> first\n>\n> second"
    assert shown(markdown) == [
        "1. one",
        "2. two",
        "   ◦ The group cancels its children and",
        "     then waits for every one of them.",
        "",
        "▎ first",
        "▎",
        "▎ second",
    ]


def test_wide_characters_break_anywhere_and_marks_stay_with_their_letter() -> None:
    assert shown("既定値は30秒です🙂再試行なし", 12) == ["既定値は30秒", "です🙂再試行", "なし"]
    assert shown("e\u0301" * 14, 12) == ["e\u0301" * 12, "e\u0301" * 2]
    assert "".join(shown("\u200b" * 99, 12)) == "\u200b" * 99


def test_code_keeps_its_spacing_and_is_coloured() -> None:
    lines = lay_out(parse("```python\ndef f():\n\n\treturn 'x'  # why\n```"), 40)
    assert [line.text.rstrip() for line in lines] == ["  def f():", "", "      return 'x'  # why"]
    roles = {span.text: span.roles[-1] for line in lines for span in line.spans}
    assert (roles["def"], roles["'x'"], roles["# why"]) == ("keyword", "string", "comment")


def test_a_long_line_of_code_is_continued_and_never_cut_off() -> None:
    assert shown("```nolanguage\n" + "x" * 30 + "\n```", 20) == ["  " + "x" * 17, "  ↪ " + "x" * 13]


def test_a_table_is_a_grid_while_its_words_fit() -> None:
    assert shown("| name | size |\n|---|--:|\n| wal | 16 |") == ["name │ size", "─────┼─────", "wal  │   16"]


def test_a_table_too_wide_for_columns_becomes_records() -> None:
    markdown = "| setting | default | unit |\n|-|-|-|\n| checkpoint_timeout | five_long_minutes | seconds |"
    assert shown(markdown) == [
        "setting │ checkpoint_timeout",
        "default │ five_long_minutes",
        "unit    │ seconds",
    ]


def test_plain_text_is_not_parsed() -> None:
    lines = lay_out(parse_verbatim("# not a *heading*\n\n  [a](b)\n"), 40, verbatim=True)
    assert [line.text for line in lines] == ["# not a *heading*", "", "  [a](b)"]


def test_only_bare_markers_are_citations() -> None:
    flow = parse(r"Yes [1], not \[2\], `a[3]` or [4](https://example.com/).", citations=True)
    assert [link.target for link in flow.links] == [1, "https://example.com/"]


@pytest.mark.parametrize("width", [8, 21, 77])
def test_any_markdown_fits_the_width_and_loses_no_text(width: int) -> None:
    pieces = "word ,長い文章,🙂,\n,\n\n,- ,> ,    ,```\n,**,`,# ,1. ,[l](http://a/),\\\n,---\n,\t".split(",")  # noqa: SIM905
    pieces += ["x" * 30, "\n\n| a | b |\n|-|-|\n| c ", "| d\n"]
    chooser = random.Random(width)
    for _ in range(150):
        flow = parse("".join(chooser.choices(pieces, k=40)))
        lines = lay_out(flow, width)
        assert max(cell_len(line.text) for line in lines) <= width or width < 12
        assert [line.at for line in lines] == sorted(line.at for line in lines)
        spans = [span for line in lines for span in line.spans if span.at is not None]
        assert all(flow.text.startswith(span.text, span.at) for span in spans)
        drawn = {span.at + index for span in spans for index in range(len(span.text))}
        assert all(index in drawn or letter.isspace() for index, letter in enumerate(flow.text))


def test_prose_keeps_to_a_readable_width_and_tables_and_code_do_not() -> None:
    words = "word " * 28
    markdown = f"- {words}\n\n```\n{words}\n```\n\n| a |\n|-|\n| {words} |"
    lines = [line.text for line in lay_out(parse(markdown), 200) if "word" in line.text]
    assert [line.count("word") for line in lines] == [19, 9, 28, 28]
