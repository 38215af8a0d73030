import io
import re

import pytest

from webtui.render.terminal import print_markdown


class Terminal(io.StringIO):
    def isatty(self) -> bool:
        return True


@pytest.fixture(autouse=True)
def colour_terminal(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("COLUMNS", "40")
    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)


def printed(markdown: str, file: io.StringIO, show_urls: bool = False) -> str:
    print_markdown(markdown, file, show_urls)
    return file.getvalue()


def test_a_terminal_gets_colour_unless_it_is_switched_off(monkeypatch: pytest.MonkeyPatch) -> None:
    assert printed("`code`", Terminal()) == "\x1b[36mcode\x1b[0m\n"
    monkeypatch.setenv("NO_COLOR", "1")
    assert printed("`code`", Terminal()) == "code\n"


def test_a_shown_url_stays_in_one_piece() -> None:
    url = "https://example.com/" + "long/" * 12
    assert printed(f"1. [Title]({url})", io.StringIO(), show_urls=True) == f"1. Title\n   {url}\n"


def test_no_control_character_passes_even_as_an_entity() -> None:
    hostile = (
        "a\x1b]0;x\x07 &#8238;b &#13;c \x9b [d](<http://e/\x1b[2J>) ![&#8238;](f)\n\n```\x1b\n\x1b[2Jg\n```"
    )
    output = printed(hostile, io.StringIO(), show_urls=True)
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", output)
    assert output.endswith("g\n")
